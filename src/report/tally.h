/* What a trace has most of. It fills the overview of one that has no states to sum up. */
#pragma once

#include "query/table.h"

struct tally {
	const char *title; /* "syscalls by name" */
	GPtrArray *cells;  /* texts: the columns' titles, and then each row */
	guint columns;     /* the first has names, and the others amounts */
};

/*
 * The few greatest groups of its syscalls, samples, messages or events. The caller unrefs `cells`.
 */
struct tally tally_of(struct store *store, const struct scan *scan);
