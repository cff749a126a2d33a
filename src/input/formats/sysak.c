/* The log of SysAK's irqoff: a header, then for each stall a record and its stack. */
#include "input/files/stamp.h"
#include "input/formats/trace_text.h"

#define HEADER "^ *TIME\\(irqoff\\)\\s+CPU\\s+COMM\\s+TID\\s+LAT\\((?<unit>[mu]|\xc2\xb5)s\\)"
#define RECORD                                                                                     \
	"^ *(?:" STAMP_DATE "[_ ]" STAMP_TIME                                                      \
	"|(?<uptime>\\d+\\.\\d+))\\s+(?<cpu>\\d+)\\s+(?<comm>\\S.*?)\\s+(?<tid>\\d+)\\s+(?<"       \
	"latency>\\d+)(?:\\s+(?<stamp>\\d+\\.\\d+))?$"
#define FRAME "^\\s*<(?<address>(?:0x)?[0-9a-f]+)>\\s*(?<name>[^\\s+]+)?"
#define LONGEST_STACK 65536

struct reader {
	struct recording *recording;
	int64_t unit;
	int64_t ts, cpu; /* of the unfinished event; `ts` is NONE without one */
	GString *stack;
};

static void end_record(struct reader *reader)
{
	if (reader->ts == NONE)
		return;
	recording_text(reader->recording, "stack", reader->stack->str);
	reader->recording->unread += !recording_end(reader->recording, reader->ts, reader->cpu);
	reader->ts = NONE;
}

/*
 * STAMP counts from boot and is exact. The time of day has whole seconds, and only dates the boot.
 */
static bool begin_record(struct reader *reader, const GMatchInfo *match)
{
	struct recording *recording = reader->recording;
	g_autofree char *comm = match_text(match, "comm");
	int64_t wall = stamp_read(match), latency = match_time(match, "latency", reader->unit);
	int64_t uptime =
		MAX(match_time(match, "stamp", SECOND), match_time(match, "uptime", SECOND));

	end_record(reader);
	recording->used_zone |= wall != NONE;
	wall = wall == NONE ? NONE : stamp_in_zone(wall, recording->zone);
	if (!recording->events)
		recording->is_wall_clock = uptime == NONE;
	if (wall != NONE && uptime != NONE)
		recording->boot_time = MAX(recording->boot_time, wall - uptime);
	reader->ts = latency == NONE ? NONE : recording->is_wall_clock ? wall : uptime;
	reader->cpu = match_int(match, "cpu", 0);
	g_string_truncate(reader->stack, 0);
	recording_begin(recording, "sysak:irqoff");
	recording_int(recording, "tid", match_int(match, "tid", 0));
	recording_int(recording, "latency", latency);
	recording_text(recording, "comm", comm);
	return reader->ts != NONE;
}

static bool read_line(void *data, const char *line, bool is_cut G_GNUC_UNUSED)
{
	struct reader *reader = data;
	g_autoptr(GMatchInfo) match = match_line(HEADER, line);

	if (match) {
		g_autofree char *unit = match_text(match, "unit");

		reader->unit = *unit == 'm' ? MILLISECOND : MICROSECOND;
		return true;
	}
	if (reader->unit && (match = match_line(RECORD, line)))
		return begin_record(reader, match);
	if (reader->ts == NONE || reader->stack->len > LONGEST_STACK ||
	    !(match = match_line(FRAME, line))) {
		/* End the record here, since any frames that follow may belong to another. */
		end_record(reader);
		return false;
	}
	g_autofree char *name = match_text(match, "name");
	g_autofree char *address = match_text(match, "address");

	g_string_append_printf(reader->stack, "%s%s", reader->stack->len ? "\n" : "",
			       name ? name : address);
	return true;
}

static bool read_file(struct recording *recording, GError **error)
{
	g_autoptr(GString) stack = g_string_new(NULL);
	struct reader reader = { recording, .ts = NONE, .stack = stack };
	bool good = trace_text_read(recording, read_line, &reader, error);

	end_record(&reader);
	return good;
}

const struct file_format format_sysak = { "sysak", .pattern = HEADER, .read = read_file };
