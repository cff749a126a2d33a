/* The rows of a table around the current one. However long the table, only these are in memory. */
#pragma once

#include "ui/table/table_query.h"

struct fetch;

struct window {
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

void window_clear(struct window *window);

void window_go(struct window *window, struct stage *stage, const struct question *question,
	       enum destination where);
/* Goes to the first or last row, and then sets `has_moved`. */
void window_jump(struct window *window, struct stage *stage, const struct question *question,
		 bool to_end);
void window_search(struct window *window, struct stage *stage, const struct question *question,
		   const char *text, int direction);

/* Takes what has been fetched, and fetches more if the current row is near an edge. */
void window_refresh(struct window *window, struct stage *stage, const struct question *question,
		    int page);

/* In time order: goes to the row at the stage's cursor, fetching it if need be. */
void window_follow_cursor(struct window *window, struct stage *stage,
			  const struct question *question);

static inline int window_count(const struct window *window)
{
	return window->rows ? (int)window->rows->len : 0;
}

/* NULL outside the window. */
static inline const int64_t *window_row(const struct window *window, int index)
{
	return index >= 0 && index < window_count(window)
		       ? &g_array_index(window->rows, int64_t, (size_t)index * window->width)
		       : NULL;
}
