/* Notices that a table is the inner side of a join, and then answers its plans from an index. */
#pragma once

#include "query/sql/join_index.h"
#include "query/sql/plan.h"

/* What one table has been asked so far, with its indexes. Free it with g_hash_table_unref(). */
GHashTable *join_lookups_new(void);

/*
 * The index in which `range` is then the plan's rows, or NULL if the table must be scanned.
 * `lookups` owns it.
 */
const struct join_index *join_look_up(GHashTable *lookups, const struct shown_table *source,
				      const struct plan *plan, struct join_range *range);
