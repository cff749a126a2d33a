#include "ui/browser.h"

#include "base/error.h"
#include "base/signals.h"
#include "query/sql/views.h"
#include "report/provisional.h"
#include "ui/app/app.h"
#include "ui/app/bookmarks.h"
#include "ui/app/navigation.h"
#include "ui/app/panes.h"
#include "ui/app/store_change.h"
#include "ui/core/places.h"
#include "ui/previews.h"
#include "ui/term/terminal.h"

#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* How long a frame waits for its queries, so that a key usually costs one frame and not two. */
#define FRAME_WAIT_MS 60
#define PROGRESS_MS 100
/* A dropped connection may give no signal for hours, so the place is saved at every pause. */
#define PAUSE_MS 400
#define OPEN_TRIES 8
#define LARGE_ARRAY (512 << 10)

struct browser {
	struct app app;
	const struct browser_options *options;
	const struct feed *feed; /* NULL once the store is whole */
	const char *path;        /* of the full store */
	struct feed_status status;
	struct previews previews;
	keycode last_key;
	bool resumes, is_unsaved;
	struct canvas screen;
};

static bool choose_by_name(struct ui_state *ui, const struct browser_options *options, int64_t host,
			   GError **error)
{
	const struct thread_entry *busiest = NULL;
	struct thread_set *set = thread_set_named(
		ui->store, host, options->pid ? g_ascii_strtoll(options->pid, NULL, 10) : NONE,
		options->comm, &busiest, error);

	thread_set_unref(set);
	ui->place.thread = busiest ? busiest->id : 0;
	return busiest != NULL;
}

static bool choose_thread(struct ui_state *ui, const struct browser_options *options,
			  GError **error)
{
	int64_t host = ANY_HOST;

	if (options->host && !resolve_host(ui->store, options->host, &host, error))
		return false;
	if (options->host && catalog_count(ui_catalog(ui), ROWS_HOSTS) > 1)
		ui_set_only(ui, thread_set_on_host(ui_catalog(ui), host), options->host);
	ui->place.thread = 0;
	if (options->pid || options->comm)
		return choose_by_name(ui, options, host, error);
	if (!options->tid)
		return true;
	const struct thread_entry *thread =
		resolve_thread(ui->store, host, g_ascii_strtoll(options->tid, NULL, 10),
			       ui->place.view.from, error);

	ui->place.thread = thread ? thread->id : 0;
	return thread != NULL;
}

static bool has_threads(const struct catalog *catalog)
{
	const struct thread_entry *thread;

	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++)
		if (!(thread->flags & THREAD_IDLE))
			return true;
	return false;
}

/* A trace with no states to sum up opens on its spans, samples, messages or events. */
static void show_first_table(struct app *app)
{
	const struct catalog *catalog = ui_catalog(&app->ui);
	bool is_bare = !(catalog->trace.recorded & RECORDED_SWITCHES) && catalog->trace.complete &&
		       !has_threads(catalog);

	if (catalog->trace.recorded & RECORDED_SWITCHES && app->opens_on_overview)
		panes_show(app, app->overview, TAB_OVERVIEW);
	else if (catalog->trace.recorded & RECORDED_SPANS &&
		 !(catalog->trace.recorded & RECORDED_SWITCHES))
		commands_run(app, "table Spans");
	else if (catalog->trace.recorded & RECORDED_SAMPLES &&
		 !(catalog->trace.recorded & RECORDED_SWITCHES))
		commands_run(app, "flame");
	else if ((catalog->trace.recorded & ~(RECORDED_CUT | RECORDED_PROVISIONAL)) ==
		 RECORDED_MESSAGES)
		commands_run(app, "table Messages");
	else if (is_bare)
		commands_run(app, "table Events");
}

/* Sets the first view. It runs again as the index grows, until a key is pressed. */
static bool open_view(struct browser *browser, GError **error)
{
	const struct browser_options *options = browser->options;
	struct ui_state *ui = &browser->app.ui;
	const struct trace_row *trace = &ui_catalog(ui)->trace;
	bool is_whole = trace->complete && !is_provisional(ui_catalog(ui));
	struct range view =
		options->from || options->to ? ui_extent(ui) : navigation_first_view(ui);

	if ((options->from &&
	     !parse_time(options->from, trace->start, trace->expected, &view.from, error)) ||
	    (options->to &&
	     !parse_time(options->to, trace->start, trace->expected, &view.to, error)))
		return false;
	ui_show(ui, view);
	view = ui->place.view;
	ui->place.cursor = (view.from + CLAMP(trace->until, view.from, view.to)) / 2;

	if (!options->has_views)
		show_first_table(&browser->app);
	for (size_t i = 0; options->has_views && views_name(i); i++)
		if (!views_name(i + 1))
			commands_show_view(&browser->app, views_name(i));
	if (options->baseline)
		commands_run(&browser->app, "diff");
	/* A missing thread is no error while indexing goes on, since it may yet appear. */
	return choose_thread(ui, options, is_whole ? error : NULL) || !is_whole;
}

static bool note_growth(struct browser *browser, GError **error)
{
	ui_note_growth(&browser->app.ui);
	if (browser->app.is_touched)
		return true;
	if (!open_view(browser, error))
		return false;
	if (browser->resumes)
		bookmarks_resume(&browser->app);
	return true;
}

static void detach(struct ui_state *ui)
{
	jobs_detach(ui->jobs);
	g_clear_pointer(&ui->store, store_close);
}

/*
 * Opens the store for the UI and each worker. It retries, since another ttop may replace the file
 * between two of these opens.
 */
static bool open_store(struct ui_state *ui, const char *path, GError **error)
{
	for (int tries = OPEN_TRIES; tries--;) {
		detach(ui);
		ui->store = store_open(path, NULL, error);
		if (!ui->store)
			return false;
		ui->store->skips_searches = true;
		if (jobs_attach(ui->jobs, path, ui->store->catalog, tries ? NULL : error))
			return true;
	}
	return false;
}

/* The catalog on show, or NULL. It outlives the store, for attach() to take. */
static struct catalog *leave_store(struct ui_state *ui)
{
	struct catalog *old = ui->store ? catalog_ref(ui->store->catalog) : NULL;

	/* Threads may be read late, which must happen while the file is still there. */
	if (old)
		catalog_threads(old);
	detach(ui);
	return old;
}

/* Ids last while a store grows, but a provisional store has its own. `path` may be NULL. */
static bool attach(struct browser *browser, const char *path, struct catalog *old, GError **error)
{
	struct app *app = &browser->app;
	bool good = path && open_store(&app->ui, path, error);

	if (good && old && (is_provisional(old) || is_provisional(ui_catalog(&app->ui))))
		store_change_apply(app, old);
	if (old)
		catalog_unref(old);
	return good && note_growth(browser, error);
}

static bool reload(struct browser *browser, GError **error)
{
	struct store *store = browser->app.ui.store;
	struct catalog *catalog = store_load_catalog(store, error);

	if (!catalog)
		return false;
	store_set_catalog(store, catalog);
	catalog_unref(catalog);
	return note_growth(browser, error);
}

/* Until a key is pressed, the browser shows the trace's end, unless it was told where to start. */
static const char *choose_store(struct browser *browser)
{
	const struct app *app = &browser->app;
	bool wants_end = !app->is_touched && !app->has_resumed && !browser->options->from &&
			 !browser->options->to;

	if ((wants_end || app->ui.store) &&
	    previews_choose(&browser->previews, browser->feed, &browser->status,
			    wants_end ? NULL : &app->ui.place,
			    app->ui.store && is_provisional(ui_catalog(&app->ui))))
		return browser->previews.path;
	return browser->status.commits ? browser->path : NULL;
}

static bool follow_feed(struct browser *browser, GError **error)
{
	const struct feed *feed = browser->feed;
	struct feed_status *status = &browser->status;
	struct ui_state *ui = &browser->app.ui;
	int commits = status->commits;

	if (!feed->poll(feed->data, status, error))
		return false;
	browser->app.index_permille = status->is_done ? -1 : status->permille;
	browser->app.has_previews = !status->is_done && status->window && status->window_fd >= 0;
	if (status->is_done) {
		struct catalog *old = leave_store(ui);

		browser->feed = NULL;
		browser->path = feed->publish(feed->data, error);
		return attach(browser, browser->path, old, error);
	}
	if (!previews_update(&browser->previews, status, error))
		return false;

	const char *path = choose_store(browser);

	if (path && (!ui->store || !g_str_equal(path, ui->store->path)))
		return attach(browser, path, leave_store(ui), error);
	return path != browser->path || status->commits == commits || reload(browser, error);
}

static void refresh(struct browser *browser)
{
	frame_refresh(&browser->app, browser->screen.width, browser->screen.height);
}

/* Refreshes until no query is left, or for `timeout_ms` ms if that is not negative. */
static bool settle(struct browser *browser, int timeout_ms)
{
	struct jobs *jobs = browser->app.ui.jobs;
	int64_t deadline = g_get_monotonic_time() / 1000 + timeout_ms;

	for (;;) {
		struct pollfd ready = { jobs_fd(jobs), POLLIN, 0 };
		int64_t left = deadline - g_get_monotonic_time() / 1000;

		jobs_drain(jobs);
		refresh(browser);
		if (jobs_are_idle(jobs))
			return true;
		if ((timeout_ms >= 0 && left <= 0) || signals_stop_requested())
			return false;
		poll(&ready, 1, timeout_ms < 0 ? PROGRESS_MS : (int)left);
	}
}

static bool check_store(struct browser *browser, GError **error)
{
	const struct ui_state *ui = &browser->app.ui;

	return jobs_check(ui->jobs, error) && (!ui->store || store_check(ui->store, error));
}

static void fit_screen(struct browser *browser)
{
	int width, height;

	terminal_size(&width, &height);
	if (width == browser->screen.width && height == browser->screen.height)
		return;
	canvas_free(&browser->screen);
	browser->screen = canvas_new(width, height);
	terminal_forget();
}

/* Takes every key that is waiting, so that held keys never queue frames. */
static bool take_keys(struct browser *browser)
{
	bool any = false;

	for (keycode key; !browser->app.is_done && (key = terminal_key()); any = true) {
		/*
		 * Let the queries of earlier keys finish, so that a key typed ahead acts on their
		 * rows.
		 */
		if (any && !browser->app.prompt && key != browser->last_key)
			settle(browser, FRAME_WAIT_MS);
		else if (any)
			refresh(browser);
		browser->last_key = key;
		/* A terminal that shrank and grew back has the same size, but not the same text. */
		if (key == K_CONTROL('l') || key == K_RESIZE)
			terminal_forget();
		else
			keys_handle(&browser->app, key);
		browser->is_unsaved = true;
	}
	return any;
}

static void save_place(struct browser *browser)
{
	const struct app *app = &browser->app;

	if (browser->is_unsaved && app->is_touched && app->ui.store)
		last_place_save(&app->ui, app->tab);
	browser->is_unsaved = false;
}

static void hand_over_clipboard(struct app *app)
{
	g_autofree char *text = g_steal_pointer(&app->clipboard);

	if (text)
		ui_say(&app->ui,
		       terminal_copy(text)
			       ? "Sent to the terminal's clipboard. :write FILE saves it instead."
			       : "This terminal has no clipboard; :write FILE saves the view.");
}

/* False if the terminal is gone. A signal that came just before is not missed. */
static bool wait_for_input(struct browser *browser, bool is_idle)
{
	struct pollfd sources[] = {
		{ STDIN_FILENO, POLLIN, 0 },
		{ jobs_fd(browser->app.ui.jobs), POLLIN, 0 },
		{ browser->feed ? browser->feed->fd : -1, POLLIN, 0 },
		{ browser->feed ? browser->status.window_fd : -1, POLLIN, 0 },
	};
	bool is_busy = !is_idle || browser->app.index_permille >= 0;
	struct timespec tick = { 0, (is_busy ? PROGRESS_MS : PAUSE_MS) * MILLISECOND };
	int ready = -1;
	sigset_t all, old;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	if (!signals_stop_requested() && !terminal_has_resized())
		ready = ppoll(sources, G_N_ELEMENTS(sources),
			      is_busy || browser->feed || browser->is_unsaved ? &tick : NULL, &old);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (!ready)
		save_place(browser);
	return !(sources[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

static bool run(struct browser *browser, GError **error)
{
	struct app *app = &browser->app;

	fit_screen(browser);
	while (!app->is_done && !signals_stop_requested()) {
		if (browser->feed && !follow_feed(browser, error))
			return false;
		hand_over_clipboard(app);

		bool is_idle = settle(browser, FRAME_WAIT_MS);
		int caret = frame_draw(app, browser->screen);

		if (!check_store(browser, error))
			return false;
		terminal_show(browser->screen, caret);
		if (!take_keys(browser)) {
			if (!wait_for_input(browser, is_idle))
				break;
			take_keys(browser);
		}
		fit_screen(browser);
	}
	return true;
}

static void browser_init(struct browser *browser, const char *path, const struct feed *feed,
			 const struct browser_options *options)
{
	*browser = (struct browser){
		.options = options, .feed = feed, .path = path, .previews.asked_at = NONE
	};
#ifdef M_MMAP_THRESHOLD
	/*
	 * Fix the threshold. Otherwise glibc raises it, and then never returns large freed arrays.
	 */
	mallopt(M_MMAP_THRESHOLD, LARGE_ARRAY);
#endif
	app_init(&browser->app, options->name);
	browser->app.arguments = options->arguments;
	browser->app.sources = options->sources;
	browser->app.opens_on_overview = !options->from && !options->to && !options->tid &&
					 !options->pid && !options->comm && !options->has_views &&
					 !options->baseline;
	browser->app.baseline = options->baseline;
}

static void browser_clear(struct browser *browser)
{
	app_clear(&browser->app);
	previews_clear(&browser->previews);
	canvas_free(&browser->screen);
}

bool browse(const char *path, const struct feed *feed, const struct browser_options *options,
	    GError **error)
{
	struct browser browser;

	browser_init(&browser, path, feed, options);
	browser.resumes = browser.app.opens_on_overview && options->may_resume;
	browser.app.is_following = options->is_followed;
	browser.app.opens_on_overview &= !options->is_followed;

	bool good = (feed || attach(&browser, path, NULL, error)) && terminal_open(error) &&
		    run(&browser, error);

	save_place(&browser);

	terminal_close();
	browser_clear(&browser);
	return good;
}

char *browse_as_text(const char *path, const struct browser_options *options, const char *keys,
		     int width, int height, GError **error)
{
	g_autoptr(GArray) presses = g_array_new(FALSE, FALSE, sizeof(keycode));
	struct browser browser;
	char *text = NULL;

	browser_init(&browser, path, NULL, options);
	browser.screen = canvas_new(width, height);
	keys_parse(keys, presses);
	if (attach(&browser, path, NULL, error)) {
		for (guint i = 0; settle(&browser, -1) && !browser.app.is_done; i++) {
			frame_draw(&browser.app, browser.screen);
			if (i == presses->len)
				break;
			keys_handle(&browser.app, g_array_index(presses, keycode, i));
		}
		text = check_store(&browser, error)
			       ? canvas_to_text(browser.screen, g_get_charset(NULL))
			       : NULL;
	}
	browser_clear(&browser);
	return text;
}
