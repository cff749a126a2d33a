#include "ui/app/frame.h"

#include "report/detail.h"
#include "report/provisional.h"
#include "ui/app/bookmarks.h"
#include "ui/app/navigation.h"
#include "ui/app/panes.h"
#include "ui/app/why_panes.h"
#include "ui/table/saver.h"
#include "ui/views/overview.h"
#include "ui/widgets/axis.h"
#include "ui/widgets/strip.h"

#define ROWS_ABOVE 2
#define ROWS_BELOW 3
#define FIRST_TAB_COLUMN 6

/* From this height on, the timeline has room beside the path and its summary. */
#define TALL 30

#define PROVISIONAL "provisional"

/* The width of the progress bar, and of the narrowest screen that has one. */
#define BAR 8
#define BAR_FROM 100

static const struct {
	char key;
	const char *name;
	int min_width; /* on a narrower screen, it is listed only while it is shown */
} tabs[] = {
	{ '1', "Overview" },   { '2', "Timeline" },  { '3', "Path" },
	{ '4', "Syscalls" },   { '5', "Top" },       { '6', "Events" },
	{ '7', "Files", 120 }, { '8', "Disk", 120 }, { '9', "Scheduler", 120 },
	{ '0', "More" },
};

static char *title_of(struct view *view)
{
	GString *title = g_string_new(NULL);

	if (view->ops->title)
		view->ops->title(view, title);
	return g_string_free(title, title->len == 0);
}

static void add_pane(struct app *app, struct view *view, int y, int height)
{
	g_autofree char *title = title_of(view);

	app->panes[app->pane_count++] = (struct pane){ view, y, height, title != NULL };
}

/*
 * The timeline's height above another pane. Each gives the rows that it cannot fill to the other.
 */
static int timeline_height(const struct app *app, int rows)
{
	int usual = app->tab == TAB_PATH ? rows / 3 : rows * 2 / 5;
	int own = app->timeline->ops->wanted_height(app->timeline);
	int other = app->table->ops->wanted_height && app->tab != TAB_PATH
			    ? app->table->ops->wanted_height(app->table)
			    : 0;
	int most = other ? MAX(rows - other - 1, usual) : usual;

	return own ? MIN(own, most) : most;
}

/* Whether one view takes the place of the axis and the detail lines too. */
static bool is_covered(const struct app *app)
{
	return app->overlays->len || app->table == app->overview;
}

static void lay_out(struct app *app, int height)
{
	int y = ROWS_ABOVE, end = height - ROWS_BELOW, rows = end - y;

	app->pane_count = 0;
	if (is_covered(app)) {
		add_pane(app, panes_target(app), 1, height - 2);
		return;
	}
	if (!app->table || app->is_maximised) {
		add_pane(app, app->focus, y, rows);
		return;
	}
	if (app->tab != TAB_PATH || rows >= TALL) {
		add_pane(app, app->timeline, y, timeline_height(app, rows));
		y += app->panes[0].height;
	} else if (app->focus == app->timeline) {
		app->focus = app->table;
	}
	if (app->tab == TAB_PATH) {
		int lanes = MIN(MAX(app->path_lanes->ops->wanted_height(app->path_lanes), 4) + 1,
				(end - y) / 2);

		add_pane(app, app->path_lanes, y, lanes);
		y += lanes;
	}
	add_pane(app, app->table, y, end - y);
}

static bool has_room(int width, int height)
{
	return width >= MIN_WIDTH && height >= MIN_HEIGHT;
}

static void refresh_panes(struct app *app, int width, int height)
{
	lay_out(app, height);
	/*
	 * Refresh from the bottom up, since a table may move the cursor and thread that the lanes
	 * show.
	 */
	for (int i = app->pane_count; i--;) {
		const struct pane *pane = &app->panes[i];

		pane->view->width = width;
		pane->view->height = MAX(pane->height - pane->has_title, 1);
		pane->view->has_focus = pane->view == panes_target(app);
		pane->view->ops->refresh(pane->view);
	}
}

void frame_refresh(struct app *app, int width, int height)
{
	struct ui_state *ui = &app->ui;

	app->width = width;
	app->height = height;
	if (!ui->store)
		return;
	width = MAX(width, MIN_WIDTH);
	ui->label_width = CLAMP(width * 3 / 20 + 12, 16, 40) - (width < 70 ? 4 : 0);
	ui->columns = width - ui->label_width - 1;
	ui_show(ui, ui->place.view);
	why_panes_refresh(app);
	navigation_refresh(app);
	save_refresh(ui, &app->report_job);
	bookmarks_refresh(app);
	axis_refresh(ui, app->minimap);
	refresh_panes(app, width, MAX(height, MIN_HEIGHT));
	lay_out(app, MAX(height, MIN_HEIGHT));
	for (int i = 0; i < app->pane_count; i++)
		if (app->panes[i].view->height !=
		    MAX(app->panes[i].height - app->panes[i].has_title, 1))
			refresh_panes(app, width, MAX(height, MIN_HEIGHT));
}

static void draw_progress(struct canvas line, const char *what, int permille)
{
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, " %s %2d%% ", what, MIN(permille / 10, 99));
	for (int i = 0; i < BAR && line.width >= BAR_FROM; i++)
		g_string_append(text, i < permille * BAR / 1000 ? "█" : "░");
	canvas_right(line, 0, text->str, INK_READY | LOOK_BOLD);
}

static bool has_damage(const struct catalog *catalog, enum gap_kind kind)
{
	const struct gap_row *gap;

	for (int64_t id = 0; (gap = catalog_row(catalog, ROWS_GAPS, id)); id++)
		if (gap->kind == kind)
			return true;
	return false;
}

static void draw_status(const struct app *app, struct canvas line, int x)
{
	const struct catalog *catalog = app->ui.store ? ui_catalog(&app->ui) : NULL;
	int working = jobs_slow_permille(app->ui.jobs);
	struct canvas rest = canvas_part(line, x, 0, line.width - x - 1, 1);
	bool is_window = catalog && is_provisional(catalog);

	if (app->index_permille >= 0 || working >= 0 || !catalog) {
		draw_progress(line,
			      is_window && app->index_permille >= 0     ? PROVISIONAL " · indexing"
			      : working >= 0 && app->index_permille < 0 ? "reading"
									: "indexing",
			      app->index_permille >= 0 ? app->index_permille : MAX(working, 0));
		return;
	}
	if (is_window)
		rest.width = canvas_right(rest, 0, PROVISIONAL, INK_READY | LOOK_BOLD) - 2;
	if (app->is_following)
		rest.width = canvas_right(rest, 0, rest.width < 9 ? "live" : "following",
					  INK_READY | LOOK_BOLD) -
			     2;
	if (has_damage(catalog, GAP_DAMAGED) || has_damage(catalog, GAP_LOST))
		rest.width =
			canvas_right(rest, 0,
				     has_damage(catalog, GAP_DAMAGED) ? "╳ damaged" : "╳ lossy",
				     INK_WARNING | LOOK_BOLD) -
			2;
	if (canvas_measure(app->name) < rest.width)
		canvas_right(rest, 0, app->name, INK_DIM);
}

/*
 * The columns that the first line needs for "indexing", "provisional", "live", "damaged" or
 * "lossy".
 */
static int status_width(const struct app *app)
{
	const struct catalog *catalog = app->ui.store ? ui_catalog(&app->ui) : NULL;

	if (app->index_permille >= 0)
		return canvas_measure(catalog && is_provisional(catalog) ? " " PROVISIONAL
									   " · indexing 99% "
									 : " indexing 99% ") +
		       (app->width >= BAR_FROM ? BAR : 0);
	if (!catalog)
		return 0;
	return (is_provisional(catalog) ? (int)sizeof PROVISIONAL + 1 : 0) +
	       (app->is_following ? (int)sizeof "live" + 1 : 0) +
	       (has_damage(catalog, GAP_DAMAGED) ? canvas_measure("╳ damaged") + 1
		: has_damage(catalog, GAP_LOST)  ? canvas_measure("╳ lossy") + 1
						 : 0);
}

/* Returns the column after it. The current tab always has its name. */
static int draw_tab(const struct app *app, size_t index, bool has_name, struct canvas line, int x)
{
	int findings = tabs[index].key == TAB_OVERVIEW && app->tab != TAB_OVERVIEW
			       ? overview_view_count(app->overview)
			       : -1;
	g_autofree char *name = findings > 0 ? g_strdup_printf("%s(%d)", tabs[index].name, findings)
					     : g_strdup(tabs[index].name);

	if (tabs[index].key == app->tab)
		return canvas_printf(line, x, 0, INK_ACCENT | LOOK_REVERSE, "[%c %s]", app->tab,
				     name);
	if (app->width < tabs[index].min_width)
		return x;
	x = canvas_printf(line, x + 1, 0, INK_ACCENT | LOOK_BOLD, "%c", tabs[index].key);
	return canvas_printf(line, x, 0, INK_PLAIN, "%s%s ", has_name ? " " : "",
			     has_name ? name : "");
}

/* Only the first `named` tabs show their names, and More, since it leads to all the others. */
static bool is_named(size_t index, size_t named)
{
	return index < named || (named && tabs[index].key == TAB_MORE);
}

static size_t names_that_fit(const struct app *app)
{
	const struct canvas nowhere = { .width = INT_MAX / 2 };
	size_t named = G_N_ELEMENTS(tabs);

	for (int room = app->width - status_width(app); named; named--) {
		int x = FIRST_TAB_COLUMN;

		for (size_t i = 0; i < G_N_ELEMENTS(tabs); i++)
			x = draw_tab(app, i, is_named(i, named), nowhere, x);
		if (x <= room)
			break;
	}
	return named;
}

static void draw_tabs(const struct app *app, struct canvas line)
{
	int x = FIRST_TAB_COLUMN;

	canvas_text(line, 1, 0, "ttop", LOOK_BOLD);
	for (size_t i = 0, named = names_that_fit(app); i < G_N_ELEMENTS(tabs); i++)
		x = draw_tab(app, i, is_named(i, named), line, x);
	draw_status(app, line, x);
}

char frame_tab_at(const struct app *app, int column)
{
	const struct canvas nowhere = { .width = app->width };
	int x = FIRST_TAB_COLUMN;

	for (size_t i = 0, named = names_that_fit(app); i < G_N_ELEMENTS(tabs) && column >= x;
	     i++) {
		x = draw_tab(app, i, is_named(i, named), nowhere, x);
		if (column < x)
			return tabs[i].key;
	}
	return 0;
}

static void draw_siblings(struct view *view, struct canvas line, int after)
{
	g_autoptr(GString) names = g_string_new(NULL);

	if (view->ops->siblings)
		view->ops->siblings(view, names);

	int width = canvas_measure(names->str) + 4, x = MAX(line.width - width - 1, after + 1);

	if (!names->len || line.width - x < MIN(width, 14))
		return;
	x = canvas_text(line, x, 0, " T", INK_ACCENT | LOOK_BOLD);
	canvas_printf(line, x, 0, INK_DIM, " %s ", names->str);
}

static void draw_pane(const struct pane *pane, struct canvas screen)
{
	g_autofree char *title = pane->has_title ? title_of(pane->view) : NULL;
	struct canvas line = canvas_line(screen, pane->y);

	if (title) {
		canvas_fill(line, u'─', pane->view->has_focus ? INK_ACCENT : INK_SLEEP);
		draw_siblings(
			pane->view, line,
			canvas_printf(line, 2, 0,
				      pane->view->has_focus ? INK_ACCENT | LOOK_BOLD : INK_DIM,
				      " %s ", title));
	}
	pane->view->ops->draw(pane->view,
			      canvas_part(screen, 0, pane->y + pane->has_title, screen.width,
					  pane->height - pane->has_title));
}

static void draw_details(const struct app *app, struct canvas lines)
{
	const struct ui_state *ui = &app->ui;
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), ui->place.thread);
	struct range view = ui->place.view, selection = ui->place.selection;
	g_autoptr(GString) what = g_string_new(NULL);
	g_autoptr(GString) why = g_string_new(NULL);
	g_autoptr(GString) cause = g_string_new(NULL);

	if (is_provisional(ui_catalog(ui)) &&
	    !range_holds(provisional_range(ui_catalog(ui)), ui->place.cursor))
		g_string_append(what, "not indexed yet");
	else
		app->focus->ops->describe(app->focus, what, why);
	if (!what->len && thread && ui_catalog(ui)->trace.recorded & RECORDED_SWITCHES)
		describe_thread_at(ui->store, thread, ui->place.cursor, what, cause);
	if (app->has_previews && !is_provisional(ui_catalog(ui)) &&
	    ui->place.cursor > ui_catalog(ui)->trace.until &&
	    view.from < ui_catalog(ui)->trace.until)
		g_string_assign(why, "Zoom in with w to read this stretch now.");
	int64_t step = MIN((view.to - view.from) / ui->columns, MICROSECOND) < MICROSECOND
			       ? 1
			       : MICROSECOND;
	int x = canvas_text(lines, 1, 0, ui_time(ui, ui->place.cursor, step, true).text,
			    INK_ACCENT | LOOK_BOLD);

	if (!range_is_empty(selection) || ui->anchor != NONE)
		x = canvas_printf(lines, x + 1, 0, INK_ACCENT, "[%s]",
				  format_duration(selection.to - selection.from).text);
	canvas_text(lines, x + 2, 0, what->str, INK_PLAIN);
	canvas_text(lines, 1, 1, why->len ? why->str : cause->str, INK_PLAIN);
}

static int draw_last_line(const struct app *app, struct canvas screen)
{
	struct canvas line = canvas_line(screen, screen.height - 1);
	struct view *target = panes_target(app);

	if (app->prompt && app->prompt->choices) {
		canvas_clear(canvas_line(screen, screen.height - 2));
		canvas_text(screen, 1, screen.height - 2, app->prompt->choices, INK_DIM);
	}
	if (app->prompt)
		return prompt_draw(app->prompt, line);
	if (app->ui.message)
		canvas_text(line, 1, 0, app->ui.message, INK_READY | LOOK_BOLD);
	else if (app->ui.anchor != NONE)
		draw_hint_line(line, NULL, "Left/Right extend the selection  v finish  Esc cancel");
	else
		target->ops->draw_hints(target, line);
	return -1;
}

int frame_draw(struct app *app, struct canvas screen)
{
	canvas_clear(screen);
	if (!has_room(screen.width, screen.height)) {
		canvas_text(screen, 0, 0, "Too small.", INK_PLAIN);
		canvas_printf(screen, 0, 1, INK_PLAIN, "ttop needs %dx%d.", MIN_WIDTH, MIN_HEIGHT);
		return -1;
	}
	draw_tabs(app, canvas_line(screen, 0));
	if (!app->ui.store) {
		canvas_printf(screen, 1, 2, INK_DIM, "Opening %s…", app->name);
		return -1;
	}
	for (int i = 0; i < app->pane_count; i++)
		draw_pane(&app->panes[i], screen);
	if (!is_covered(app)) {
		axis_draw(&app->ui, app->minimap, canvas_line(screen, 1));
		draw_details(app,
			     canvas_part(screen, 0, screen.height - ROWS_BELOW, screen.width, 2));
	}

	return draw_last_line(app, screen);
}
