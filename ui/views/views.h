/* Every kind of view. Each is freed with view_free(). */
#pragma once

#include "ui/core/view.h"
#include "ui/table/preset.h"

/* CPUs above the process tree. */
struct view *timeline_new(struct ui_state *ui);

/* The lanes of the ui_state's critical path. */
struct view *path_lanes_new(struct ui_state *ui);

struct view *flame_new(struct ui_state *ui);
struct view *boot_view_new(struct ui_state *ui);

struct baseline;

/* What changed since an earlier trace. `baseline` must outlive the ui_state's jobs. */
struct view *diff_view_new(struct ui_state *ui, const struct baseline *baseline);

/* The timeline that one of the user's SQL views defines. */
struct view *tracks_view_new(struct ui_state *ui, const char *name);

/* Any table, as a preset has it. */
struct view *table_view_new(struct ui_state *ui, const struct preset *preset);

bool is_table_view(const struct view *view);

/* The table that such a view asks, or NULL while there is none. */
const struct table *table_view_table(const struct view *view);

/* Menu items that show and hide its columns. */
GArray *table_view_columns(const struct view *view);

/* Text to scroll through. Its first line is the title, and a line that ends with ":" a heading. */
struct view *page_new(struct ui_state *ui, const char *text);

struct menu_item {
	char *name, *help;
	char *command; /* what Enter runs, as if typed after ":" */
};

/* Takes `items`, an array of struct menu_item. */
struct view *menu_new(struct ui_state *ui, const char *text, GArray *items);
GArray *menu_items_new(void);
void menu_items_add(GArray *items, const char *name, const char *help, const char *command);
