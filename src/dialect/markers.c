#include "dialect/markers.h"

/* trace-cmd prints this before the text. */
#define WRITER "tracing_mark_write: "

static struct slice after(struct slice text, size_t len)
{
	return (struct slice){ text.text + MIN(len, text.len), text.len - MIN(len, text.len) };
}

static struct slice take_part(struct slice *rest)
{
	const char *bar = memchr(rest->text, '|', rest->len);
	struct slice part = { rest->text, bar ? (size_t)(bar - rest->text) : rest->len };

	*rest = after(*rest, part.len + 1);
	return part;
}

static int64_t number_in(struct slice part, int64_t absent)
{
	g_autofree char *text = slice_dup(part);
	char *end;
	int64_t number = g_ascii_strtoll(text, &end, 10);

	return end == text ? absent : number;
}

struct marker marker_read(struct slice text)
{
	if (slice_starts(text, WRITER))
		text = after(text, strlen(WRITER));
	while (text.len && g_ascii_isspace(text.text[text.len - 1]))
		text.len--;

	struct slice rest = text, phase = text.len ? take_part(&rest) : text;
	struct marker marker = { MARKER_TEXT, text,
				 phase.len == 1 ? number_in(take_part(&rest), NONE) : NONE };

	if (slice_is(phase, "E")) {
		marker.kind = MARKER_END;
	} else if (slice_is(phase, "B") && marker.pid != NONE) {
		marker.kind = MARKER_BEGIN;
		marker.name = rest;
	} else if (slice_is(phase, "C") && marker.pid != NONE) {
		marker.kind = MARKER_COUNTER;
		marker.name = take_part(&rest);
		marker.value = number_in(take_part(&rest), 0);
	}
	return marker;
}
