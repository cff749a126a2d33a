/* Sentences that each lead somewhere in the trace: a finding, or one part of an explanation. */
#pragma once

#include "store/records.h"

enum line_role {
	LINE_HEADING,
	LINE_PART, /* the amounts of those under a heading add up to its own */
	LINE_NOTE,
};

struct explanation_line {
	enum line_role role;
	int64_t amount;       /* a duration, or NONE */
	struct head head;     /* where to look, and at whom */
	int64_t culprit, cpu; /* or 0 and NO_CPU */
	int64_t cause;        /* or 0 */
	char *text;           /* as the trace had it */
};

/* An array of struct explanation_line, which owns their texts. */
GArray *explanation_new(void);

/* Takes `text`. */
void explanation_add(GArray *lines, struct explanation_line line, GString *text);
