/* What programs write to trace_marker, by the convention of Android's atrace. */
#pragma once

#include "base/words.h"

enum marker_kind {
	MARKER_TEXT,   /* anything else; `name` is all of it */
	MARKER_BEGIN,  /* B|pid|name */
	MARKER_END,    /* E or E|pid */
	MARKER_COUNTER /* C|pid|name|value */
};

struct marker {
	enum marker_kind kind;
	struct slice name;  /* it borrows from the text */
	int64_t pid, value; /* `pid` may be NONE */
};

struct marker marker_read(struct slice text);
