#include "ui/timeline/timeline.h"

#include "analysis/workload.h"
#include "report/detail.h"
#include "report/doctor.h"
#include "ui/timeline/lane_painter.h"
#include "ui/timeline/lane_words.h"
#include "ui/timeline/row_actions.h"
#include "ui/timeline/thread_search.h"
#include "ui/timeline/wake_lines.h"
#include "ui/widgets/strip.h"

#define ADVICE_HEIGHT 4

static int page_of(const struct timeline *timeline)
{
	return timeline->view.height - timeline->list.fixed;
}

/* The index of the row on a line of the pane. */
static int index_at(const struct timeline *timeline, int y)
{
	return y < timeline->list.fixed ? y : y + timeline->top;
}

static void set_current(struct timeline *timeline, int index)
{
	const struct lane_list *list = &timeline->list;
	struct ui_state *ui = timeline->view.ui;

	if (!list->rows->len)
		return;
	timeline->current = CLAMP(index, 0, (int)list->rows->len - 1);
	const struct lane_row *row = current_row(timeline);
	const struct node *node = lane_list_node(list, row);
	const struct counter_row *counter = lane_list_counter(list, ui, row);
	int64_t thread = node      ? node->thread
			 : counter ? counter->thread
				   : lane_thread(lane_list_lane(list, row));

	timeline->current_key = lane_list_key(list, row);
	if (thread)
		timeline->thread = ui->place.thread = thread;
}

/* The row to start on: the first of a ranking, or else the current thread's, or the busiest's. */
static int first_choice(const struct timeline *timeline)
{
	const struct lane_list *list = &timeline->list;
	const struct ui_state *ui = timeline->view.ui;
	const struct lane_row *row;
	int64_t most = -1;
	int best = 0;

	for (int i = 0; (row = lane_list_row(list, i)) && !(list->ranking && most >= 0); i++) {
		const struct node *node = lane_list_node(list, row);

		if (!node || node->kind > NODE_NAMESAKES)
			continue;
		const struct thread_entry *thread = catalog_thread(ui_catalog(ui), node->thread);
		int64_t interest = thread_interest(ui->store, thread) /
				   (thread->flags & THREAD_KERNEL ? 64 : 1);

		if (!list->ranking && node->kind == NODE_THREAD && node->thread == ui->place.thread)
			return i;
		if (interest > most) {
			most = interest;
			best = i;
		}
	}
	return best;
}

/* Puts the cursor where the current thread is alive, if that is in view. */
static void put_cursor_on_thread(struct ui_state *ui)
{
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), ui->place.thread);
	struct place *place = &ui->place;

	if (!thread)
		return;
	struct range life = { MAX(thread->ts, place->view.from),
			      MIN(thread_end(ui_catalog(ui), thread), place->view.to) };

	if (!range_is_empty(life) && (place->cursor < life.from || place->cursor >= life.to))
		place->cursor = (life.from + life.to) / 2;
}

static void arrange(struct timeline *timeline)
{
	struct lane_list *list = &timeline->list;
	int found = 0;

	lane_list_arrange(list, timeline->view.ui, timeline->view.height, timeline->cpu);
	while (lane_list_row(list, found) &&
	       lane_list_key(list, lane_list_row(list, found)) != timeline->current_key)
		found++;
	if (lane_list_row(list, found)) {
		timeline->current = found;
	} else {
		set_current(timeline, first_choice(timeline));
		timeline->top = timeline->current < timeline->view.height - 2
					? 0
					: timeline->current - list->fixed - page_of(timeline) / 2;
	}
	timeline->needs_arranging = false;
}

static void refresh_ranking(struct timeline *timeline)
{
	struct ui_state *ui = timeline->view.ui;
	struct ranking_job *job = timeline->ranking_job;

	if (job_is_done(job)) {
		if (!job->job.error) {
			bool wants_leader = timeline->ranked_range.to == NONE;

			timeline->current_key = wants_leader ? 0 : timeline->current_key;
			g_clear_pointer(&timeline->list.ranking, g_array_unref);
			timeline->list.ranking = g_array_ref(job->ranking);
			timeline->list.filter.also = wants_leader ? 0 : ui->place.thread;
			timeline->needs_rebuild = true;
		}
		timeline->ranked_range = job->range;
		job_drop(g_steal_pointer(&timeline->ranking_job));
	}
	if (timeline->ranking && !timeline->ranking_job &&
	    (!ranges_equal(timeline->ranked_range, ui->place.view) ||
	     timeline->generation != ui->generation))
		timeline->ranking_job = ranking_start(ui, timeline->ranking, ui->place.view);
}

static bool is_same_set(const struct thread_set *a, const struct thread_set *b)
{
	return a && a->size == b->size && memcmp(a->has, b->has, a->size) == 0;
}

static void refresh_activity(struct timeline *timeline)
{
	struct ui_state *ui = timeline->view.ui;
	struct lane_list *list = &timeline->list;
	const struct activity_job *job = timeline->activity_job;

	if (job_is_done(job) && !job->job.error && job->threads) {
		timeline->needs_rebuild |= !is_same_set(list->active, job->threads);
		timeline->needs_arranging = true;
		thread_set_unref(list->active);
		g_clear_pointer(&list->active_cpus, g_array_unref);
		list->active = thread_set_ref(job->threads);
		list->active_cpus = g_array_ref(job->cpus);
		list->filter.active = list->shows_idle ? NULL : list->active;
		if (!list->filter.text && !list->ranking &&
		    (!ui->only || thread_set_has(ui->only, ui->place.thread)))
			list->filter.also = ui->place.thread;
	}
	if (job_is_done(job))
		job_drop(g_steal_pointer(&timeline->activity_job));
	if (ranges_equal(timeline->active_range, ui->place.view) &&
	    (timeline->active_generation == ui->generation || timeline->activity_job))
		return;
	job_drop(timeline->activity_job);
	timeline->activity_job = activity_start(ui);
	timeline->active_range = ui->place.view;
	timeline->active_generation = ui->generation;
}

/* The CPU whose lane is shown when not all fit: the current row's, or else the current thread's. */
static int64_t cpu_of_interest(const struct timeline *timeline)
{
	const struct ui_state *ui = timeline->view.ui;
	const struct cpu_row *first = catalog_row(ui_catalog(ui), ROWS_CPUS, 0);
	const struct lane_row *row = current_row(timeline);
	struct interval interval;

	if (row && row->type == ROW_CPU)
		return row->id;
	if (lane_interval_at(ui->store, lane_id(LANE_THREAD, ui->place.thread), ui->place.cursor,
			     &interval) &&
	    interval.info.cpu >= 0)
		return interval.info.cpu;
	return timeline->cpu != NONE || !first ? timeline->cpu : first->id;
}

/* Centres a row that is out of view, so that its children and calls below it show too. */
static void centre_if_hidden(struct timeline *timeline)
{
	int index = timeline->current - timeline->list.fixed;

	if (index >= 0 && (index < timeline->top || index >= timeline->top + page_of(timeline)))
		timeline->top = MAX(index - (page_of(timeline) - 1) / 2, 0);
}

static void refresh_rows(struct timeline *timeline)
{
	struct ui_state *ui = timeline->view.ui;
	if (!ui->place.thread) {
		ui->place.thread = workload_of(ui->store);
		put_cursor_on_thread(ui);
	}

	int64_t cpu = cpu_of_interest(timeline);

	if (timeline->only != ui->only) {
		thread_set_unref(timeline->only);
		timeline->only = thread_set_ref(ui->only);
		timeline->list.filter.also = 0;
		timeline->needs_rebuild = true;
	}
	if (timeline->needs_rebuild || timeline->generation != ui->generation) {
		lane_list_rebuild(&timeline->list, ui);
		timeline->needs_arranging = true;
		/* It may now belong to another group, which would start folded. */
		if (timeline->thread && timeline->current_key == (uint64_t)timeline->thread &&
		    timeline->list.filter.also == timeline->thread)
			lane_list_reveal(&timeline->list, ui, timeline->thread);
	}
	bool has_jumped =
		timeline->thread != ui->place.thread || timeline->height != timeline->view.height;

	if (timeline->thread != ui->place.thread) {
		timeline->thread = ui->place.thread;
		timeline->current_key =
			timeline->thread ? lane_list_reveal(&timeline->list, ui, timeline->thread)
					 : 0;
		timeline->needs_arranging = true;
	}
	timeline->needs_arranging |= cpu != timeline->cpu ||
				     timeline->height != timeline->view.height ||
				     timeline->pin_changes != ui->pin_changes;
	timeline->needs_rebuild = false;
	timeline->generation = ui->generation;
	timeline->cpu = cpu;
	timeline->height = timeline->view.height;
	timeline->pin_changes = ui->pin_changes;
	has_jumped |= timeline->needs_arranging && !timeline->list.rows->len;
	if (timeline->needs_arranging)
		arrange(timeline);
	if (has_jumped)
		centre_if_hidden(timeline);
}

static void refresh(struct view *view)
{
	struct timeline *timeline = (struct timeline *)view;
	const struct lane_list *list = &timeline->list;
	const struct lane_row *row;

	refresh_ranking(timeline);
	refresh_activity(timeline);
	refresh_rows(timeline);
	keep_in_view(&timeline->top,
		     timeline->current < list->fixed ? timeline->top
						     : timeline->current - list->fixed,
		     page_of(timeline), (int)list->rows->len - list->fixed);
	cell_cache_begin(timeline->cache, view->ui, ui_grid(view->ui));
	for (int y = 0; y < view->height && (row = lane_list_row(list, index_at(timeline, y)));
	     y++) {
		GArray *lanes = cell_cache_ask(timeline->cache, lane_row_cells_key(list, row));

		if (lanes)
			lane_list_members(list, view->ui, row, lanes);

		int64_t marks = lane_row_marks(list, view->ui, row);

		if (marks != NONE &&
		    (lanes = cell_cache_ask(timeline->cache, lane_row_cells_key(list, row) + 1)))
			g_array_append_val(lanes, marks);
	}
	cell_cache_end(timeline->cache, view->ui);
}

static int least_depth(const struct timeline *timeline)
{
	int least = INT_MAX;

	for (int y = timeline->list.fixed; y < timeline->view.height; y++) {
		const struct node *node = lane_list_node(
			&timeline->list, lane_list_row(&timeline->list, index_at(timeline, y)));

		least = node ? MIN(least, node->depth) : least;
	}
	return least == INT_MAX ? 0 : least;
}

static void mark_waker(const struct timeline *timeline, struct link waker, int index,
		       struct canvas line)
{
	const struct ui_state *ui = timeline->view.ui;

	canvas_put(line, ui->label_width - 1, 0, u'◂', INK_ACCENT | LOOK_BOLD);
	canvas_put(strip_area(ui, line), grid_column(ui_grid(ui), waker.ts), 0,
		   index < timeline->current ? u'↓' : u'↑', INK_ACCENT | LOOK_BOLD);
}

/* Says which events to record for a timeline. Logs, and spans, do well without. */
static char *advice_for(const struct timeline *timeline)
{
	const struct catalog *catalog = ui_catalog(timeline->view.ui);

	return catalog->trace.recorded == RECORDED_MESSAGES ||
			       catalog->trace.recorded & RECORDED_SPANS
		       ? g_strdup("")
		       : doctor_explain(timeline->view.ui->store, RECORDED_SWITCHES);
}

static int wanted_height(struct view *view)
{
	const struct timeline *timeline = (const struct timeline *)view;
	bool has_switches = ui_catalog(view->ui)->trace.recorded & RECORDED_SWITCHES;

	if (has_switches || !(ui_catalog(view->ui)->trace.recorded & RECORDED_SPANS))
		return has_switches || timeline->list.rows->len ? 0 : ADVICE_HEIGHT;
	return (int)timeline->list.rows->len;
}

static void draw_advice(const struct timeline *timeline, struct canvas canvas, int y)
{
	g_autofree char *advice = advice_for(timeline);
	g_auto(GStrv) lines =
		g_strsplit(advice                      ? advice
			   : timeline->list.nodes->len ? ""
						       : "No thread matches. x clears the filters.",
			   "\n", -1);

	for (char **line = lines; *line; line++)
		canvas_text(canvas, 1, ++y, *line, INK_READY);
}

static void draw(struct view *view, struct canvas canvas)
{
	struct timeline *timeline = (struct timeline *)view;
	const struct lane_list *list = &timeline->list;
	int64_t thread = lane_list_thread(list, current_row(timeline));
	struct link waker = thread ? waker_at(view->ui->store, thread, view->ui->place.cursor)
				   : (struct link){ 0 };
	struct row_look look = { .has_focus = view->has_focus, .indent = least_depth(timeline) };
	g_autofree struct shown_thread *shown =
		g_new0(struct shown_thread, (size_t)canvas.height + 1);
	const struct lane_row *row;
	int y = 0;

	for (; y < canvas.height && (row = lane_list_row(list, index_at(timeline, y))); y++) {
		look.is_current = index_at(timeline, y) == timeline->current;
		lane_row_draw(list, view->ui, timeline->cache, row, look, canvas_line(canvas, y));
		shown[y].thread = lane_list_thread(list, row);
		if (shown[y].thread)
			shown[y].cells = cell_cache_get(
				timeline->cache, lane_row_cells_key(list, row), &shown[y].count);
		if (waker.thread && shown[y].thread == waker.thread)
			mark_waker(timeline, waker, index_at(timeline, y), canvas_line(canvas, y));
	}
	wake_lines_draw(canvas_part(canvas, view->ui->label_width, 0, view->ui->columns, y), shown,
			view->ui->place.thread);
	if (timeline->top)
		canvas_put(canvas, canvas.width - 1, list->fixed, u'▲', INK_DIM);
	if (lane_list_row(list, index_at(timeline, y)))
		canvas_put(canvas, canvas.width - 1, y - 1, u'▼', INK_DIM);
	draw_advice(timeline, canvas, y);
}

static void filter(struct view *view, const char *text)
{
	struct timeline *timeline = (struct timeline *)view;

	g_free((char *)timeline->list.filter.text);
	timeline->list.filter.text = *text ? g_strdup(text) : NULL;
	timeline->list.filter.also = 0;
	timeline->needs_rebuild = true;
	if (!*text)
		timeline->thread = 0;
}

static int rows_to(const struct view *view, int y)
{
	const struct timeline *timeline = (const struct timeline *)view;

	return index_at(timeline, y) - timeline->current;
}

static bool act(struct view *view, enum action action)
{
	struct timeline *timeline = (struct timeline *)view;
	int step = action_step(action, page_of(timeline));

	if (!step)
		return row_actions_run(timeline, action);
	set_current(timeline, timeline->current + step);
	timeline->top = action == ACT_FIRST ? 0 : timeline->top;
	return true;
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	if (thread_search(view->ui, text, direction, is_new))
		((struct timeline *)view)->thread = 0;
}

static void title(struct view *view, GString *out)
{
	const struct timeline *timeline = (const struct timeline *)view;
	const struct tree_filter *filter = &timeline->list.filter;

	if (!timeline->ranking && !filter->text && !filter->all && !view->ui->only)
		return;
	g_string_append(out, filter->all ? "All threads" : "Threads");
	if (timeline->ranking)
		g_string_append_printf(out, " by %s", ranking_names[timeline->ranking]);
	if (filter->text)
		g_string_append_printf(out, " · matching '%s'", filter->text);
	ui_describe_scope(view->ui, view->ui->place.view, true, out);
}

static void describe(struct view *view, GString *what, GString *why)
{
	const struct timeline *timeline = (const struct timeline *)view;

	lane_row_describe(&timeline->list, view->ui, timeline->cache, current_row(timeline),
			  view->width, what, why);
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	static const struct legend_entry brief[] = {
		{ u'▇', INK_USER, "run" },    { KERNEL_GLYPH, INK_KERNEL, "kernel" },
		{ u'▒', INK_READY, "ready" }, { u'─', INK_SLEEP, "sleep" },
		{ u'═', INK_DISK, "disk" },   { 0 },
	};
	static const struct legend_entry full[] = {
		{ u'▇', INK_USER, "user" },
		{ KERNEL_GLYPH, INK_KERNEL, "kernel" },
		{ IRQ_GLYPH, INK_IRQ, "irq" },
		{ u'▒', INK_READY, "ready" },
		{ u'─', INK_SLEEP, "sleep" },
		{ u'═', INK_DISK, "disk" },
		{ u'╳', INK_WARNING, "lost" },
		{ u'·', INK_SLEEP, "unknown" },
		{ 0 },
	};

	draw_hint_line(
		line, line.width >= 120 ? full : brief,
		"w/s zoom  c path  y why  / find  > sort  ,/. change  [ waker  v select  Space "
		"fold  i only  P pin  ? help");
}

static int64_t current_lane(struct view *view)
{
	const struct timeline *timeline = (const struct timeline *)view;

	return lane_list_lane(&timeline->list, current_row(timeline));
}

static void change_store(struct view *view, const struct thread_map *map G_GNUC_UNUSED)
{
	struct timeline *timeline = (struct timeline *)view;

	job_drop(g_steal_pointer(&timeline->ranking_job));
	job_drop(g_steal_pointer(&timeline->activity_job));
	cell_cache_free(timeline->cache);
	timeline->cache = cell_cache_new();
	lane_list_forget_threads(&timeline->list);
	timeline->ranked_range = timeline->active_range = (struct range){ 0, 0 };
	timeline->thread = 0;
	timeline->current_key = 0;
	timeline->current = timeline->top = 0;
}

static void timeline_free(struct view *view)
{
	struct timeline *timeline = (struct timeline *)view;

	job_drop(timeline->ranking_job);
	job_drop(timeline->activity_job);
	thread_set_unref(timeline->only);
	cell_cache_free(timeline->cache);
	lane_list_clear(&timeline->list);
	g_free(timeline);
}

struct view *timeline_new(struct ui_state *ui)
{
	static const struct view_ops ops = { refresh,
					     draw,
					     act,
					     timeline_free,
					     title,
					     describe,
					     draw_hints,
					     search,
					     filter,
					     .wanted_height = wanted_height,
					     .lane = current_lane,
					     .rows_to = rows_to,
					     .has_lanes = true,
					     .change_store = change_store };
	struct timeline *timeline = g_new0(struct timeline, 1);

	timeline->view = (struct view){ &ops, ui };
	timeline->cache = cell_cache_new();
	timeline->cpu = NONE;
	timeline->needs_rebuild = true;
	lane_list_init(&timeline->list);
	return &timeline->view;
}
