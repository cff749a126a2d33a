#include "ui/app/bookmarks.h"

#include "base/error.h"
#include "query/threads.h"
#include "ui/app/panes.h"
#include "ui/core/places.h"
#include "ui/views/menu.h"

#define PLACE_NUMBERS 6

static char *place_command(const struct place *place)
{
	return g_strdup_printf("place %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
			       " %" PRId64,
			       place->view.from, place->view.to, place->cursor,
			       place->selection.from, place->selection.to, place->thread);
}

static void go_to(struct ui_state *ui, struct place place)
{
	if (!catalog_thread(ui_catalog(ui), place.thread))
		place.thread = ui->place.thread;
	ui->anchor = NONE;
	ui->place = place;
	ui_show(ui, place.view);
}

static void log_place(struct app *app)
{
	g_autofree char *command = place_command(&app->ui.place);

	key_log_line(&app->key_log, ':', command);
}

bool bookmarks_run_place(struct app *app, const char *text, GError **error)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	bool good = g_strv_length(words) == PLACE_NUMBERS;
	gint64 n[PLACE_NUMBERS] = { 0 };

	for (size_t i = 0; good && i < PLACE_NUMBERS; i++)
		good = g_ascii_string_to_signed(words[i], 10, 0, FOREVER, &n[i], NULL);
	if (!good)
		return fail(error, ERROR_USAGE,
			    ":place takes the view's ends, the cursor, the selection's ends and a "
			    "thread");
	g_ptr_array_set_size(app->overlays, 0);
	ui_remember(&app->ui);
	go_to(&app->ui, (struct place){ { n[0], n[1] }, { n[3], n[4] }, n[2], n[5] });
	if (app->table == app->overview)
		panes_show_timeline(app);
	key_log_drop_overlays(&app->key_log);
	log_place(app);
	return true;
}

bool bookmarks_run_mark(struct app *app, const char *note, GError **error)
{
	if (!bookmark_save(&app->ui, note, error))
		return false;
	ui_say(&app->ui, "Bookmarked; ' lists the bookmarks.");
	app->ui.has_read_bookmarks = false;
	return true;
}

bool bookmarks_run_unmark(struct app *app, const char *text G_GNUC_UNUSED, GError **error)
{
	if (!bookmark_remove(&app->ui, error))
		return false;
	ui_say(&app->ui, "The bookmark is gone.");
	app->ui.has_read_bookmarks = false;
	return true;
}

bool bookmarks_run_marks(struct app *app, const char *text G_GNUC_UNUSED, GError **error)
{
	struct ui_state *ui = &app->ui;
	g_autoptr(GArray) bookmarks = bookmarks_load(ui, error);

	if (!bookmarks || !bookmarks->len)
		return fail(error, ERROR_USAGE, "There are no bookmarks; m sets one.");

	GArray *items = menu_items_new();

	for (guint i = 0; i < bookmarks->len; i++) {
		const struct bookmark *bookmark = &g_array_index(bookmarks, struct bookmark, i);
		g_autofree char *command = place_command(&bookmark->place);
		g_autoptr(GString) where =
			g_string_new(ui_time(ui, bookmark->place.cursor, MICROSECOND, true).text);

		if (bookmark->place.thread)
			thread_describe(g_string_append(where, "  "), ui->store,
					bookmark->place.thread);
		menu_items_add(items,
			       bookmark->note && *bookmark->note ? bookmark->note : "(no note)",
			       where->str, command);
	}
	panes_push_overlay(
		app, menu_new(ui, "Bookmarks · :unmark removes the one at the cursor", items));
	app->lists_bookmarks = true;
	return true;
}

void bookmarks_refresh(struct app *app)
{
	struct ui_state *ui = &app->ui;

	if (ui->has_read_bookmarks)
		return;

	g_autoptr(GArray) bookmarks = bookmarks_load(ui, NULL);

	ui->has_read_bookmarks = true;
	g_array_set_size(ui->bookmarks, 0);
	for (guint i = 0; bookmarks && i < bookmarks->len; i++)
		g_array_append_val(ui->bookmarks,
				   g_array_index(bookmarks, struct bookmark, i).place.cursor);
}

void bookmarks_resume(struct app *app)
{
	struct ui_state *ui = &app->ui;
	struct place place;
	char tab;

	if (!last_place_load(ui, &place, &tab) || tab == TAB_OVERVIEW)
		return;
	g_array_set_size(ui->history, 0);
	ui_remember(ui);
	go_to(ui, place);
	if (!app->has_resumed && tab != TAB_MORE)
		panes_show_tab(app, tab);
	go_to(ui, place);
	app->has_resumed = true;
	app->opens_on_overview = false;
	if (app->table == app->overview)
		panes_show_timeline(app);
	ui_say(ui, "This is where you left off. 1 shows the overview, and u the whole trace.");
}

void bookmarks_log_start(struct app *app)
{
	/*
	 * `ttop screen` opens once the findings are there, and never resumes. Log keys only if this
	 * start could differ.
	 */
	if (!app->has_resumed && (!app->opens_on_overview || app->has_pointed))
		return;
	key_log_key(&app->key_log, TAB_TIMELINE, false);
	log_place(app);
	if (app->tab == TAB_TIMELINE)
		return;
	key_log_key(&app->key_log, (keycode)app->tab, false);
	log_place(app);
}
