#include "input/formats/trace_text.h"

#include "base/lines.h"

/* Up to this many unread lines before the first event are taken for a shell prompt and command. */
#define PROMPT_LINES 3

static bool read_remark(struct recording *recording, const char *line)
{
	g_autoptr(GMatchInfo) match =
		match_line("^(?:# entries-in-buffer/entries-written: (?<kept>\\d+)/(?<written>\\d+)"
			   "|CPU: ?(?<cpu>\\d+) \\[(?:LOST )?(?<lost>\\d+)? ?EVENTS"
			   "|#|cpus=\\d+$|version = \\d+$|CPU \\d+ is "
			   "empty$|\\[?[\\w.-]+@[\\w.-]+[: ]\\S*[$#]$)",
			   line);

	if (!match)
		return false;
	recording->was_overwritten |= match_int(match, "kept", 0) < match_int(match, "written", 0);
	if (match_int(match, "cpu", NONE) != NONE)
		recording_lose(recording, match_int(match, "cpu", 0),
			       match_int(match, "lost", NONE));
	return true;
}

bool trace_text_read(struct recording *recording, line_reader read, void *data, GError **error)
{
	struct lines *lines = lines_open(recording->path, error);
	int64_t above = 0;

	if (!lines)
		return false;
	for (const char *line; (line = lines_next(lines));) {
		progress_beat(recording->intake->progress);
		if ((line[0] != ' ' && read_remark(recording, line)) ||
		    read(data, line, lines_is_cut(lines)))
			continue;
		if (recording->events)
			recording->unread++;
		else
			above++;
	}
	recording->unread += above > PROMPT_LINES ? above : 0;
	lines_close(lines);
	return true;
}
