/* The rows of a table around the current one. However long the table, only these are in memory. */
#pragma once

#include "ui/table/table_query.h"

struct fetch;

struct row_cache {
	GArray *rows; /* NULL until the first have come */
	size_t width;
	int current, top;
	bool has_start, has_end; /* the table's first and last rows are among them */
	bool has_moved;          /* a fetch has moved to another row; the owner clears this */
	char *error;
	struct fetch *fetch;
};

enum destination {
	GO_FIRST,
	GO_LAST,
	GO_CURSOR, /* in time order only */
	GO_STAY,   /* the same row, read again */
};

void row_cache_clear(struct row_cache *cache);

void row_cache_go(struct row_cache *cache, struct ui_state *ui, const struct table_query *query,
		  enum destination where);
/* Goes to the first or last row, and then sets `has_moved`. */
void row_cache_jump(struct row_cache *cache, struct ui_state *ui, const struct table_query *query,
		    bool to_end);
void row_cache_search(struct row_cache *cache, struct ui_state *ui, const struct table_query *query,
		      const char *text, int direction);

/* Takes what has been fetched, and fetches more if the current row is near an edge. */
void row_cache_refresh(struct row_cache *cache, struct ui_state *ui,
		       const struct table_query *query, int page);

/* For a table in time order: goes to the row at the cursor, fetching it if need be. */
void row_cache_follow_cursor(struct row_cache *cache, struct ui_state *ui,
			     const struct table_query *query);

static inline int row_cache_count(const struct row_cache *cache)
{
	return cache->rows ? (int)cache->rows->len : 0;
}

/* NULL outside the cache. */
static inline const int64_t *row_cache_row(const struct row_cache *cache, int index)
{
	return index >= 0 && index < row_cache_count(cache)
		       ? &g_array_index(cache->rows, int64_t, (size_t)index * cache->width)
		       : NULL;
}
