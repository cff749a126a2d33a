/* One span set against a typical one, where there is no kernel trace to give their paths. */
#pragma once

#include "query/table.h"

/* The time from each event of one name to the next event, if that has the other name. */
struct span_step {
	int64_t from, to; /* strings */
	int64_t total;
	struct head longest;
};

/* An array of struct span_step, from the events of the span's thread or CPU. */
GArray *span_steps(struct store *store, const struct span_record *span, struct progress *progress);

/*
 * The median of the spans that have its name or, if those are few, its kind. Returns how many those
 * are.
 */
int64_t span_typical(struct store *store, const struct span_record *span,
		     struct span_record *typical, struct progress *progress);
