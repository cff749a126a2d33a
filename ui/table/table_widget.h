/* One question and its answer on the screen: rows a window at a time, or a pivot's tree. */
#pragma once

#include "ui/core/actions.h"
#include "ui/table/chart.h"
#include "ui/table/columns.h"
#include "ui/table/pivot.h"
#include "ui/table/row_cache.h"

struct sheet {
	struct stage *stage;
	struct question question;
	char *column_names; /* see columns_choose() */
	struct chart chart;
	struct window window;
	struct pivot pivot;

	GArray *columns;   /* of what is shown; NULL until there is something */
	GHashTable *texts; /* each row's cells, once formatted */
	bool is_stale, is_wall_clock;
	int width, chart_height;
	unsigned generation;
	int64_t cursor; /* where it last saw, or put, the stage's */
};

/* Takes what `question` owns. */
struct sheet *sheet_new(struct stage *stage, struct question question, const char *column_names);
void sheet_free(struct sheet *sheet);

/* Call after changing the question. */
void sheet_reload(struct sheet *sheet);

/* Adds to `column_names`. */
void sheet_change_columns(struct sheet *sheet, const char *changes);
void sheet_sort(struct sheet *sheet, struct order order);

/* `height` includes the header. */
void sheet_refresh(struct sheet *sheet, int width, int height);
void sheet_draw(struct sheet *sheet, struct canvas canvas, bool has_focus);

/* The table that is shown, which for a pivot is its groups; NULL until they have come. */
const struct table *sheet_table(const struct sheet *sheet);

/* Its order, with the column of times standing for time order. */
struct order sheet_order(const struct sheet *sheet);

/* NULL if there is none. */
const int64_t *sheet_current(const struct sheet *sheet);
const char *sheet_error(const struct sheet *sheet);

/* These also move the stage's cursor and thread to the row. */
void sheet_move(struct sheet *sheet, enum action action, int page);
void sheet_search(struct sheet *sheet, const char *text, int direction);

/* Appends a cell as the screen shows it. */
void sheet_format(const struct sheet *sheet, const struct column *column, const int64_t *row,
		  GString *out);
