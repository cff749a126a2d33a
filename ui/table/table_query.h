/* What a table view asks: a table, its filters, its grouping and its order. */
#pragma once

#include "query/group.h"
#include "ui/core/ui_state.h"

/* A table_query owns its texts and its references. */
struct table_query {
	const struct table *table;
	struct rowset *result; /* holds `table` if that is an SQL result; else NULL */
	char *where, *text;
	char *own_where; /* the part of `where` that stays when the user's filter is cleared */
	struct match matches[MAX_MATCHES - 2];
	size_t match_count;
	char *matches_name;
	struct grouping grouping; /* a pivot, if it has keys */
	char *sort; /* "-dur": a column of the table, or of its pivot; NULL for time order */
	struct scan scan;
};

struct table_query table_query_copy(const struct table_query *query);
void table_query_clear(struct table_query *query);

/* Adopts the shared range and thread filter. False if they have not changed. */
bool table_query_follow(struct table_query *query, const struct ui_state *ui);

/* The same query for the table engine. The result borrows from `query`. */
struct query table_query_borrow(const struct table_query *query, struct progress *progress);

/* The order for `table`, which is the query's own or its pivot. */
struct order table_query_order(const struct table_query *query, const struct table *table);

/* Replaces one of the query's texts. An empty one is NULL. */
void table_query_set(char **text, const char *value);

static inline bool table_query_is_pivot(const struct table_query *query)
{
	return query->grouping.key_count > 0;
}
