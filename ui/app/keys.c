#include "ui/app/keys.h"

#include "analysis/tree.h"
#include "ui/app/bookmarks.h"
#include "ui/app/commands.h"
#include "ui/app/frame.h"
#include "ui/app/mouse.h"
#include "ui/app/navigation.h"
#include "ui/app/panes.h"
#include "ui/app/why_panes.h"
#include "ui/views/page.h"

static void clear_filters(struct app *app)
{
	app->ui.anchor = NONE;
	app->ui.place.selection = (struct range){ 0, 0 };
	ui_set_only(&app->ui, NULL, NULL);
	app->timeline->ops->filter(app->timeline, "");
	ui_auto_pin(&app->ui, NULL, 0);
	if (panes_table(app))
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
	struct view *view = panes_target(app);

	if (!app->last_search) {
		ui_say(&app->ui, "There is no search yet; / starts one.");
		return;
	}
	if (!view->ops->search) {
		panes_show_timeline(app);
		view = app->timeline;
	}
	view->ops->search(view, app->last_search, direction, is_new);
}

static void start_prompt(struct app *app, enum prompt_kind kind, const char *text)
{
	app->prompt = &app->prompts[kind];
	prompt_start(app->prompt, text);
}

/* Handles the actions that also work while a page or a menu is open. */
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
		panes_focus_next(app);
		break;
	case ACT_MAXIMISE:
		app->is_maximised = !app->is_maximised && app->table;
		break;
	case ACT_BACK:
		panes_go_back(app);
		break;
	case ACT_NEXT_TABLE:
		panes_show_next_table(app);
		break;
	case ACT_REPORT:
		start_prompt(app, PROMPT_COMMAND, "report ttop-report.html");
		break;
	case ACT_PATH:
		why_panes_follow(app);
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

/* The overview has no lanes, so a key that is about them leads to the timeline. */
static bool stays_on_overview(enum action action)
{
	static const enum action own[] = { ACT_NONE, ACT_OPEN,   ACT_PATH,  ACT_WHY,     ACT_FLAME,
					   ACT_BACK, ACT_HELP,   ACT_QUIT,  ACT_COMMAND, ACT_SEARCH,
					   ACT_COPY, ACT_REPORT, ACT_CLOCK, ACT_MARKS };

	for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
		if (own[i] == action)
			return true;
	return action_step(action, 1) != 0;
}

static void act(struct app *app, enum action action)
{
	if (panes_target(app) == app->overview && !stays_on_overview(action)) {
		panes_show_timeline(app);
		frame_refresh(app, app->width, app->height);
	}

	struct view *target = panes_target(app);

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
		struct view *view = app->focus->ops->filter ? app->focus : panes_table(app);

		if (!view) {
			panes_show_timeline(app);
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
	} else if (request == REQUEST_PATH) {
		panes_show_path(app);
	} else if (request == REQUEST_PAGE) {
		panes_push_overlay(app, page_new(&app->ui, text));
	} else if (request == REQUEST_PROMPT) {
		start_prompt(app, PROMPT_COMMAND, text);
	} else {
		panes_focus_lanes(app);
	}
}

static void choose_tab(struct app *app, char tab)
{
	if (tab == TAB_OVERVIEW)
		why_panes_show_overview(app);
	else if (tab == TAB_MORE)
		commands_run(app, "more");
	else
		panes_show_tab(app, tab);
}

static void use_mouse(struct app *app, struct mouse mouse)
{
	if (!mouse.y && mouse.kind == MOUSE_CLICK && frame_tab_at(app, mouse.x))
		choose_tab(app, frame_tab_at(app, mouse.x));
	else
		mouse_act(app, mouse);
}

void keys_handle(struct app *app, keycode key)
{
	if (!app->ui.store) {
		app->is_done |= action_for(key) == ACT_QUIT;
		return;
	}
	if (app->prompt && key & K_MOUSE)
		return;
	if (!app->is_touched)
		bookmarks_log_start(app);
	if (!app->prompt)
		key_log_key(&app->key_log, key, app->overlays->len);
	app->is_touched = true;
	g_clear_pointer(&app->ui.message, g_free);
	if (app->prompt)
		type(app, key);
	else if (key & K_MOUSE)
		use_mouse(app, mouse_of_key(key));
	else if (key >= '0' && key <= '9')
		choose_tab(app, (char)key);
	else
		act(app, action_for(key));
	while (app->ui.request)
		serve_request(app);
}
