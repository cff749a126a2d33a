#include "ui/timeline/path_lanes.h"

#include "analysis/path_cells.h"
#include "base/error.h"
#include "report/detail.h"
#include "report/doctor.h"
#include "ui/widgets/strip.h"

/* The path and the grid for which a set of lanes was computed. */
struct path_spec {
	int64_t thread;
	struct range range;
	struct grid grid;
	unsigned generation;
};

struct path_job {
	struct job job;
	struct path_spec subject;
	GPtrArray *lanes;
	struct thread_set *met;
};

struct path_view {
	struct view view;
	struct path_job *pending, *shown;
	struct path_spec asked;
	int current, top;
};

static const struct legend_entry looks[PATH_STATES + 1] = {
	[PATH_RUNNING] = { u'▇', INK_USER, "run" },
	[PATH_PREEMPTED] = { u'▒', INK_READY, "ready" },
	[PATH_INTERRUPTED] = { IRQ_GLYPH, INK_IRQ, "irq" },
	[PATH_TIMER] = { u'┄', INK_TIMER, "timer" },
	[PATH_DISK] = { u'═', INK_DISK, "disk" },
	[PATH_NETWORK] = { u'≈', INK_NETWORK, "net" },
	[PATH_BLOCKED] = { u'─', INK_SLEEP, "blocked" },
	[PATH_UNKNOWN] = { u'·', INK_SLEEP, NULL },
};

static void run(struct job *job, struct store *store)
{
	struct path_job *own = (struct path_job *)job;
	const struct path_spec *subject = &own->subject;

	own->met = thread_set_new(store->catalog);
	own->lanes = path_lanes(store, subject->thread, subject->range.from, subject->range.to,
				subject->grid, own->met, &job->progress);
}

static void clear(struct job *job)
{
	struct path_job *own = (struct path_job *)job;

	g_clear_pointer(&own->lanes, g_ptr_array_unref);
	thread_set_unref(own->met);
}

static bool is_same_path(const struct path_spec *a, const struct path_spec *b)
{
	return a->thread == b->thread && a->range.from == b->range.from &&
	       grids_equal(a->grid, b->grid);
}

static int lane_count(const struct path_view *own)
{
	return own->shown ? (int)own->shown->lanes->len : 0;
}

static const struct path_lane *lane_at(const struct path_view *own, int index)
{
	return index < lane_count(own) ? own->shown->lanes->pdata[index] : NULL;
}

static void refresh(struct view *view)
{
	struct path_view *own = (struct path_view *)view;
	struct ui_state *ui = view->ui;
	struct path_spec wanted = { ui->path_thread, ui_path_range(ui), ui_grid(ui),
				    ui->generation };

	if (job_is_done(own->pending) && !own->pending->job.error) {
		job_drop(own->shown);
		own->shown = g_steal_pointer(&own->pending);
	} else if (job_is_done(own->pending)) {
		job_drop(g_steal_pointer(&own->pending));
	}
	bool has_grown = wanted.generation != own->asked.generation;

	if (!is_same_path(&wanted, &own->asked) ||
	    (has_grown ? !own->pending : wanted.range.to != own->asked.range.to)) {
		job_drop(own->pending);
		own->asked = wanted;
		own->pending = g_new0(struct path_job, 1);
		*own->pending = (struct path_job){ { run, clear }, wanted };
		ui_submit(ui, QUEUE_SLOW, &own->pending->job);
	}
	own->current = CLAMP(own->current, 0, MAX(lane_count(own) - 1, 0));
	keep_in_view(&own->top, own->current, view->height, lane_count(own));
}

static void draw_cells(const struct path_lane *lane, struct grid grid, struct canvas area)
{
	int count = MIN(grid.columns, area.width), run_start = 0;

	for (int x = 0; x < count; x++) {
		const struct path_cell *cell = &lane->cells[x];
		enum path_state state = path_cell_leader(cell);
		int64_t length = grid_time(grid, x + 1) - grid_time(grid, x);
		bool is_whole = cell->time[state] == length;

		if (cell->time[state])
			canvas_put(area, x, 0,
				   state ? looks[state].glyph
					 : bar_glyph((double)path_cell_sum(cell) / (double)length),
				   looks[state].ink);
		if (!is_whole) {
			run_start = x + 1;
		} else if (x + 1 == count ||
			   lane->cells[x + 1].time[state] !=
				   grid_time(grid, x + 2) - grid_time(grid, x + 1)) {
			strip_label(area, run_start, x + 1, state ? path_state_names[state] : NULL,
				    looks[state].ink |
					    (state == PATH_INTERRUPTED ? LOOK_REVERSE : 0));
			run_start = x + 1;
		}
	}
}

static void lane_name(const struct path_view *own, int index, GString *out)
{
	const struct path_lane *lane = lane_at(own, index);

	if (!lane->thread)
		g_string_append(out, index ? "others" : "whole path");
	else
		g_string_append(out, store_string_or(own->view.ui->store, lane->name, "unnamed"));
	if (lane->threads > 1)
		g_string_append_printf(out, " ×%" PRId64, lane->threads);
}

static double percent_of(int64_t part, const struct path_lane *lane)
{
	return 100.0 * (double)part / (double)MAX(path_cell_sum(&lane->total), 1);
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct path_view *own = (const struct path_view *)view;
	g_autofree char *advice = doctor_explain(view->ui->store, RECORDED_SWITCHES);
	const struct path_lane *lane;

	if (advice) {
		draw_notice(canvas, advice);
		return;
	}
	for (int y = 0; y < canvas.height && (lane = lane_at(own, own->top + y)); y++) {
		struct canvas line = canvas_line(canvas, y);
		g_autoptr(GString) name = g_string_new(NULL);
		g_autofree char *share = g_strdup_printf(
			"%.0f%%", percent_of(path_cell_sum(&lane->total), lane_at(own, 0)));
		int index = own->top + y;

		lane_name(own, index, name);
		strip_heading(view->ui, line, name->str,
			      index ? share : format_duration(path_cell_sum(&lane->total)).text,
			      index ? INK_PLAIN : LOOK_BOLD,
			      index == own->current && view->has_focus, view->has_focus);
		draw_cells(lane, own->shown->subject.grid, strip_area(view->ui, line));
		strip_overlay(view->ui, strip_area(view->ui, line),
			      index == own->current && view->has_focus);
	}
	if (lane_at(own, own->top + canvas.height))
		canvas_put(canvas, canvas.width - 1, canvas.height - 1, u'▼', INK_DIM);
}

/* The thread that is on the path at the cursor, or 0. */
static int64_t thread_at_cursor(const struct ui_state *ui)
{
	struct range range = ui_path_range(ui);
	int64_t ts = ui->place.cursor;
	struct path *path =
		path_open(ui->store, ui->path_thread, MAX(ts, range.from), MIN(ts + 1, range.to));
	const struct path_row *row = path_next(path);
	int64_t thread = row ? row->head.thread : 0;

	path_free(path);
	return thread;
}

static void follow_path(struct ui_state *ui)
{
	int64_t thread = thread_at_cursor(ui);

	ui->place.thread = thread ? thread : ui->place.thread;
}

static int rows_to(const struct view *view, int y)
{
	const struct path_view *own = (const struct path_view *)view;

	return own->top + y - own->current;
}

static bool act(struct view *view, enum action action)
{
	struct path_view *own = (struct path_view *)view;
	struct ui_state *ui = view->ui;
	int step = action_step(action, view->height);

	if (step) {
		own->current = CLAMP(own->current + step, 0, MAX(lane_count(own) - 1, 0));
		if (lane_at(own, own->current) && lane_at(own, own->current)->thread)
			ui->place.thread = lane_at(own, own->current)->thread;
		return true;
	}
	if (action == ACT_LEFT || action == ACT_RIGHT) {
		ui_step_cursor(ui, action == ACT_LEFT ? -1 : 1);
		follow_path(ui);
		return true;
	}
	if (action == ACT_OPEN) {
		if (!own->current)
			follow_path(ui);
		ui_post_request(ui, REQUEST_TIMELINE, NULL);
		return true;
	}
	if (action != ACT_ONLY || !own->shown || ui->only)
		return false;
	ui_set_only(ui, thread_set_ref(own->shown->met), "the path's threads");
	ui_say(ui, "The timeline and the tables now show only the threads on this path; i "
		   "undoes that.");
	return true;
}

static void title(struct view *view, GString *out)
{
	struct range range = ui_path_range(view->ui), in_view = view->ui->place.view;

	g_string_append(out, "Critical path of ");
	thread_describe(out, view->ui->store, view->ui->path_thread);
	range = (struct range){ MAX(range.from, in_view.from), MIN(range.to, in_view.to) };
	if (range_is_empty(range))
		g_string_append(out, " · none of it is in view");
	else
		ui_describe_scope(view->ui, range, false, out);
}

static void describe(struct view *view, GString *what, GString *why)
{
	const struct path_view *own = (const struct path_view *)view;
	const struct ui_state *ui = view->ui;
	const struct path_lane *lane = lane_at(own, own->current);
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), thread_at_cursor(ui));
	g_autoptr(GString) cause = g_string_new(NULL);

	if (thread)
		describe_thread_at(ui->store, thread, ui->place.cursor, what, cause);
	if (cause->len)
		g_string_append_printf(what, " · %s", cause->str);
	if (!lane)
		return;
	lane_name(own, own->current, why);
	g_string_append_c(why, ':');
	for (struct path_cell rest = lane->total; path_cell_sum(&rest);) {
		enum path_state state = path_cell_leader(&rest);

		g_string_append_printf(why, "  %s %s", path_state_names[state],
				       format_duration(rest.time[state]).text);
		rest.time[state] = 0;
	}
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, looks,
		       "Tab summary  w/s zoom  Enter timeline  v select  i only these  ? help");
}

static int wanted_height(struct view *view)
{
	return MAX(lane_count((const struct path_view *)view), 1);
}

static void change_store(struct view *view, const struct thread_map *map G_GNUC_UNUSED)
{
	struct path_view *own = (struct path_view *)view;

	job_drop(g_steal_pointer(&own->pending));
	job_drop(g_steal_pointer(&own->shown));
}

static void path_view_free(struct view *view)
{
	struct path_view *own = (struct path_view *)view;

	job_drop(own->pending);
	job_drop(own->shown);
	g_free(own);
}

struct view *path_lanes_new(struct ui_state *ui)
{
	static const struct view_ops ops = { refresh,
					     draw,
					     act,
					     path_view_free,
					     title,
					     describe,
					     draw_hints,
					     .wanted_height = wanted_height,
					     .rows_to = rows_to,
					     .has_lanes = true,
					     .change_store = change_store };
	struct path_view *own = g_new0(struct path_view, 1);

	own->view = (struct view){ &ops, ui };
	return &own->view;
}
