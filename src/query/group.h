/* Groups a query's rows by some columns, in one pass. */
#pragma once

#include "query/query.h"
#include "query/rowset.h"

#define MAX_GROUP_KEYS 6

struct grouping {
	const struct column *keys[MAX_GROUP_KEYS];
	size_t key_count;

	/*
	 * If set, this is a pivot: there is a group for each leading run of keys too, and only this
	 * column gets full statistics, beside the sums of those marked MEASURE_SUM.
	 */
	const struct column *lead;
	bool is_pivot;
};

/* A group's row. Its head is that of its greatest member. Its statistics follow. */
struct group_row {
	struct head head;
	int64_t parent; /* a row's index, or NONE */
	int64_t depth;  /* the index of its last key */
	int64_t count;
	int64_t share; /* in a pivot: of the lead's total, or of the rows */
	int64_t keys[MAX_GROUP_KEYS];
};

/* Reads "name,tid". */
bool grouping_parse(const struct table *table, const char *text, struct grouping *grouping,
		    GError **error);

/* The columns are the keys, `count`, and COL_sum, _mean, _p50, _p99 and _max. */
struct rowset *query_group(struct store *store, const struct query *query,
			   const struct grouping *grouping, GError **error);

/* The column that a table's pivots and charts measure unless told otherwise, or NULL. */
const struct column *table_lead(const struct table *table);
