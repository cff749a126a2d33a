/* Fits a table's columns to a width, and draws its header and rows. */
#pragma once

#include "query/table.h"
#include "ui/term/canvas.h"

struct shown_column {
	const struct column *column;
	const char *title;
	enum rank rank;
	int natural;  /* the widest text so far. It only grows, so that columns keep still. */
	int x, width; /* width is 0 if there is no room for it */
	bool is_text, has_values;
};

/*
 * An array of struct shown_column. `changes`, such as "+pid,-args", shows and hides columns other
 * than the first `fixed`. It may be NULL.
 */
GArray *columns_choose(const struct table *table, size_t fixed, const char *changes,
		       bool has_hosts);

static inline struct shown_column *columns_at(const GArray *columns, guint index)
{
	return &g_array_index(columns, struct shown_column, index);
}

/* `cells` has one text for each column. */
void columns_measure(GArray *columns, char *const *cells);

/* The sorted column always gets room. */
void columns_fit(GArray *columns, int width, const struct column *sorted);

void columns_draw_header(const GArray *columns, const struct column *sorted, bool descending,
			 struct canvas line);
void columns_draw_row(const GArray *columns, char *const *cells, bool is_current, bool has_focus,
		      struct canvas line);
