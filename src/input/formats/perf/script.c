/* What perf script prints: a line for each sample or tracepoint, and then one for each frame. */
#include "base/take.h"
#include "dialect/contexts.h"
#include "input/formats/ftrace/bodies.h"
#include "input/formats/perf/switches.h"
#include "input/formats/trace_text.h"

#define LINE                                                                                       \
	"^ *(?<comm>\\S.{0,63}?) +(?:(?<pid>-?\\d+)/)?(?<tid>-?\\d+) +(?:\\[(?<cpu>-?\\d+)\\] +)?" \
	"(?:[KUHGgMESp]+ +)?(?<ts>\\d+\\.\\d+): +(?:(?<period>\\d+) +)?"                           \
	"(?:PERF_RECORD_(?<record>\\w+)|(?<event>\\S+):(?= |$))? *(?<rest>.*)"
#define LONGEST_STACK 65536

struct reader {
	struct recording *recording;
	struct bodies bodies;
	GString *frames;
	int64_t ts, cpu; /* of the unfinished event; `ts` is NONE without one */
	bool is_sample;
	int64_t ip;
	const char *timed_event; /* the one whose samples stand for time; interned */
};

static void end_event(struct reader *reader)
{
	if (reader->ts == NONE)
		return;
	if (reader->is_sample)
		recording_put_hex(reader->recording, slice_of("perf_ip"), reader->ip);
	if (reader->frames->len)
		recording_text(reader->recording, "named_frames", reader->frames->str);
	reader->recording->unread += !recording_end(reader->recording, reader->ts, reader->cpu);
	g_string_truncate(reader->frames, 0);
	reader->ts = NONE;
	reader->ip = 0;
}

/* A frame is "ADDRESS name+0x12 (module)", in which the name may hold anything. */
static bool add_frame(struct reader *reader, const char *at)
{
	int64_t address;

	if (reader->ts == NONE || !take_hex(&at, &address) || (*at && *at != ' '))
		return false;

	const char *open = g_str_has_suffix(at, ")") ? g_strrstr(at, " (") : NULL,
		   *end = at + strlen(at);
	struct slice name = slice_strip(slice_between(at, open ? open : end));
	struct slice module = open ? slice_between(open + 2, end - 1) : slice_of("");
	const char *offset = g_strrstr_len(name.text, (gssize)name.len, "+0x");

	reader->ip = reader->frames->len ? reader->ip : address;
	if (reader->frames->len >= LONGEST_STACK)
		return true;
	if (address < 0 || slice_starts(module, "[kernel") || slice_has(module, "vmlinux") ||
	    slice_ends(module, ".ko"))
		module = slice_of(KERNEL_MODULE);
	frames_append(reader->frames,
		      slice_is(name, "[unknown]") ? slice_of("")
		      : offset                    ? slice_between(name.text, offset)
						  : name,
		      slice_is(module, "[unknown]") ? slice_of("") : module, (uint64_t)address);
	return true;
}

static void read_record(struct reader *reader, const GMatchInfo *match,
			const struct line_head *head)
{
	struct slice kind = match_slice(match, "record");
	const char *rest = head->rest, *next = strrchr(rest, '/');
	int64_t count;

	if (slice_is(kind, "LOST") && take(&rest, "lost ") && take_int(&rest, &count))
		recording_lose(reader->recording, head->cpu, count & FOREVER);
	if (slice_starts(kind, "SWITCH"))
		perf_add_switch(reader->recording,
				&(struct perf_switch){
					head->tid, head->pid, head->comm, slice_of(""),
					g_str_has_prefix(rest, "OUT"), strstr(rest, "preempt"),
					next ? g_ascii_strtoll(next + 1, NULL, 10) : NONE },
				head->ts, head->cpu);
}

/* What follows a sample's colon are modifiers, as in cycles:ppp. */
static bool is_tracepoint(struct slice event)
{
	const char *colon = memchr(event.text, ':', event.len);

	return colon && !memchr(event.text, '/', event.len) &&
	       colon[1 + strspn(colon + 1, "ukhIGHpPSDWeb")] != ':';
}

/* Old versions print no period, and a cycle is taken for a nanosecond. */
static void begin_sample(struct reader *reader, const struct line_head *head, struct slice event,
			 int64_t period)
{
	reader->timed_event = reader->timed_event ? reader->timed_event : slice_intern(event);
	bodies_begin(reader->recording, event.len ? event : slice_of("sample"), head);
	recording_int(reader->recording, "perf_period", period == NONE ? 1 : period);
	recording_int(reader->recording, "perf_span",
		      !slice_is(event, reader->timed_event) ? 0
		      : period == NONE                      ? MILLISECOND
							    : CLAMP(period, 0, SECOND));
	add_frame(reader, head->rest);
}

static bool read_line(void *data, const char *line, bool is_cut G_GNUC_UNUSED)
{
	struct reader *reader = data;
	g_autoptr(GMatchInfo) match = *line == '\t' || *line == '#' ? NULL : match_line(LINE, line);

	/* A line of source, or its place, may follow a frame. */
	if (!match)
		return *line != '#' && (add_frame(reader, past_spaces(line)) ||
					(*line == ' ' && reader->frames->len));

	struct slice event = match_slice(match, "event");
	struct line_head head = { match_slice(match, "comm"),
				  match_int(match, "tid", 0),
				  MAX(match_int(match, "cpu", NO_CPU), NO_CPU),
				  match_time(match, "ts", SECOND),
				  match_int(match, "pid", NONE),
				  NONE,
				  .rest = match_slice(match, "rest").text };

	end_event(reader);
	/* perf prints a colon and the tid for a name that it lacks. */
	head.comm.len = *head.comm.text == ':' ? 0 : head.comm.len;
	if (match_slice(match, "record").len) {
		read_record(reader, match, &head);
		return true;
	}
	reader->is_sample = !is_tracepoint(event);
	if (!reader->is_sample && !bodies_read(&reader->bodies, &head, event, head.rest))
		return false;
	reader->ts = head.ts;
	reader->cpu = head.cpu;
	if (reader->is_sample)
		begin_sample(reader, &head, event, match_int(match, "period", NONE));
	return head.ts != NONE;
}

static bool read_file(struct recording *recording, GError **error)
{
	g_autoptr(GString) frames = g_string_new(NULL);
	struct reader reader = { recording, bodies_new(recording), frames, NONE };
	bool good = trace_text_read(recording, read_line, &reader, error);

	end_event(&reader);
	bodies_clear(&reader.bodies);
	recording->about.is_kernel = true;
	return good;
}

static bool has_line(const char *line)
{
	g_autoptr(GMatchInfo) match = match_line(LINE, line);

	return match && (match_slice(match, "event").len || match_slice(match, "record").len);
}

const struct file_format format_perf_script = { "perf script", .has_line = has_line,
						.read = read_file };
