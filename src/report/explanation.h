/* Sentences that each lead somewhere in the trace: a finding, or one part of an explanation. */
#pragma once

#include "store/records.h"

enum remark_role {
	REMARK_HEADING,
	REMARK_PART, /* the amounts of those under a heading add up to its own */
	REMARK_NOTE,
};

struct remark {
	enum remark_role role;
	int64_t amount;       /* a duration, or NONE */
	struct head head;     /* where to look, and at whom */
	int64_t culprit, cpu; /* or 0 and NO_CPU */
	char *text;           /* as the trace had it */
};

/* An array of struct remark, which owns their texts. */
GArray *remarks_new(void);

/* Takes `text`. */
void remarks_add(GArray *remarks, struct remark remark, GString *text);
