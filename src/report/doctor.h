/* What a trace cannot answer, and how to record one that can. */
#pragma once

#include "store/catalog.h"

struct need {
	enum recorded subject;
	const char *answers; /* what it is needed for */
	const char *events;
	const char *options; /* for `lttng enable-event -k`, or else */
	const char *command;
};

/* Ends with a subject of 0. */
extern const struct need needs[];

static inline bool need_is_met(const struct need *need, const struct catalog *catalog)
{
	return catalog->trace.recorded & need->subject;
}

/* Two lines: the events that are missing for `subjects`, and the command. NULL if none are. */
char *needs_explain(const struct catalog *catalog, unsigned subjects);
