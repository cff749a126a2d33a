#include "input/formats/trace_text.h"

#include "base/lines.h"

/* Up to this many unread lines before the first event are taken for a shell prompt and command. */
#define PROMPT_LINES 3

static bool read_remark(struct recording *recording, const char *line)
{
	g_autoptr(GMatchInfo) match =
		match_line("^(?:# entries-in-buffer/entries-written: (?<kept>\\d+)/(?<written>\\d+)"
			   "|# latency: \\d+ us, #(?<shown>\\d+)/(?<total>\\d+)"
			   "|##### CPU (?<started>\\d+) buffer started"
			   "|# (?:\\w+ latency trace \\S+ on|os release :) (?<kernel>\\S+)"
			   "|# hostname : (?<host>\\S+)|# arch : (?<machine>\\S+)"
			   "|(?:\\S+: +)?CPU: ?(?<cpu>\\d+) \\[(?:LOST )?(?<lost>\\d+)? ?EVENTS"
			   "|#|cpus=\\d+$|version = \\d+$|CPU \\d+ is empty$|TRACE:$"
			   "|\\[?[\\w.-]+@[\\w.-]+[: ]\\S*[$#]$)",
			   line);
	struct source *about = &recording->about;

	if (!match)
		return false;
	recording->was_overwritten |=
		match_int(match, "kept", 0) < match_int(match, "written", 0) ||
		match_int(match, "shown", 0) < match_int(match, "total", 0);
	if (match_int(match, "started", NONE) != NONE)
		recording_overwrite(recording, match_int(match, "started", 0));
	if (match_int(match, "cpu", NONE) != NONE)
		recording_lose(recording, match_int(match, "cpu", 0),
			       match_int(match, "lost", NONE));
	about->kernel = about->kernel ? about->kernel : match_text(match, "kernel");
	about->hostname = about->hostname ? about->hostname : match_text(match, "host");
	about->machine = about->machine ? about->machine : match_text(match, "machine");
	return true;
}

void trace_text_line(struct trace_text *text, const char *line, bool is_cut)
{
	struct recording *recording = text->recording;

	progress_beat(recording->intake->progress);
	if (text->read(text->data, line, is_cut)) {
		recording->unread += text->above > PROMPT_LINES ? text->above : 0;
		text->above = 0;
		text->has_begun = true;
	} else if (!read_remark(recording, line)) {
		recording->unread += text->has_begun;
		text->above += !text->has_begun;
	}
}

bool trace_text_read(struct recording *recording, line_reader read, void *data, GError **error)
{
	struct lines *lines = lines_open(recording->path, error);
	struct trace_text text = { recording, read, data };

	if (!lines)
		return false;
	recording->is_in_order = true;
	for (const char *line; (line = lines_next(lines));)
		trace_text_line(&text, line, lines_is_cut(lines));
	recording->shortened = lines_shortened(lines);
	lines_close(lines);
	return true;
}
