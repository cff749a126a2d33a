/* A cursor over every thread's lane, for the tables whose rows are intervals. */
#pragma once

#include "query/table.h"

struct interval_row {
	struct head head;
	int64_t state, cpu, syscall, source, waker, object, late, sector, evidence;
	int64_t cause, culprit; /* of most of it */
};

/* Values for `open`: every interval, or the waits alone. */
struct cursor *open_intervals(struct store *store, const struct table *table,
			      const struct scan *scan, GError **error);
struct cursor *open_waits(struct store *store, const struct table *table, const struct scan *scan,
			  GError **error);
