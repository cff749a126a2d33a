/* A query's result on the screen: a scrolling list of rows, or a pivot's tree. */
#pragma once

#include "ui/core/actions.h"
#include "ui/table/chart.h"
#include "ui/table/columns.h"
#include "ui/table/pivot.h"
#include "ui/table/row_cache.h"

struct table_widget {
	struct ui_state *ui;
	struct table_query query;
	char *column_names; /* see columns_choose() */
	struct chart chart;
	struct row_cache cache;
	struct pivot pivot;

	GArray *columns;   /* of what is shown; NULL until there is something */
	GHashTable *texts; /* each row's cells, once formatted */
	bool is_stale, is_wall_clock;
	bool leaves_cursor; /* no key asked for its next load, which so must move nothing */
	int width, chart_height;
	unsigned generation;
	int64_t cursor; /* the shared cursor, when this widget last saw or moved it */
};

/* Takes what `query` owns. */
struct table_widget *table_widget_new(struct ui_state *ui, struct table_query query,
				      const char *column_names);
void table_widget_free(struct table_widget *widget);

/* Call after changing the query. */
void table_widget_reload(struct table_widget *widget);

/* Adds to `column_names`. */
void table_widget_change_columns(struct table_widget *widget, const char *changes);
void table_widget_sort(struct table_widget *widget, struct order order);

/* `height` includes the header. */
void table_widget_refresh(struct table_widget *widget, int width, int height);
void table_widget_draw(struct table_widget *widget, struct canvas canvas, bool has_focus);

/* The table that is shown, which for a pivot is its groups; NULL until they have come. */
const struct table *table_widget_table(const struct table_widget *widget);

/* Its order, with the column of times standing for time order. */
struct order table_widget_order(const struct table_widget *widget);

/* NULL if there is none. */
const int64_t *table_widget_current(const struct table_widget *widget);
const char *table_widget_error(const struct table_widget *widget);

/* These also move the shared cursor and the current thread to the row. */
void table_widget_move(struct table_widget *widget, enum action action, int page);
void table_widget_search(struct table_widget *widget, const char *text, int direction);

/* Appends a cell as the screen shows it. */
void table_widget_format(const struct table_widget *widget, const struct column *column,
			 const int64_t *row, GString *out);
