#include "ui/app/app.h"

#include "ui/app/why_panes.h"
#include "ui/timeline/path_lanes.h"
#include "ui/timeline/timeline.h"

void app_init(struct app *app, const char *name)
{
	static const char *const labels[PROMPTS] = { ":", "/", "filter: " };

	*app = (struct app){ .name = name, .tab = TAB_TIMELINE, .index_permille = -1 };
	ui_init(&app->ui);
	key_log_init(&app->key_log);
	app->focus = app->timeline = timeline_new(&app->ui);
	app->path_lanes = path_lanes_new(&app->ui);
	why_panes_init(app);
	app->tables =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)view_free);
	app->overlays = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
	app->minimap = cell_cache_new();
	for (size_t i = 0; i < PROMPTS; i++)
		prompt_init(&app->prompts[i], labels[i]);
}

void app_clear(struct app *app)
{
	for (size_t i = 0; i < PROMPTS; i++)
		prompt_clear(&app->prompts[i]);
	job_drop(app->woken_job);
	job_drop(app->report_job);
	cell_cache_free(app->minimap);
	g_ptr_array_unref(app->overlays);
	g_hash_table_unref(app->tables);
	view_free(app->path_lanes);
	view_free(app->overview);
	view_free(app->why);
	view_free(app->timeline);
	g_free(app->last_search);
	g_free(app->clipboard);
	key_log_clear(&app->key_log);
	ui_clear(&app->ui);
}
