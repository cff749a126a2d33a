#include "ui/app/panes.h"

#include "ui/table/table.h"

struct view *panes_target(const struct app *app)
{
	return app->overlays->len ? app->overlays->pdata[app->overlays->len - 1] : app->focus;
}

struct view *panes_table(const struct app *app)
{
	return is_table_view(app->table) ? app->table : NULL;
}

void panes_show(struct app *app, struct view *view, char tab)
{
	app->tab = tab;
	app->focus = app->table = view;
	g_ptr_array_set_size(app->overlays, 0);
}

void panes_push_overlay(struct app *app, struct view *view)
{
	g_ptr_array_add(app->overlays, view);
	app->lists_bookmarks = false;
}

void panes_show_timeline(struct app *app)
{
	g_ptr_array_set_size(app->overlays, 0);
	app->tab = TAB_TIMELINE;
	app->table = NULL;
	app->focus = app->timeline;
	app->is_maximised = false;
}

void panes_show_preset(struct app *app, const struct preset *preset, bool is_fresh)
{
	/* Fresh views share one key, so each replaces the one before. */
	const char *key = is_fresh ? "" : preset->name;
	struct view *view = is_fresh ? NULL : g_hash_table_lookup(app->tables, key);
	bool is_path = g_strcmp0(preset->table, "critical_path") == 0;

	if (!view) {
		view = table_view_new(&app->ui, preset);
		g_hash_table_insert(app->tables, g_strdup(key), view);
		app->cycles = is_fresh ? NULL : app->cycles;
	}
	if (is_path && !app->ui.path_thread)
		app->ui.path_thread = app->ui.place.thread;
	app->preset = is_fresh || !preset->help ? NULL : preset;
	if (preset->tab)
		app->tab_presets[preset->tab - '0'] = preset;
	panes_show(app, view, (char)(is_path ? TAB_PATH : preset->tab ? preset->tab : TAB_MORE));
}

/* The preset that a digit showed last or, if it is showing that now, its next. */
static const struct preset *preset_for(const struct app *app, char tab, bool wants_next)
{
	const struct preset *last = app->tab_presets[tab - '0'];

	if (last)
		return wants_next ? preset_next(last) : last;
	for (const struct preset *preset = shipped_presets; preset->name; preset++)
		if (preset->tab == tab)
			return preset;
	return NULL;
}

void panes_show_next_table(struct app *app)
{
	if (panes_table(app) && app->preset)
		panes_show_preset(app, preset_next(app->preset), false);
}

void panes_show_path(struct app *app)
{
	struct ui_state *ui = &app->ui;

	if (!ui->place.thread) {
		ui_say(ui, "There is no thread to follow.");
		return;
	}
	ui_remember(ui);
	ui->anchor = NONE;
	ui->path_thread = ui->place.thread;
	struct range path = ui_path_range(ui), covered = ui_covered(ui);

	if (range_is_empty(ui_selection(ui)) && path.to > covered.from && path.from < covered.to)
		path = (struct range){ MAX(path.from, covered.from), MIN(path.to, covered.to) };
	if (!range_is_empty(path))
		ui_show(ui, path);
	app->is_maximised = false;
	panes_show_preset(app, preset_for(app, TAB_PATH, false), false);
}

void panes_show_tab(struct app *app, char tab)
{
	bool is_again = tab == app->tab && !app->overlays->len && app->table != app->why;

	if (tab == TAB_TIMELINE)
		panes_show_timeline(app);
	else if (tab == TAB_PATH && app->tab != TAB_PATH)
		panes_show_path(app);
	else if (preset_for(app, tab, is_again))
		panes_show_preset(app, preset_for(app, tab, is_again), false);
}

void panes_focus_next(struct app *app)
{
	struct view *const order[] = { app->timeline, app->tab == TAB_PATH ? app->path_lanes : NULL,
				       app->table };
	size_t at = 0;

	while (at + 1 < G_N_ELEMENTS(order) && order[at] != app->focus)
		at++;
	do
		at = (at + 1) % G_N_ELEMENTS(order);
	while (!order[at] ||
	       (order[at] == app->timeline && app->tab == TAB_PATH && app->pane_count < MAX_PANES));
	app->focus = order[at];
}

void panes_go_back(struct app *app)
{
	if (app->ui.anchor != NONE) {
		app->ui.anchor = NONE;
		app->ui.place.selection = (struct range){ 0, 0 };
	} else if (app->is_maximised) {
		app->is_maximised = false;
	} else if (app->table && app->focus != app->table) {
		app->focus = app->table;
	} else if (app->table == app->why && app->before_why) {
		panes_show(app, app->before_why, app->tab_before_why);
	} else {
		panes_show_timeline(app);
	}
}

void panes_focus_lanes(struct app *app)
{
	if (app->tab != TAB_PATH) {
		app->is_maximised = false;
		app->focus = app->timeline;
	} else if (app->focus == app->table) {
		app->is_maximised = false;
		app->focus = app->path_lanes;
	} else {
		panes_show_timeline(app);
	}
}
