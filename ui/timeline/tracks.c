#include "ui/timeline/tracks.h"

#include "analysis/tracks.h"
#include "base/text.h"
#include "ui/widgets/bars.h"
#include "ui/widgets/strip.h"

#define NO_LABEL G_MAXUINT

struct tracks_job {
	struct job job;
	const char *name;
	unsigned generation;
	struct tracks *tracks;
};

struct tracks_view {
	struct view view;
	const char *name;
	struct tracks_job *job;
	int current, top;
};

static void run(struct job *job, struct store *store)
{
	struct tracks_job *own = (struct tracks_job *)job;

	own->tracks = tracks_load(store, own->name, &job->progress, &job->error);
}

static void clear(struct job *job)
{
	tracks_free(((struct tracks_job *)job)->tracks);
}

static int lane_count(const struct tracks_view *own)
{
	return job_is_done(own->job) && own->job->tracks ? (int)own->job->tracks->lanes->len : 0;
}

static const struct track *lane_at(const struct tracks_view *own, int index)
{
	return index < lane_count(own) ? own->job->tracks->lanes->pdata[index] : NULL;
}

static const char *label_text(const struct tracks_view *own, guint label)
{
	return own->job->tracks->labels->pdata[label];
}

/* The lanes leave at least a third of the pane to the labels' times. */
static int lane_rows(const struct tracks_view *own)
{
	return MAX(MIN(lane_count(own), own->view.height * 2 / 3), 1);
}

static void refresh(struct view *view)
{
	struct tracks_view *own = (struct tracks_view *)view;

	if (!own->job || (job_is_done(own->job) && own->job->generation != view->ui->generation)) {
		job_drop(own->job);
		own->job = g_new0(struct tracks_job, 1);
		*own->job = (struct tracks_job){ { run, clear }, own->name, view->ui->generation };
		ui_submit(view->ui, QUEUE_SLOW, &own->job->job);
	}
	own->current = CLAMP(own->current, 0, MAX(lane_count(own) - 1, 0));
	keep_in_view(&own->top, own->current, lane_rows(own), lane_count(own));
}

/* The piece that has most of a column, and in *covered the time of them all. */
static const struct piece *leading_piece(const struct track *track, int64_t from, int64_t to,
					 int64_t *covered)
{
	const struct piece *best = NULL;
	int64_t most = *covered = 0;

	for (guint i = track_find(track, from);
	     i < track->pieces->len && g_array_index(track->pieces, struct piece, i).ts < to; i++) {
		const struct piece *piece = &g_array_index(track->pieces, struct piece, i);
		int64_t time = MIN(piece->end, to) - MAX(piece->ts, from);

		*covered += time;
		best = time > most ? piece : best;
		most = MAX(most, time);
	}
	return best;
}

static void draw_lane(const struct tracks_view *own, const struct track *track, struct canvas area)
{
	struct grid grid = ui_grid(own->view.ui);
	guint run_label = NO_LABEL;

	for (int x = 0, run_start = 0; x <= grid.columns; x++) {
		int64_t covered = 0, length = grid_time(grid, x + 1) - grid_time(grid, x);
		const struct piece *piece =
			x < grid.columns ? leading_piece(track, grid_time(grid, x),
							 grid_time(grid, x + 1), &covered)
					 : NULL;
		guint label = piece && covered * 2 >= length ? piece->label : NO_LABEL;

		if (piece && label == NO_LABEL)
			canvas_put(area, x, 0, bar_glyph((double)covered / (double)length),
				   bars_ink(label_text(own, piece->label)));
		if (label == run_label)
			continue;
		if (run_label != NO_LABEL)
			bars_paint(area, run_start, x, label_text(own, run_label),
				   bars_ink(label_text(own, run_label)));
		run_label = label;
		run_start = x;
	}
}

static struct range summed_range(const struct ui_state *ui)
{
	return range_is_empty(ui_selection(ui)) ? ui_extent(ui) : ui_selection(ui);
}

static void draw_times(const struct tracks_view *own, struct canvas canvas)
{
	struct range range = summed_range(own->view.ui);
	guint count = own->job->tracks->labels->len;
	g_autofree int64_t *all = g_new0(int64_t, count), *here = g_new0(int64_t, count);
	int64_t total = 0;

	for (int i = 0; i < lane_count(own); i++)
		track_add_times(lane_at(own, i), range.from, range.to, all);
	track_add_times(lane_at(own, own->current), range.from, range.to, here);
	for (guint i = 0; i < count; i++)
		total += all[i];
	canvas_text(canvas, 2, 0, "all lanes  of all   this lane   label", LOOK_BOLD);
	for (int y = 1; y < canvas.height; y++) {
		guint most = 0;

		for (guint i = 0; i < count; i++)
			most = all[i] > all[most] ? i : most;
		if (!all[most])
			break;
		canvas_right(canvas_part(canvas, 0, y, 11, 1), 0, format_duration(all[most]).text,
			     INK_PLAIN);
		canvas_printf(canvas, 13, y, INK_PLAIN, "%5.1f%%",
			      100 * (double)all[most] / (double)total);
		canvas_right(canvas_part(canvas, 0, y, 31, 1), 0,
			     here[most] ? format_duration(here[most]).text : "", INK_PLAIN);
		canvas_text(canvas, 34, y, label_text(own, most), bars_ink(label_text(own, most)));
		all[most] = 0;
	}
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct tracks_view *own = (const struct tracks_view *)view;
	int rows = lane_rows(own);

	if (!lane_count(own)) {
		draw_notice(canvas, !job_is_done(own->job) ? "Reading… Esc cancels."
				    : own->job->job.error  ? own->job->job.error->message
							  : "This view has no rows in this trace.");
		return;
	}
	for (int y = 0; y < rows; y++) {
		struct canvas line = canvas_line(canvas, y);
		bool is_current = own->top + y == own->current;

		strip_heading(view->ui, line, lane_at(own, own->top + y)->name, "", INK_PLAIN,
			      is_current, view->has_focus);
		draw_lane(own, lane_at(own, own->top + y), strip_area(view->ui, line));
		strip_overlay(view->ui, strip_area(view->ui, line), is_current);
	}
	if (lane_at(own, own->top + rows))
		canvas_put(canvas, canvas.width - 1, rows - 1, u'▼', INK_DIM);
	draw_times(own, canvas_part(canvas, 0, rows, canvas.width, canvas.height - rows));
}

/* The first piece of the current lane that ends after `ts`, or NULL. */
static const struct piece *piece_after(const struct tracks_view *own, int64_t ts)
{
	const struct track *track = lane_at(own, own->current);
	guint index = track ? track_find(track, ts) : 0;

	return track && index < track->pieces->len
		       ? &g_array_index(track->pieces, struct piece, index)
		       : NULL;
}

static void step_piece(const struct tracks_view *own, bool forward)
{
	struct ui_state *ui = own->view.ui;
	const struct track *track = lane_at(own, own->current);

	if (!track)
		return;

	const struct piece *here = piece_after(own, ui->place.cursor - !forward);
	guint index = track_find(track, ui->place.cursor - 1);
	const struct piece *earlier =
		index ? &g_array_index(track->pieces, struct piece, index - 1) : NULL;

	if (forward && here)
		ui_set_cursor(ui, here->ts > ui->place.cursor ? here->ts : here->end);
	else if (!forward && here && here->ts < ui->place.cursor)
		ui_set_cursor(ui, here->ts);
	else if (!forward && earlier)
		ui_set_cursor(ui, earlier->ts);
}

static int rows_to(const struct view *view, int y)
{
	const struct tracks_view *own = (const struct tracks_view *)view;

	return y < lane_rows(own) ? own->top + y - own->current : 0;
}

static bool act(struct view *view, enum action action)
{
	struct tracks_view *own = (struct tracks_view *)view;
	struct ui_state *ui = view->ui;
	int step = action_step(action, lane_rows(own));

	if (!lane_count(own))
		return false;
	own->current = CLAMP(own->current + step, 0, lane_count(own) - 1);

	const struct piece *piece = piece_after(own, ui->place.cursor);
	const struct piece *any = piece ? piece : piece_after(own, 0);

	if (step && any && catalog_thread(ui_catalog(ui), any->thread))
		ui->place.thread = any->thread;
	if (action == ACT_NEXT_CHANGE || action == ACT_PREVIOUS_CHANGE)
		step_piece(own, action == ACT_NEXT_CHANGE);
	else if (action == ACT_SELECT_INTERVAL && piece && piece->ts <= ui->place.cursor)
		ui->place.selection = (struct range){ piece->ts, piece->end };
	else
		return step != 0;
	return true;
}

static void title(struct view *view, GString *out)
{
	const struct tracks_view *own = (const struct tracks_view *)view;

	g_string_append_printf(
		out, "%s%s · time by label", own->name,
		lane_count(own) && own->job->tracks->is_cut ? " (its first rows only)" : "");
	ui_describe_scope(view->ui, ui_selection(view->ui), false, out);
}

static void describe(struct view *view, GString *what, GString *why G_GNUC_UNUSED)
{
	const struct tracks_view *own = (const struct tracks_view *)view;
	const struct piece *piece = piece_after(own, view->ui->place.cursor);

	if (piece && piece->ts <= view->ui->place.cursor)
		g_string_append_printf(what, "%s: %s for %s", lane_at(own, own->current)->name,
				       label_text(own, piece->label),
				       format_duration(piece->end - piece->ts).text);
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, NULL,
		       "w/s zoom  ,/. change  v/V select  / find  Tab pane  O maximise  ? help");
}

static const char *text_at(const struct view *view, int index)
{
	return lane_at((const struct tracks_view *)view, index)->name;
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	struct tracks_view *own = (struct tracks_view *)view;

	view_search(view, (struct listing){ text_at, lane_count(own), &own->current }, text,
		    direction, is_new);
}

static void change_store(struct view *view, const struct thread_map *map G_GNUC_UNUSED)
{
	job_drop(g_steal_pointer(&((struct tracks_view *)view)->job));
}

static void tracks_view_free(struct view *view)
{
	job_drop(((struct tracks_view *)view)->job);
	g_free(view);
}

struct view *tracks_view_new(struct ui_state *ui, const char *name)
{
	static const struct view_ops ops = { refresh,
					     draw,
					     act,
					     tracks_view_free,
					     title,
					     describe,
					     draw_hints,
					     search,
					     .rows_to = rows_to,
					     .has_lanes = true,
					     .change_store = change_store };
	struct tracks_view *own = g_new0(struct tracks_view, 1);

	*own = (struct tracks_view){ { &ops, ui }, g_intern_string(name) };
	return &own->view;
}
