#include "report/detail.h"
#include "tables/list.h"
#include "ui/app/app.h"

struct woken_job {
	struct job job;
	struct link from, found;
};

static void go(struct stage *stage, struct link link)
{
	stage_remember(stage);
	stage->place.thread = link.thread;
	stage_set_cursor(stage, link.ts);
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
	*app->woken_job =
		(struct woken_job){ { find_woken },
				    { app->stage.place.thread, app->stage.place.cursor } };
	stage_submit(&app->stage, PACE_SLOW, &app->woken_job->job);
}

void travel_refresh(struct app *app)
{
	const struct woken_job *job = app->woken_job;
	struct stage *stage = &app->stage;

	if (!job_is_done(job))
		return;
	/* If the user has moved on meanwhile, the answer is no longer wanted. */
	if (!job->job.error && job->from.thread == stage->place.thread &&
	    job->from.ts == stage->place.cursor) {
		if (catalog_thread(stage_catalog(stage), job->found.thread))
			go(stage, job->found);
		else
			stage_say(stage, "This thread wakes no other from here on.");
	}
	job_drop(g_steal_pointer(&app->woken_job));
}

static void follow(struct stage *stage, struct link link, const char *otherwise)
{
	if (catalog_thread(stage_catalog(stage), link.thread))
		go(stage, link);
	else
		stage_say(stage, "%s", otherwise);
}

static int64_t current_lane(const struct app *app)
{
	int64_t lane = app->focus->ops->lane ? app->focus->ops->lane(app->focus) : NONE;

	return lane == NONE ? lane_id(LANE_THREAD, app->stage.place.thread) : lane;
}

static void step_change(struct app *app, bool forward)
{
	struct stage *stage = &app->stage;
	int64_t lane = current_lane(app), ts = stage->place.cursor - !forward;
	const struct thread_entry *thread =
		lane % LANE_KINDS == LANE_THREAD
			? catalog_thread(stage_catalog(stage), lane / LANE_KINDS)
			: NULL;
	struct interval stretch;

	if (stretch_at(stage->store, lane, ts, &stretch))
		stage_set_cursor(stage, forward ? stretch.end : stretch.ts);
	else if (thread && (forward ? ts < thread->ts : ts >= thread->end))
		stage_set_cursor(stage, forward ? thread->ts : thread->end - 1);
	else
		stage_say(stage, "There is no %s change in this lane.",
			  forward ? "later" : "earlier");
}

static void select_interval(struct app *app)
{
	struct stage *stage = &app->stage;
	struct interval stretch;

	if (!stretch_at(stage->store, current_lane(app), stage->place.cursor, &stretch)) {
		stage_say(stage, "There is nothing under the cursor.");
		return;
	}
	stage_remember(stage);
	stage->anchor = NONE;
	stage->place.selection = (struct range){ stretch.ts, stretch.end };
}

static void toggle_selection(struct stage *stage)
{
	if (stage->anchor != NONE) {
		stage->anchor = NONE;
		return;
	}
	stage_remember(stage);
	stage->anchor = stage->place.cursor;
	stage->place.selection = (struct range){ 0, 0 };
}

static int compare_ranges(const void *a, const void *b)
{
	return compare_ints(((const struct range *)a)->from, ((const struct range *)b)->from);
}

/* The stretches in which no CPU that records at all is unrecorded. */
static GArray *find_snapshots(const struct stage *stage)
{
	g_autoptr(GArray) holes = g_array_new(FALSE, FALSE, sizeof(struct range));
	GArray *snapshots = g_array_new(FALSE, FALSE, sizeof(struct range));
	struct range covered = stage_covered(stage);
	const struct gap_row *gap;

	for (int64_t id = 0; (gap = catalog_row(stage_catalog(stage), ROWS_GAPS, id)); id++)
		if (gap->kind == GAP_UNRECORDED && gap->ts > 0 &&
		    gap->ts + gap->dur < stage_catalog(stage)->trace.until)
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

struct range travel_first_view(const struct stage *stage)
{
	g_autoptr(GArray) snapshots = find_snapshots(stage);
	struct range covered = stage_covered(stage);
	int64_t recorded = 0;

	for (guint i = 0; i < snapshots->len; i++)
		recorded += g_array_index(snapshots, struct range, i).to -
			    g_array_index(snapshots, struct range, i).from;
	/* Snapshots that lie far apart would be slivers, and the last is the one that was asked
	 * for. */
	return recorded && recorded < (covered.to - covered.from) / 2
		       ? g_array_index(snapshots, struct range, snapshots->len - 1)
		       : covered;
}

static void step_snapshot(struct stage *stage, bool forward)
{
	g_autoptr(GArray) snapshots = find_snapshots(stage);

	for (guint i = 0; i < snapshots->len; i++) {
		guint index = forward ? i : snapshots->len - 1 - i;
		struct range snapshot = g_array_index(snapshots, struct range, index);

		if (forward ? snapshot.from <= stage->place.cursor
			    : snapshot.to > stage->place.cursor)
			continue;
		stage_remember(stage);
		stage_show(stage, snapshot);
		stage_set_cursor(stage, (snapshot.from + snapshot.to) / 2);
		stage_say(stage, "Snapshot %u of %u.", index + 1, snapshots->len);
		return;
	}
	stage_say(stage, "There is no %s snapshot.", forward ? "later" : "earlier");
}

static void fit(struct stage *stage)
{
	stage_remember(stage);
	stage->anchor = NONE;
	if (range_is_empty(stage->place.selection))
		stage_show(stage, stage_extent(stage));
	else
		stage_show(stage, stage->place.selection);
}

static bool move_in_time(struct stage *stage, enum action action)
{
	if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT)
		stage_zoom(stage, action == ACT_ZOOM_IN);
	else if (action == ACT_PAN_LEFT || action == ACT_PAN_RIGHT)
		stage_pan(stage, action == ACT_PAN_LEFT ? -1 : 1);
	else if (action == ACT_LEFT || action == ACT_RIGHT)
		stage_step_cursor(stage, action == ACT_LEFT ? -1 : 1);
	else if (action == ACT_PREVIOUS_SNAPSHOT || action == ACT_NEXT_SNAPSHOT)
		step_snapshot(stage, action == ACT_NEXT_SNAPSHOT);
	else if (action == ACT_FIT)
		fit(stage);
	else if (action == ACT_SELECT)
		toggle_selection(stage);
	else if (action == ACT_CLOCK)
		stage->is_wall_clock = !stage->is_wall_clock;
	else
		return false;
	return true;
}

bool travel_act(struct app *app, enum action action)
{
	struct stage *stage = &app->stage;
	const struct place *place = &stage->place;

	switch (action) {
	case ACT_PREVIOUS_CHANGE:
	case ACT_NEXT_CHANGE:
		step_change(app, action == ACT_NEXT_CHANGE);
		return true;
	case ACT_SELECT_INTERVAL:
		select_interval(app);
		return true;
	case ACT_WAKER:
		follow(stage, waker_at(stage->store, place->thread, place->cursor),
		       "No thread woke this one here.");
		return true;
	case ACT_HOLDER:
		follow(stage, holder_at(stage->store, place->thread, place->cursor),
		       "No thread keeps this one from a CPU here.");
		return true;
	case ACT_WOKEN:
		go_to_woken(app);
		return true;
	case ACT_UNDO:
		if (!stage_undo(stage))
			stage_say(stage, "There is nowhere to go back to.");
		return true;
	default:
		return move_in_time(stage, action);
	}
}
