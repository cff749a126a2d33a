#include "ui/app/store_change.h"

#include "analysis/workload.h"
#include "ui/app/commands.h"
#include "ui/app/panes.h"

static void map_pins(struct ui_state *ui, const struct thread_map *map)
{
	for (guint i = ui->pins->len; i--;) {
		int64_t *lane = &g_array_index(ui->pins, int64_t, i);

		*lane = thread_map_lane(map, *lane);
		if (*lane != NONE)
			continue;
		ui->auto_pins -= i < ui->auto_pins;
		g_array_remove_index(ui->pins, i);
	}
	ui->pin_changes++;
}

static void map_only(struct ui_state *ui, const struct thread_map *map)
{
	g_autofree char *name = g_strdup(ui->only_name);
	struct thread_set *only = thread_map_set(map, ui->only);

	ui_set_only(ui, only, only ? name : NULL);
	if (!only)
		ui_say(ui, "%s is not in what is indexed here, so all threads are shown.", name);
}

/* Given no thread, the timeline would choose one and move the cursor to it. */
static int64_t map_current(const struct ui_state *ui, const struct thread_map *map, int64_t thread)
{
	int64_t mapped = thread_map_id(map, thread);

	return mapped || !thread ? mapped : workload_of(ui->store);
}

static void map_places(struct ui_state *ui, const struct thread_map *map)
{
	const struct thread_entry *current = catalog_thread(map->from, ui->place.thread);

	if (current && !thread_map_id(map, current->id))
		ui_say(ui, "Thread %d is not in what is indexed here, so another is current.",
		       current->tid);
	ui->place.thread = map_current(ui, map, ui->place.thread);
	ui->path_thread = map_current(ui, map, ui->path_thread);
	for (guint i = 0; i < ui->history->len; i++) {
		struct place *place = &g_array_index(ui->history, struct place, i);
		int64_t mapped = thread_map_id(map, place->thread);

		place->thread = mapped ? mapped : ui->place.thread;
	}
}

static gboolean is_view(void *key G_GNUC_UNUSED, void *view, void *wanted)
{
	return view == wanted;
}

/* The SQL of that table holds a thread's id. */
static void close_cycles(struct app *app)
{
	if (app->table == app->cycles)
		panes_show_timeline(app);
	if (app->before_why == app->cycles)
		app->before_why = NULL;
	g_hash_table_foreach_remove(app->tables, is_view, (void *)g_steal_pointer(&app->cycles));
}

static void tell_view(void *key G_GNUC_UNUSED, void *data, void *map)
{
	struct view *view = data;

	if (view->ops->change_store)
		view->ops->change_store(view, map);
}

void store_change_apply(struct app *app, const struct catalog *old)
{
	struct ui_state *ui = &app->ui;
	struct thread_map map = { old, ui_catalog(ui) };
	struct view *const views[] = { app->timeline, app->path_lanes, app->overview, app->why };

	map_places(ui, &map);
	map_pins(ui, &map);
	if (ui->only)
		map_only(ui, &map);
	if (app->cycles)
		close_cycles(app);
	for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
		tell_view(NULL, views[i], &map);
	g_hash_table_foreach(app->tables, tell_view, &map);
	job_drop(g_steal_pointer(&app->woken_job));
	cell_cache_free(app->minimap);
	app->minimap = cell_cache_new();
	if (app->overlays->len && app->lists_bookmarks) {
		g_ptr_array_set_size(app->overlays, 0);
		commands_run(app, "marks");
	}
	if (app->is_touched)
		return;
	/* The first view is chosen anew, as if this store had been the first. */
	app->has_pointed = false;
	ui_auto_pin(ui, NULL, 0);
	g_clear_pointer(&ui->message, g_free);
}
