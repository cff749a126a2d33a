/* Events as ftrace's own trace file and trace-cmd report print them. */
#include "input/formats/ftrace/text.h"

#include "base/take.h"
#include "input/formats/ftrace/bodies.h"
#include "input/formats/trace_text.h"

#define LONGEST_STACK 65536

struct ftrace_text {
	struct trace_text text;
	struct bodies bodies;

	/* An event for a stack has been begun. Its frames follow on lines of their own. */
	bool is_in_stack, is_user_stack;
	GString *frames;
	int64_t stack_ts, stack_cpu;

	/* The irqsoff tracer's header tells of the one stall that the file is about. */
	int64_t stall;
	char *stall_began_in;
};

static bool add_frame(const struct ftrace_text *reader, const char *at)
{
	at = past_spaces(at);
	if (!take(&at, "=> "))
		return false;
	at = past_spaces(at);
	if (reader->is_in_stack && reader->frames->len < LONGEST_STACK)
		g_string_append_printf(reader->frames, "%s%s%.*s",
				       !reader->frames->len    ? ""
				       : reader->is_user_stack ? "\n"
							       : " ",
				       *at == '<' ? "0x" : "",
				       (int)strcspn(at + (*at == '<'), " +>"), at + (*at == '<'));
	return true;
}

static void begin_stack(struct ftrace_text *reader, const struct line_head *head, bool is_user)
{
	bodies_begin(reader->text.recording, slice_of(is_user ? "user_stack" : "kernel_stack"),
		     head);
	reader->is_in_stack = true;
	reader->is_user_stack = is_user;
	reader->stack_ts = head->ts;
	reader->stack_cpu = head->cpu;
	g_string_truncate(reader->frames, 0);
}

static void end_stack(struct ftrace_text *reader)
{
	struct recording *recording = reader->text.recording;

	if (!reader->is_in_stack)
		return;
	reader->is_in_stack = false;
	recording_text(recording, reader->is_user_stack ? "named_frames" : "functions",
		       reader->frames->str);
	recording->unread += !recording_end(recording, reader->stack_ts, reader->stack_cpu);
}

/* Adds a function_graph event as trace-cmd report prints it. A leaf call is both entry and exit. */
static bool add_graph(struct recording *recording, const struct line_head *head, struct slice event,
		      const char *text)
{
	g_autoptr(GMatchInfo) match = match_line(
		"(?:(?<dur>[\\d.]+) us *)?\\| +(?:(?<name>[^\\s(]+)\\(.*\\)(?<leaf>;)?|\\})", text);

	if (!match)
		return false;
	bodies_begin(recording, event, head);
	recording_slice(recording, "name", match_slice(match, "name"));
	if (!recording_end(recording, head->ts, head->cpu))
		return false;
	if (!match_slice(match, "leaf").len)
		return true;
	bodies_begin(recording, slice_of("funcgraph_exit"), head);
	recording_slice(recording, "name", match_slice(match, "name"));
	return recording_end(recording, head->ts + MAX(match_time(match, "dur", MICROSECOND), 0),
			     head->cpu);
}

/*
 * The tracers that measure latency print their samples with no name, as the function tracer does.
 */
static const char *name_of_unnamed(const char *text)
{
	if (*text == '#')
		return strstr(text, "timer_latency") ? "timerlat" : "hwlat";
	if (is_digit(*text))
		return strstr(text, "==> [") ? "sched_switch"
		       : strstr(text, "+ [") ? "sched_wakeup"
					     : "osnoise";
	return strstr(text, " <-") ? "function" : NULL;
}

/* The kernel prints a syscall as "sys_read(fd: 3)", and its result as "sys_read -> 0x1". */
static bool begin_syscall(struct ftrace_text *reader, const struct line_head *head,
			  struct slice name, const char *text)
{
	bool is_entry = take(&text, "(");
	char event[64];

	if (!is_entry && !take(&text, " -> "))
		return false;
	g_snprintf(event, sizeof event, "sys_%s_%.*s", is_entry ? "enter" : "exit",
		   (int)(name.len - strlen("sys_")), name.text + strlen("sys_"));
	return bodies_read(&reader->bodies, head, slice_of(event), text);
}

static bool begin_event(struct ftrace_text *reader, const struct line_head *head, struct slice name,
			const char *text)
{
	/* Where the kernel cannot name the function that wrote a marker, it prints its address. */
	if (g_str_has_prefix(text, ": ") && (slice_is(name, "0") || slice_starts(name, "0x")) &&
	    !strstr(text, "] "))
		name = slice_of("tracing_mark_write");
	if (name.len && !is_digit(*name.text) && take(&text, ":"))
		return bodies_read(&reader->bodies, head, name, past_spaces(text));
	if (slice_starts(name, "sys_") && begin_syscall(reader, head, name, text))
		return true;

	const char *unnamed = name_of_unnamed(head->rest);

	return unnamed && bodies_read(&reader->bodies, head, slice_of(unnamed), head->rest);
}

static void note_stall(struct ftrace_text *reader, const char *line)
{
	g_autoptr(GMatchInfo) match =
		match_line("^#(?: (?<tracer>(?:preempt)?irqsoff) latency| latency: (?<us>\\d+) us| "
			   "+=> started at: (?<in>\\S+))",
			   line);

	if (match && match_slice(match, "tracer").len)
		reader->stall = 0;
	if (match && reader->stall == 0)
		reader->stall = MAX(match_time(match, "us", MICROSECOND), 0);
	if (match && !reader->stall_began_in)
		reader->stall_began_in = match_text(match, "in");
}

static void add_stall(struct ftrace_text *reader, const struct line_head *head)
{
	struct recording *recording = reader->text.recording;

	for (int is_end = 0; is_end < 2; is_end++) {
		bodies_begin(recording, slice_of(is_end ? "irq_enable" : "irq_disable"), head);
		recording_text(recording, "caller",
			       reader->stall_began_in ? reader->stall_began_in : "");
		recording_end(recording, is_end ? reader->stall : 0, head->cpu);
	}
	reader->stall = NONE;
}

static bool read_line(void *data, const char *line, bool is_cut)
{
	struct ftrace_text *reader = data;
	struct recording *recording = reader->text.recording;
	struct line_head head;

	if (*line == '#') {
		note_stall(reader, line);
		return false;
	}
	if (!ftrace_read_head(line, &head))
		return add_frame(reader, line);
	end_stack(reader);
	if (head.is_ticks)
		head.ts = recording_ticks(recording, head.ts);
	if (reader->stall > 0)
		add_stall(reader, &head);

	const char *text = head.rest;
	struct slice name = take_name(&text);

	/*
	 * A function that the compiler has cloned, such as f.isra.0, may have printed the message.
	 */
	if (*text == '.' && name.len && !is_digit(*name.text))
		name = slice_between(name.text, text += strcspn(text, ": "));
	if (name.len ? slice_ends(name, "_stack") && strstr(text, "stack trace")
		     : strstr(text, "stack trace>") != NULL) {
		begin_stack(reader, &head, strstr(head.rest, "user"));
		return true;
	}
	if (slice_starts(name, "funcgraph_") && strchr(text, '|'))
		return add_graph(recording, &head, name, text);
	return begin_event(reader, &head, name, text) &&
	       !(is_cut && recording_is_short(recording)) &&
	       recording_end(recording, head.ts, head.cpu);
}

struct ftrace_text *ftrace_text_begin(struct recording *recording)
{
	struct ftrace_text *reader = g_new(struct ftrace_text, 1);

	*reader = (struct ftrace_text){ { recording, read_line, reader },
					bodies_new(recording),
					.frames = g_string_new(NULL),
					.stall = NONE };
	return reader;
}

void ftrace_text_line(struct ftrace_text *reader, const char *line)
{
	trace_text_line(&reader->text, line, false);
}

void ftrace_text_end(struct ftrace_text *reader)
{
	end_stack(reader);
	reader->text.recording->about.is_kernel |= reader->text.has_begun;
	bodies_clear(&reader->bodies);
	g_string_free(reader->frames, TRUE);
	g_free(reader->stall_began_in);
	g_free(reader);
}

static bool read_file(struct recording *recording, GError **error)
{
	struct ftrace_text *reader = ftrace_text_begin(recording);
	bool good = trace_text_read(recording, read_line, reader, error);

	recording->about.is_kernel = true;
	ftrace_text_end(reader);
	return good;
}

static bool has_line(const char *line)
{
	struct line_head head;

	return ftrace_read_head(line, &head);
}

const struct file_format format_ftrace = { "ftrace", .has_line = has_line, .read = read_file };
