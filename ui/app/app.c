#include "ui/app/app.h"

#include "analysis/tree.h"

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
	app->overview = cell_cache_new();
	for (size_t i = 0; i < PROMPTS; i++)
		prompt_init(&app->prompts[i], labels[i]);
}

void app_clear(struct app *app)
{
	for (size_t i = 0; i < PROMPTS; i++)
		prompt_clear(&app->prompts[i]);
	job_drop(app->woken_job);
	cell_cache_free(app->overview);
	g_ptr_array_unref(app->overlays);
	g_hash_table_unref(app->tables);
	view_free(app->path_lanes);
	view_free(app->findings);
	view_free(app->why);
	view_free(app->timeline);
	g_free(app->last_search);
	g_free(app->clipboard);
	key_log_clear(&app->key_log);
	ui_clear(&app->ui);
}

struct view *app_target(const struct app *app)
{
	return app->overlays->len ? app->overlays->pdata[app->overlays->len - 1] : app->focus;
}

struct view *app_table(const struct app *app)
{
	return is_table_view(app->table) ? app->table : NULL;
}

void app_show_pane(struct app *app, struct view *view, char tab)
{
	app->tab = tab;
	app->focus = app->table = view;
	g_ptr_array_set_size(app->overlays, 0);
}

void app_push_overlay(struct app *app, struct view *view)
{
	g_ptr_array_add(app->overlays, view);
}

void app_show_timeline(struct app *app)
{
	g_ptr_array_set_size(app->overlays, 0);
	app->tab = TAB_TIMELINE;
	app->table = NULL;
	app->focus = app->timeline;
	app->is_maximised = false;
}

void app_show_preset(struct app *app, const struct preset *preset, bool is_fresh)
{
	/* Only the last fresh one is kept. */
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
	if (preset->tab)
		app->tab_presets[preset->tab - '0'] = preset;
	app_show_pane(app, view, (char)(is_path ? TAB_PATH : preset->tab ? preset->tab : TAB_MORE));
}

/* The preset that a digit showed last or, if it is showing that now, its next. */
static const struct preset *preset_for(const struct app *app, char tab, bool wants_next)
{
	const struct preset *last = app->tab_presets[tab - '0'];

	if (last && !wants_next)
		return last;
	if (last && last[1].tab == tab)
		return last + 1;
	for (const struct preset *preset = shipped_presets; preset->name; preset++)
		if (preset->tab == tab)
			return preset;
	return NULL;
}

void app_show_path(struct app *app)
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
	app_show_preset(app, preset_for(app, TAB_PATH, false), false);
}

void app_choose_tab(struct app *app, char tab)
{
	bool is_again = tab == app->tab && !app->overlays->len && app->table != app->why;

	if (tab == TAB_TIMELINE)
		app_show_timeline(app);
	else if (tab == TAB_FINDINGS)
		why_panes_show_findings(app);
	else if (tab == TAB_MORE)
		commands_run(app, "more");
	else if (tab == TAB_PATH && app->tab != TAB_PATH)
		app_show_path(app);
	else if (preset_for(app, tab, is_again))
		app_show_preset(app, preset_for(app, tab, is_again), false);
}

static void next_pane(struct app *app)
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

static void go_back(struct app *app)
{
	if (app->ui.anchor != NONE) {
		app->ui.anchor = NONE;
		app->ui.place.selection = (struct range){ 0, 0 };
	} else if (app->is_maximised) {
		app->is_maximised = false;
	} else if (app->table && app->focus != app->table) {
		app->focus = app->table;
	} else if (app->table == app->why && app->before_why) {
		app_show_pane(app, app->before_why, app->tab_before_why);
	} else {
		app_show_timeline(app);
	}
}

static void clear_filters(struct app *app)
{
	app->ui.anchor = NONE;
	app->ui.place.selection = (struct range){ 0, 0 };
	ui_set_only(&app->ui, NULL, NULL);
	app->timeline->ops->filter(app->timeline, "");
	ui_auto_pin(&app->ui, NULL, 0);
	if (app_table(app))
		app->table->ops->filter(app->table, "");
}

static void toggle_only(struct app *app)
{
	struct ui_state *ui = &app->ui;
	g_autoptr(GString) name = g_string_new(NULL);

	if (ui->only || !ui->place.thread) {
		ui_set_only(ui, NULL, NULL);
		return;
	}
	if (app->tab == TAB_PATH && app->focus != app->timeline &&
	    app->path_lanes->ops->act(app->path_lanes, ACT_ONLY))
		return;
	struct thread_set *roots = thread_set_new(ui_catalog(ui));

	thread_set_add(roots, ui->place.thread);
	thread_describe(name, ui->store, ui->place.thread);
	ui_set_only(ui, subtree_of(ui_catalog(ui), roots), name->str);
}

static void search(struct app *app, int direction, bool is_new)
{
	struct view *view = app_target(app);

	if (!app->last_search) {
		ui_say(&app->ui, "There is no search yet; / starts one.");
		return;
	}
	if (!view->ops->search) {
		app_show_timeline(app);
		view = app->timeline;
	}
	view->ops->search(view, app->last_search, direction, is_new);
}

static void start_prompt(struct app *app, enum prompt_kind kind, const char *text)
{
	app->prompt = &app->prompts[kind];
	prompt_start(app->prompt, text);
}

/* What works over a page or a menu too. */
static bool act_anywhere(struct app *app, enum action action)
{
	switch (action) {
	case ACT_QUIT:
		app->is_done = true;
		return true;
	case ACT_HELP:
		commands_run(app, "help");
		return true;
	case ACT_COPY:
		key_log_drop_prompt(&app->key_log);
		commands_run(app, "copy");
		return true;
	case ACT_COMMAND:
	case ACT_SEARCH:
		start_prompt(app, action == ACT_COMMAND ? PROMPT_COMMAND : PROMPT_SEARCH, "");
		return true;
	case ACT_SEARCH_NEXT:
	case ACT_SEARCH_PREVIOUS:
		search(app, action == ACT_SEARCH_NEXT ? 1 : -1, false);
		return true;
	default:
		return false;
	}
}

static void act_on_panes(struct app *app, enum action action)
{
	switch (action) {
	case ACT_FILTER:
		start_prompt(app, PROMPT_FILTER, "");
		break;
	case ACT_NEXT_PANE:
		next_pane(app);
		break;
	case ACT_MAXIMISE:
		app->is_maximised = !app->is_maximised && app->table;
		break;
	case ACT_BACK:
		go_back(app);
		break;
	case ACT_PATH:
		app_show_path(app);
		break;
	case ACT_MARK:
		start_prompt(app, PROMPT_COMMAND, "mark ");
		break;
	case ACT_MARKS:
		commands_run(app, "marks");
		break;
	case ACT_FLAME:
		commands_run(app, "flame");
		break;
	case ACT_WHY:
		why_panes_explain(app);
		break;
	case ACT_NEXT_FINDING:
	case ACT_PREVIOUS_FINDING:
		why_panes_step(app, action == ACT_NEXT_FINDING ? 1 : -1);
		break;
	case ACT_CLEAR:
		clear_filters(app);
		break;
	case ACT_ONLY:
		toggle_only(app);
		break;
	case ACT_PIN:
	case ACT_ALL_THREADS:
		app->timeline->ops->act(app->timeline, action);
		break;
	default:
		navigation_act(app, action);
	}
}

static void act(struct app *app, enum action action)
{
	struct view *target = app_target(app);

	if (action == ACT_BACK && !app->overlays->len && jobs_slow_permille(app->ui.jobs) >= 0 &&
	    app->index_permille < 0) {
		jobs_cancel_slow(app->ui.jobs);
		return;
	}
	if (target->ops->act(target, action))
		return;
	if (app->overlays->len && (action == ACT_BACK || action == ACT_HELP || action == ACT_OPEN))
		g_ptr_array_set_size(app->overlays, (int)app->overlays->len - 1);
	else if (!act_anywhere(app, action) && !app->overlays->len)
		act_on_panes(app, action);
}

static void accept(struct app *app, enum prompt_kind kind, const char *text)
{
	static const keycode openers[PROMPTS] = { ':', '/', '\\' };

	if (kind != PROMPT_COMMAND || !commands_has_side_effects(text))
		key_log_line(&app->key_log, openers[kind], text);
	if (kind == PROMPT_COMMAND) {
		commands_run(app, text);
	} else if (kind == PROMPT_FILTER) {
		struct view *view = app->focus->ops->filter ? app->focus : app_table(app);

		if (!view) {
			app_show_timeline(app);
			view = app->timeline;
		}
		view->ops->filter(view, text);
	} else {
		if (*text) {
			g_free(app->last_search);
			app->last_search = g_strdup(text);
		}
		search(app, 1, *text != '\0');
	}
}

static void type(struct app *app, keycode key)
{
	struct prompt *prompt = app->prompt;

	if (key == K_TAB) {
		g_autoptr(GPtrArray) words = commands_words(app);

		prompt_complete(prompt, words);
		return;
	}
	enum prompt_result result = prompt_key(prompt, key);

	if (result == PROMPT_EDITING)
		return;
	g_autofree char *text = g_strstrip(g_strdup(prompt->text->str));

	app->prompt = NULL;
	key_log_drop_prompt(&app->key_log);
	if (result == PROMPT_ACCEPTED)
		accept(app, (enum prompt_kind)(prompt - app->prompts), text);
}

static void serve_request(struct app *app)
{
	g_autofree char *text = g_steal_pointer(&app->ui.request_text);
	enum ui_request request = app->ui.request;

	app->ui.request = REQUEST_NONE;
	if (request == REQUEST_COMMAND) {
		commands_run(app, text);
	} else if (request == REQUEST_PAGE) {
		app_push_overlay(app, page_new(&app->ui, text));
	} else if (request == REQUEST_PROMPT) {
		start_prompt(app, PROMPT_COMMAND, text);
	} else if (app->tab != TAB_PATH) {
		app->is_maximised = false;
		app->focus = app->timeline;
	} else if (app->focus == app->table) {
		app->is_maximised = false;
		app->focus = app->path_lanes;
	} else {
		app_show_timeline(app);
	}
}

void app_key(struct app *app, keycode key)
{
	if (!app->ui.store) {
		app->is_done |= action_for(key) == ACT_QUIT;
		return;
	}
	if (app->prompt && key & K_MOUSE)
		return;
	if (!app->is_touched)
		bookmarks_begin(app);
	if (!app->prompt)
		key_log_key(&app->key_log, key, app->overlays->len);
	app->is_touched = true;
	g_clear_pointer(&app->ui.message, g_free);
	if (app->prompt)
		type(app, key);
	else if (key & K_MOUSE)
		mouse_act(app, mouse_of_key(key));
	else if (key >= '0' && key <= '9')
		app_choose_tab(app, (char)key);
	else
		act(app, action_for(key));
	while (app->ui.request)
		serve_request(app);
}
