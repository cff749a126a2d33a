#include "ui/timeline/row_actions.h"

#include "ui/timeline/lane_painter.h"

static void fold(struct timeline *timeline)
{
	struct lane_list *list = &timeline->list;
	const struct lane_row *row = current_row(timeline);
	const struct node *node = lane_list_node(list, row);
	const struct counter_row *counter = lane_list_counter(list, timeline->view.ui, row);
	bool is_below_thread = counter && row->type == ROW_COUNTER &&
			       counter->kind == COUNTER_SPANS && counter->thread;

	if (row && (row->type == ROW_ALL_CPUS || row->type == ROW_CPU)) {
		list->shows_every_cpu = !list->shows_every_cpu;
	} else if (row && row->type == ROW_IDLE) {
		list->shows_idle = !list->shows_idle;
		timeline->needs_rebuild = true;
	} else if (row &&
		   (row->type == ROW_COUNTERS || (row->type == ROW_COUNTER && !is_below_thread))) {
		list->shows_every_counter = !list->shows_every_counter;
	} else if (row && (row->type == ROW_CALLS || is_below_thread)) {
		while (!(node = lane_list_node(list, row)))
			row--;
		lane_list_fold(list, node, true);
		timeline->current_key = node->key;
	} else if (lane_list_has_children(list, node)) {
		lane_list_fold(list, node, !lane_list_is_folded(list, node));
	} else if (node && node->depth) {
		node = &g_array_index(list->nodes, struct node, node->parent);
		lane_list_fold(list, node, true);
		timeline->current_key = node->key;
		timeline->thread = timeline->view.ui->place.thread = node->thread;
	}
	timeline->needs_arranging = true;
}

static void fold_all(struct timeline *timeline)
{
	struct lane_list *list = &timeline->list;
	const struct node *nodes = (const void *)list->nodes->data;
	bool any_folded = false;

	for (guint i = 0; i < list->nodes->len; i++)
		any_folded |= lane_list_is_folded(list, &nodes[i]);
	for (guint i = 0; i < list->nodes->len; i++)
		lane_list_fold(list, &nodes[i], !any_folded);
	timeline->needs_arranging = true;
}

static void toggle_pin(struct timeline *timeline)
{
	int64_t lane = lane_list_lane(&timeline->list, current_row(timeline));

	if (lane == NONE) {
		ui_say(timeline->view.ui,
		       "Only one thread or one CPU can be pinned; Space unfolds this group.");
		return;
	}
	ui_toggle_pin(timeline->view.ui, lane);
}

static bool show_only(struct timeline *timeline)
{
	struct ui_state *ui = timeline->view.ui;
	const struct lane_row *row = current_row(timeline);
	const struct node *node = lane_list_node(&timeline->list, row);
	g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(int64_t));
	g_autoptr(GString) name = g_string_new(NULL);

	if (!node || node->kind == NODE_THREAD || ui->only)
		return false;
	struct thread_set *only = thread_set_new(ui_catalog(ui));

	lane_list_members(&timeline->list, ui, row, lanes);
	for (guint i = 0; i < lanes->len; i++)
		thread_set_add(only, g_array_index(lanes, int64_t, i) / LANE_KINDS);
	lane_row_name(&timeline->list, ui, row, name);
	ui_set_only(ui, only, name->str);
	return true;
}

static void change_ranking(struct timeline *timeline, int step)
{
	timeline->ranking =
		(enum ranking_kind)(((int)timeline->ranking + RANKINGS + step) % RANKINGS);
	timeline->ranked_range = (struct range){ NONE, NONE };
	job_drop(g_steal_pointer(&timeline->ranking_job));
	if (timeline->ranking)
		return;
	g_clear_pointer(&timeline->list.ranking, g_array_unref);
	timeline->needs_rebuild = true;
	timeline->thread = 0;
}

/* On a CPU's row, the keys that are about a thread mean the one that runs there. */
static bool select_running_thread(struct timeline *timeline)
{
	struct ui_state *ui = timeline->view.ui;
	int64_t lane = lane_list_lane(&timeline->list, current_row(timeline));
	struct interval interval;

	if (lane == NONE || lane % LANE_KINDS != LANE_CPU ||
	    !lane_interval_at(ui->store, lane, ui->place.cursor, &interval) || !interval.info.label)
		return false;
	ui_remember(ui);
	ui->place.thread = interval.info.label;
	timeline->thread = 0;
	return true;
}

static void open_row(struct timeline *timeline)
{
	const struct lane_row *row = current_row(timeline);

	if (lane_list_thread(&timeline->list, row))
		ui_post_request(timeline->view.ui, REQUEST_COMMAND, "thread");
	else if (row && lane_list_lane(&timeline->list, row) == NONE)
		fold(timeline);
	else
		select_running_thread(timeline);
}

bool row_actions_run(struct timeline *timeline, enum action action)
{
	switch (action) {
	case ACT_FOLD:
		fold(timeline);
		return true;
	case ACT_FOLD_ALL:
		fold_all(timeline);
		return true;
	case ACT_PIN:
		toggle_pin(timeline);
		return true;
	case ACT_ALL_THREADS:
		timeline->list.filter.all = !timeline->list.filter.all;
		timeline->needs_rebuild = true;
		return true;
	case ACT_SORT_NEXT:
	case ACT_SORT_PREVIOUS:
		change_ranking(timeline, action == ACT_SORT_NEXT ? 1 : -1);
		return true;
	case ACT_OPEN:
		open_row(timeline);
		return true;
	case ACT_ONLY:
		return !select_running_thread(timeline) && show_only(timeline);
	case ACT_HOLDER:
		return select_running_thread(timeline);
	case ACT_PATH:
	case ACT_WHY:
		select_running_thread(timeline);
		return false;
	default:
		return false;
	}
}
