/* One row of a comparison between two traces. */
#pragma once

#include "query/column.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* What is measured. */
enum aspect {
	ASPECT_PATH,
	ASPECT_CPU,
	ASPECT_SYSCALLS,
	ASPECT_CALLS,
	ASPECT_FILES,
	ASPECT_DISK,
	ASPECT_WAKEUPS,
	ASPECT_DELAYS,
	ASPECTS
};

/* One measure of the threads that share a name and an ancestry. Its texts are not escaped. */
struct diff_row {
	const char *aspect, *subject, *item;
	const char *parent, *ancestry; /* the nearest, and all as in "init > sh"; or NULL */
	enum unit unit;                /* UNIT_DURATION, UNIT_COUNT or UNIT_BYTES */
	int64_t values[SIDES];
	int64_t weight;         /* the time that the change stands for, which ranks it */
	int64_t threads[SIDES]; /* how many there are: with none, they are new or gone */
	int64_t tids[SIDES];    /* of the one that gave most, or NONE */
	int64_t thread, ts;     /* in the later store: that one or 0, and where to look or NONE */
};

static inline int64_t diff_change(const struct diff_row *row)
{
	return wrapping_sub(row->values[AFTER], row->values[BEFORE]);
}
