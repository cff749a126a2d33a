#include "ui/app/navigation.h"

#include "report/detail.h"
#include "tables/list.h"

struct woken_job {
	struct job job;
	struct link from, found;
};

static void go(struct ui_state *ui, struct link link)
{
	ui_remember(ui);
	ui->place.thread = link.thread;
	ui_set_cursor(ui, link.ts);
}

static void find_woken(struct job *job, struct store *store)
{
	struct woken_job *own = (struct woken_job *)job;
	struct scan scan = scan_all();

	scan.ts_from = own->from.ts;
	scan.ordered = true;
	scan.progress = &job->progress;
	scan.matches[scan.match_count++] =
		(struct match){ table_column(&table_wakeups, "waker_thread", NULL),
				own->from.thread };
	struct cursor *cursor = cursor_open(store, &table_wakeups, &scan, NULL);
	const int64_t *row = cursor_next(cursor);

	if (row)
		own->found = (struct link){ row[SLOT_THREAD], row[SLOT_TS] };
	cursor_close(cursor, &job->error);
}

static void go_to_woken(struct app *app)
{
	job_drop(app->woken_job);
	app->woken_job = g_new0(struct woken_job, 1);
	*app->woken_job = (struct woken_job){ { find_woken },
					      { app->ui.place.thread, app->ui.place.cursor } };
	ui_submit(&app->ui, QUEUE_SLOW, &app->woken_job->job);
}

void navigation_refresh(struct app *app)
{
	const struct woken_job *job = app->woken_job;
	struct ui_state *ui = &app->ui;

	if (!job_is_done(job))
		return;
	/* If the user has moved on meanwhile, the answer is no longer wanted. */
	if (!job->job.error && job->from.thread == ui->place.thread &&
	    job->from.ts == ui->place.cursor) {
		if (catalog_thread(ui_catalog(ui), job->found.thread))
			go(ui, job->found);
		else
			ui_say(ui, "This thread wakes no other from here on.");
	}
	job_drop(g_steal_pointer(&app->woken_job));
}

static void follow(struct ui_state *ui, struct link link, const char *otherwise)
{
	if (catalog_thread(ui_catalog(ui), link.thread))
		go(ui, link);
	else
		ui_say(ui, "%s", otherwise);
}

static int64_t current_lane(const struct app *app)
{
	int64_t lane = app->focus->ops->lane ? app->focus->ops->lane(app->focus) : NONE;

	return lane == NONE ? lane_id(LANE_THREAD, app->ui.place.thread) : lane;
}

static void step_change(struct app *app, bool forward)
{
	struct ui_state *ui = &app->ui;
	int64_t lane = current_lane(app), ts = ui->place.cursor - !forward;
	const struct thread_entry *thread =
		lane % LANE_KINDS == LANE_THREAD ? catalog_thread(ui_catalog(ui), lane / LANE_KINDS)
						 : NULL;
	struct interval stretch;

	if (stretch_at(ui->store, lane, ts, &stretch))
		ui_set_cursor(ui, forward ? stretch.end : stretch.ts);
	else if (thread && (forward ? ts < thread->ts : ts >= thread->end))
		ui_set_cursor(ui, forward ? thread->ts : thread->end - 1);
	else
		ui_say(ui, "There is no %s change in this lane.", forward ? "later" : "earlier");
}

static void select_interval(struct app *app)
{
	struct ui_state *ui = &app->ui;
	struct interval stretch;

	if (!stretch_at(ui->store, current_lane(app), ui->place.cursor, &stretch)) {
		ui_say(ui, "There is nothing under the cursor.");
		return;
	}
	ui_remember(ui);
	ui->anchor = NONE;
	ui->place.selection = (struct range){ stretch.ts, stretch.end };
}

static void toggle_selection(struct ui_state *ui)
{
	if (ui->anchor != NONE) {
		ui->anchor = NONE;
		return;
	}
	ui_remember(ui);
	ui->anchor = ui->place.cursor;
	ui->place.selection = (struct range){ 0, 0 };
}

static int compare_ranges(const void *a, const void *b)
{
	return compare_ints(((const struct range *)a)->from, ((const struct range *)b)->from);
}

/* The snapshots of a trace: the ranges between its unrecorded gaps. */
static GArray *find_snapshots(const struct ui_state *ui)
{
	g_autoptr(GArray) holes = g_array_new(FALSE, FALSE, sizeof(struct range));
	GArray *snapshots = g_array_new(FALSE, FALSE, sizeof(struct range));
	struct range covered = ui_covered(ui);
	const struct gap_row *gap;

	for (int64_t id = 0; (gap = catalog_row(ui_catalog(ui), ROWS_GAPS, id)); id++)
		if (gap->kind == GAP_UNRECORDED && gap->ts > 0 &&
		    gap->ts + gap->dur < ui_catalog(ui)->trace.until)
			g_array_append_vals(holes, &(struct range){ gap->ts, gap->ts + gap->dur },
					    1);
	g_array_append_vals(holes, &(struct range){ covered.to, covered.to }, 1);
	g_array_sort(holes, compare_ranges);
	for (guint i = 0; i < holes->len; i++) {
		struct range hole = g_array_index(holes, struct range, i);

		if (MIN(hole.from, covered.to) > covered.from)
			g_array_append_vals(
				snapshots,
				&(struct range){ covered.from, MIN(hole.from, covered.to) }, 1);
		covered.from = MAX(covered.from, hole.to);
	}
	return snapshots;
}

/* From the first span to the end of the last. Empty if there are none. */
static struct range range_of_spans(const struct catalog *catalog)
{
	const GPtrArray *chunks = catalog->chunks[SERIES_SPANS];
	struct range range = { FOREVER, 0 };

	for (guint i = 0; i < chunks->len; i++) {
		range.from = MIN(range.from, ((const struct chunk *)chunks->pdata[i])->first_ts);
		range.to = MAX(range.to, ((const struct chunk *)chunks->pdata[i])->end + 1);
	}
	return range;
}

struct range navigation_first_view(const struct ui_state *ui)
{
	g_autoptr(GArray) snapshots = find_snapshots(ui);
	struct range covered = ui_covered(ui);
	struct range spans = range_of_spans(ui_catalog(ui));
	int64_t recorded = 0;

	if (!(ui_catalog(ui)->trace.recorded & RECORDED_SWITCHES) &&
	    ui_catalog(ui)->trace.complete && !range_is_empty(spans))
		return spans;

	for (guint i = 0; i < snapshots->len; i++)
		recorded += g_array_index(snapshots, struct range, i).to -
			    g_array_index(snapshots, struct range, i).from;
	/*
	 * Open on the last snapshot if they lie far apart, since all together would be too thin to
	 * see.
	 */
	return recorded && recorded < (covered.to - covered.from) / 2
		       ? g_array_index(snapshots, struct range, snapshots->len - 1)
		       : covered;
}

static void step_snapshot(struct ui_state *ui, bool forward)
{
	g_autoptr(GArray) snapshots = find_snapshots(ui);

	for (guint i = 0; i < snapshots->len; i++) {
		guint index = forward ? i : snapshots->len - 1 - i;
		struct range snapshot = g_array_index(snapshots, struct range, index);

		if (forward ? snapshot.from <= ui->place.cursor : snapshot.to > ui->place.cursor)
			continue;
		ui_remember(ui);
		ui_show(ui, snapshot);
		ui_set_cursor(ui, (snapshot.from + snapshot.to) / 2);
		ui_say(ui, "Snapshot %u of %u.", index + 1, snapshots->len);
		return;
	}
	ui_say(ui, "There is no %s snapshot.", forward ? "later" : "earlier");
}

static void fit(struct ui_state *ui)
{
	ui_remember(ui);
	ui->anchor = NONE;
	if (range_is_empty(ui->place.selection))
		ui_show(ui, ui_extent(ui));
	else
		ui_show(ui, ui->place.selection);
}

static bool move_in_time(struct ui_state *ui, enum action action)
{
	if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT)
		ui_zoom(ui, action == ACT_ZOOM_IN);
	else if (action == ACT_PAN_LEFT || action == ACT_PAN_RIGHT)
		ui_pan(ui, action == ACT_PAN_LEFT ? -1 : 1);
	else if (action == ACT_LEFT || action == ACT_RIGHT)
		ui_step_cursor(ui, action == ACT_LEFT ? -1 : 1);
	else if (action == ACT_PREVIOUS_SNAPSHOT || action == ACT_NEXT_SNAPSHOT)
		step_snapshot(ui, action == ACT_NEXT_SNAPSHOT);
	else if (action == ACT_FIT)
		fit(ui);
	else if (action == ACT_SELECT)
		toggle_selection(ui);
	else if (action == ACT_CLOCK)
		ui->is_wall_clock = !ui->is_wall_clock;
	else
		return false;
	return true;
}

bool navigation_act(struct app *app, enum action action)
{
	struct ui_state *ui = &app->ui;
	const struct place *place = &ui->place;

	switch (action) {
	case ACT_PREVIOUS_CHANGE:
	case ACT_NEXT_CHANGE:
		step_change(app, action == ACT_NEXT_CHANGE);
		return true;
	case ACT_SELECT_INTERVAL:
		select_interval(app);
		return true;
	case ACT_WAKER:
		follow(ui, waker_at(ui->store, place->thread, place->cursor),
		       "No thread woke this one here.");
		return true;
	case ACT_HOLDER:
		follow(ui, holder_at(ui->store, place->thread, place->cursor),
		       "No thread keeps this one from a CPU here.");
		return true;
	case ACT_WOKEN:
		go_to_woken(app);
		return true;
	case ACT_UNDO:
		if (!ui_undo(ui))
			ui_say(ui, "There is nowhere to go back to.");
		return true;
	default:
		return move_in_time(ui, action);
	}
}
