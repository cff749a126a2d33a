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
	ASPECT_CAUSES,
	ASPECTS
};

/* One measure of the threads that share a name and an ancestry. Its texts are not escaped. */
struct diff_row {
	const char *aspect, *subject, *item;
	/* The parent's name, and all ancestors as in "init > sh"; or NULL. */
	const char *parent, *ancestry;
	enum unit unit; /* UNIT_DURATION, UNIT_COUNT or UNIT_BYTES */
	int64_t values[SIDES];
	int64_t weight; /* the time that the change stands for, which ranks it */
	/* How many threads each trace has; 0 means that they are new or gone. */
	int64_t threads[SIDES];
	int64_t tids[SIDES]; /* of the thread that contributed most, or NONE */
	/* The id of that thread in the later store or 0, and a time to show or NONE. */
	int64_t thread, ts;
};

static inline int64_t diff_change(const struct diff_row *row)
{
	return wrapping_sub(row->values[AFTER], row->values[BEFORE]);
}
