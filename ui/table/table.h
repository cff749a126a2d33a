/* The table view: any table or SQL result, as rows or as a pivot, under a chart. */
#pragma once

#include "ui/core/view.h"
#include "ui/table/preset.h"

/* Copies `preset`, which says what to show. */
struct view *table_view_new(struct ui_state *ui, const struct preset *preset);

/* `view` may be NULL. */
bool is_table_view(const struct view *view);

/* The table that the view reads, or NULL while its SQL has not run. */
const struct table *table_view_table(const struct view *view);

/* Menu items that show and hide the view's columns, for menu_new(). */
GArray *table_view_columns(const struct view *view);
