/* A table with its filters, read whole or a page at a time. */
#pragma once

#include "query/table.h"

/* A query borrows all that it points to. */
struct query {
	const struct table *table;
	struct scan scan;
	const char *where;    /* an SQL condition, or NULL */
	const char *texts[2]; /* each, if given, must be in one of the row's columns */
};

/* `column` is NULL for time order. Ties go by time, then by id. */
struct order {
	const struct column *column;
	bool descending;
};

struct cursor *query_open(struct store *store, const struct query *query, GError **error);

/* Reads "dur" or "-dur". */
bool order_parse(const struct table *table, const char *text, struct order *order, GError **error);

int order_compare(struct store *store, struct order order, const int64_t *a, const int64_t *b);

struct page_request {
	struct order order;
	const int64_t *anchor; /* the page lies beyond this row; NULL for the very start or end */
	bool backwards;
	size_t size;
};

/*
 * Up to `size` rows, in the query's order. Memory use depends on the page's size, not the table's.
 */
GArray *query_page(struct store *store, const struct query *query, struct page_request request,
		   GError **error);

/* Every row in order, read a page at a time. `limit` may be INT64_MAX. */
struct cursor *query_open_sorted(struct store *store, const struct query *query, struct order order,
				 int64_t limit, GError **error);

/* Whether a column of the row holds `text` as it is shown, in any case. */
bool row_has_text(struct store *store, const struct table *table, const int64_t *row,
		  const char *text, GString *scratch);
