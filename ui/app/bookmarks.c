/* What the user comes back to: bookmarks and the last position. */
#include "base/error.h"
#include "query/threads.h"
#include "ui/app/app.h"
#include "ui/core/places.h"
#include "ui/views/remarks.h"
#include "ui/views/views.h"

#define PLACE_NUMBERS 6

static char *place_command(const struct place *place)
{
	return g_strdup_printf("place %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
			       " %" PRId64,
			       place->view.from, place->view.to, place->cursor,
			       place->selection.from, place->selection.to, place->thread);
}

static void go_to(struct stage *stage, struct place place)
{
	if (!catalog_thread(stage_catalog(stage), place.thread))
		place.thread = stage->place.thread;
	stage->anchor = NONE;
	stage->place = place;
	stage_show(stage, place.view);
}

static void write_down_place(struct app *app)
{
	g_autofree char *command = place_command(&app->stage.place);

	journal_line(&app->journal, ':', command);
}

bool keeping_run_place(struct app *app, const char *text, GError **error)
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
	stage_remember(&app->stage);
	go_to(&app->stage, (struct place){ { n[0], n[1] }, { n[3], n[4] }, n[2], n[5] });
	if (app->table == app->findings)
		app_show_timeline(app);
	journal_drop_overlays(&app->journal);
	write_down_place(app);
	return true;
}

bool keeping_run_mark(struct app *app, const char *note, GError **error)
{
	if (!bookmark_save(&app->stage, note, error))
		return false;
	stage_say(&app->stage, "Bookmarked; ' lists the bookmarks.");
	app->stage.has_read_bookmarks = false;
	return true;
}

bool keeping_run_unmark(struct app *app, const char *text G_GNUC_UNUSED, GError **error)
{
	if (!bookmark_remove(&app->stage, error))
		return false;
	stage_say(&app->stage, "The bookmark is gone.");
	app->stage.has_read_bookmarks = false;
	return true;
}

bool keeping_run_marks(struct app *app, const char *text G_GNUC_UNUSED, GError **error)
{
	struct stage *stage = &app->stage;
	g_autoptr(GArray) bookmarks = bookmarks_load(stage, error);

	if (!bookmarks || !bookmarks->len)
		return fail(error, ERROR_USAGE, "There are no bookmarks; m sets one.");

	GArray *items = menu_items_new();

	for (guint i = 0; i < bookmarks->len; i++) {
		const struct bookmark *bookmark = &g_array_index(bookmarks, struct bookmark, i);
		g_autofree char *command = place_command(&bookmark->place);
		g_autoptr(GString) where = g_string_new(
			stage_time(stage, bookmark->place.cursor, MICROSECOND, true).text);

		if (bookmark->place.thread)
			thread_describe(g_string_append(where, "  "), stage->store,
					bookmark->place.thread);
		menu_items_add(items,
			       bookmark->note && *bookmark->note ? bookmark->note : "(no note)",
			       where->str, command);
	}
	app_push_overlay(
		app, menu_new(stage, "Bookmarks · :unmark removes the one at the cursor", items));
	return true;
}

void keeping_refresh(struct app *app)
{
	struct stage *stage = &app->stage;

	if (stage->has_read_bookmarks)
		return;

	g_autoptr(GArray) bookmarks = bookmarks_load(stage, NULL);

	stage->has_read_bookmarks = true;
	g_array_set_size(stage->bookmarks, 0);
	for (guint i = 0; bookmarks && i < bookmarks->len; i++)
		g_array_append_val(stage->bookmarks,
				   g_array_index(bookmarks, struct bookmark, i).place.cursor);
}

void keeping_resume(struct app *app)
{
	struct stage *stage = &app->stage;
	struct place place;
	char tab;

	if (!last_place_load(stage, &place, &tab) || tab == TAB_FINDINGS)
		return;
	g_array_set_size(stage->history, 0);
	stage_remember(stage);
	go_to(stage, place);
	if (!app->has_resumed && tab != TAB_MORE)
		app_choose_tab(app, tab);
	go_to(stage, place);
	app->has_resumed = true;
	app->opens_on_findings = false;
	stage_say(stage,
		  "This is where you left off. 1 shows the findings, and u the whole trace.");
}

void keeping_begin(struct app *app)
{
	/* `ttop screen` waits for the findings, and knows of no last position. */
	if (!app->has_resumed && !(app->opens_on_findings && remarks_view_count(app->findings)))
		return;
	journal_key(&app->journal, TAB_TIMELINE, false);
	write_down_place(app);
	if (app->tab == TAB_TIMELINE)
		return;
	journal_key(&app->journal, (keycode)app->tab, false);
	write_down_place(app);
}
