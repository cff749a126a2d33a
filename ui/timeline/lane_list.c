#include "ui/timeline/lane_list.h"

/* If more threads than this have lanes of calls or memory, those lanes start folded. */
#define FEW_DETAILED 6

#define FEW_NAMESAKES 16

enum {
	FOLDED = 1,
	UNFOLDED
};

void lane_list_init(struct lane_list *list)
{
	*list = (struct lane_list){ .rows = g_array_new(FALSE, FALSE, sizeof(struct lane_row)),
				    .nodes = g_array_new(FALSE, FALSE, sizeof(struct node)) };
}

void lane_list_clear(struct lane_list *list)
{
	g_array_unref(list->rows);
	g_array_unref(list->nodes);
	g_clear_pointer(&list->ranking, g_array_unref);
	g_free((char *)list->filter.text);
	thread_set_unref(list->active);
	g_clear_pointer(&list->active_cpus, g_array_unref);
	intmap_clear(&list->folds);
	intmap_clear(&list->detailed);
}

void lane_list_forget_threads(struct lane_list *list)
{
	struct lane_list old = *list;

	lane_list_init(list);
	list->filter.text = g_steal_pointer(&old.filter.text);
	list->filter.all = old.filter.all;
	list->shows_every_cpu = old.shows_every_cpu;
	list->shows_every_counter = old.shows_every_counter;
	list->shows_idle = old.shows_idle;
	lane_list_clear(&old);
}

static const struct node *node_at(const struct lane_list *list, guint index)
{
	return &g_array_index(list->nodes, struct node, index);
}

/* A ranking is shown as a tree of roots alone. */
static GArray *rank_nodes(const struct lane_list *list, const struct ui_state *ui)
{
	GArray *nodes = g_array_new(FALSE, FALSE, sizeof(struct node));

	for (guint i = 0; i < list->ranking->len; i++) {
		const struct ranked *ranked = &g_array_index(list->ranking, struct ranked, i);
		const struct thread_entry *thread = catalog_thread(ui_catalog(ui), ranked->thread);
		struct node node = {
			NODE_THREAD,    false,      0,          nodes->len,
			nodes->len + 1, thread->id, (int32_t)i, (uint64_t)ranked->thread
		};

		if (ranked->thread == list->filter.also ||
		    ((ranked->time || list->filter.all) &&
		     (!ui->only || thread_set_has(ui->only, ranked->thread)) &&
		     (!list->filter.text || thread_matches(ui->store, thread, list->filter.text))))
			g_array_append_val(nodes, node);
	}
	return nodes;
}

void lane_list_rebuild(struct lane_list *list, const struct ui_state *ui)
{
	const struct thread_entry *thread;
	bool folds_idle = list->active && !list->ranking && !list->filter.all && !list->filter.text;

	list->idle_count = 0;
	for (int64_t id = 1; (thread = catalog_thread(ui_catalog(ui), id)); id++) {
		if (thread->flags & (THREAD_CALLS | THREAD_HEAP | THREAD_SPANS))
			intmap_set(&list->detailed, (uint64_t)id, thread->flags);
		if (folds_idle && !thread_set_has(list->active, id) && id != list->filter.also &&
		    (!ui->only || thread_set_has(ui->only, id)))
			list->idle_count +=
				time_on_cpu(thread_details(ui_catalog(ui), thread).time) > 0;
	}
	list->filter.active = list->shows_idle ? NULL : list->active;
	list->has_states = ui_catalog(ui)->trace.recorded & RECORDED_SWITCHES;
	list->filter.only = ui->only;
	g_array_set_size(list->rows, 0);
	g_array_unref(list->nodes);
	list->nodes = list->ranking ? rank_nodes(list, ui) : tree_build(ui->store, &list->filter);
}

static void add_row(struct lane_list *list, enum row_type type, int64_t id)
{
	struct lane_row row = { type, id,
				type == ROW_NODE && list->ranking
					? g_array_index(list->ranking, struct ranked,
							node_at(list, (guint)id)->members)
						  .time
					: NONE };

	g_array_append_val(list->rows, row);
}

/* Where not all CPUs fit, the busy ones are shown if they do. */
static bool shows_busy_cpu(const struct lane_list *list, int room, int64_t cpu)
{
	for (guint i = 0;
	     list->active_cpus && (int)list->active_cpus->len < room && i < list->active_cpus->len;
	     i++)
		if (g_array_index(list->active_cpus, int64_t, i) == cpu)
			return true;
	return false;
}

static void add_cpus(struct lane_list *list, const struct catalog *catalog, int room, int64_t shown)
{
	bool is_folded = (int)catalog_count(catalog, ROWS_CPUS) > room;
	const struct cpu_row *cpu;
	int64_t host = NONE;

	for (int64_t i = 0; (cpu = catalog_row(catalog, ROWS_CPUS, i)); i++) {
		if (is_folded && cpu_host(cpu->id) != host &&
		    ((int)list->rows->len < room || list->shows_every_cpu))
			add_row(list, ROW_ALL_CPUS, cpu_host(cpu->id));
		host = cpu_host(cpu->id);
		if (!is_folded || list->shows_every_cpu ||
		    ((cpu->id == shown || shows_busy_cpu(list, room, cpu->id)) &&
		     (int)list->rows->len < room))
			add_row(list, ROW_CPU, cpu->id);
	}
}

static bool is_under_thread(const struct counter_row *counter)
{
	return counter->thread &&
	       (counter->kind == COUNTER_MEMORY || counter->kind == COUNTER_SPANS);
}

/* Orders counters by kind, with all disk counters as one kind, then by host and CPU. */
static int compare_counters(const void *a, const void *b)
{
	const struct counter_row *one = *(void *const *)a, *other = *(void *const *)b;
	int order = compare_ints(one->subject ? COUNTER_BUSY : one->kind,
				 other->subject ? COUNTER_BUSY : other->kind);

	order = order ? order : compare_ints(one->host, other->host);
	return order ? order : compare_ints(one->cpu, other->cpu);
}

/* While the counters are folded, only as many of the first kinds are shown as fit in `room`. */
static void add_counters(struct lane_list *list, const struct catalog *catalog, int room)
{
	g_autoptr(GPtrArray) counters = g_ptr_array_new();
	g_autoptr(GPtrArray) spans = g_ptr_array_new(); /* those of no thread, which never fold */
	const struct counter_row *counter;

	for (int64_t id = 0; (counter = catalog_row(catalog, ROWS_COUNTERS, id)); id++)
		if (!is_under_thread(counter))
			g_ptr_array_add(counter->kind == COUNTER_SPANS ? spans : counters,
					(void *)counter);
	g_ptr_array_sort(spans, compare_counters);
	for (guint i = 0; i < spans->len; i++)
		add_row(list, ROW_COUNTER, ((const struct counter_row *)spans->pdata[i])->id);
	g_ptr_array_sort(counters, compare_counters);
	if ((int)counters->len > room)
		add_row(list, ROW_COUNTERS, counters->len);
	for (guint i = 0; i < counters->len && (list->shows_every_counter || (int)i < room); i++)
		add_row(list, ROW_COUNTER, ((const struct counter_row *)counters->pdata[i])->id);
}

static bool is_detailed(const struct lane_list *list, const struct node *node)
{
	return node->kind == NODE_THREAD && intmap_get(&list->detailed, (uint64_t)node->thread);
}

/* A node, and below a thread its flame chart, its spans and its memory. */
static void add_node(struct lane_list *list, const struct catalog *catalog, guint index)
{
	const struct node *node = node_at(list, index);
	const struct counter_row *counter;

	add_row(list, ROW_NODE, index);
	if (!is_detailed(list, node) || lane_list_is_folded(list, node))
		return;

	const struct thread_entry *thread = catalog_thread(catalog, node->thread);
	struct depths depths = thread_call_depths(catalog, thread);

	for (int64_t depth = depths.first; depth < depths.end; depth++)
		add_row(list, ROW_CALLS, call_lane_id(thread->id, depth));
	for (int64_t id = 0; thread->flags & (THREAD_HEAP | THREAD_SPANS) &&
			     (counter = catalog_row(catalog, ROWS_COUNTERS, id));
	     id++)
		if (is_under_thread(counter) && counter->thread == thread->id)
			add_row(list, ROW_COUNTER, id);
}

const struct counter_row *lane_list_counter(const struct lane_list *list, const struct ui_state *ui,
					    const struct lane_row *row)
{
	int64_t lane = lane_list_lane(list, row);

	return lane != NONE && lane % LANE_KINDS == LANE_COUNTER
		       ? catalog_row(ui_catalog(ui), ROWS_COUNTERS, lane / LANE_KINDS)
		       : NULL;
}

static bool has_row_for(const struct lane_list *list, int64_t lane)
{
	const struct lane_row *row;

	for (int i = 0; (row = lane_list_row(list, i)); i++)
		if (lane_list_lane(list, row) == lane)
			return true;
	return false;
}

void lane_list_arrange(struct lane_list *list, const struct ui_state *ui, int height, int64_t cpu)
{
	int room = MAX((height + 2) / 3, 1);

	g_array_set_size(list->rows, 0);
	if (ui_catalog(ui)->trace.recorded & (RECORDED_SWITCHES | RECORDED_IRQS))
		add_cpus(list, ui_catalog(ui), room, cpu);
	list->fixed = (int)list->rows->len <= room ? (int)list->rows->len : 0;

	bool may_fix = list->fixed == (int)list->rows->len;

	for (guint i = 0; i < ui->pins->len; i++)
		if (!may_fix || !has_row_for(list, g_array_index(ui->pins, int64_t, i)))
			add_row(list, ROW_PIN, g_array_index(ui->pins, int64_t, i));
	if ((int)list->rows->len < height && may_fix)
		list->fixed = (int)list->rows->len;
	if (!list->ranking && !list->filter.text && !ui->only)
		add_counters(list, ui_catalog(ui),
			     ui_catalog(ui)->trace.recorded == RECORDED_MESSAGES ? height
										 : height / 9);
	for (guint i = 0; i < list->nodes->len;
	     i = lane_list_is_folded(list, node_at(list, i)) ? node_at(list, i)->end : i + 1)
		add_node(list, ui_catalog(ui), i);
	if (list->idle_count)
		add_row(list, ROW_IDLE, list->idle_count);
}

const struct node *lane_list_node(const struct lane_list *list, const struct lane_row *row)
{
	return row && row->type == ROW_NODE ? node_at(list, (guint)row->id) : NULL;
}

int64_t lane_list_lane(const struct lane_list *list, const struct lane_row *row)
{
	const struct node *node = lane_list_node(list, row);

	if (node)
		return node->kind == NODE_THREAD ? lane_id(LANE_THREAD, node->thread) : NONE;
	if (!row || row->type == ROW_ALL_CPUS || row->type == ROW_COUNTERS || row->type == ROW_IDLE)
		return NONE;
	return row->type == ROW_PIN || row->type == ROW_CALLS
		       ? row->id
		       : lane_id(row->type == ROW_CPU ? LANE_CPU : LANE_COUNTER, row->id);
}

int64_t lane_list_thread(const struct lane_list *list, const struct lane_row *row)
{
	int64_t lane = lane_list_lane(list, row);

	return lane != NONE && lane % LANE_KINDS == LANE_THREAD ? lane / LANE_KINDS : 0;
}

uint64_t lane_list_key(const struct lane_list *list, const struct lane_row *row)
{
	const struct node *node = lane_list_node(list, row);

	return node ? node->key
		    : hash_step(hash_step(2, row->type),
				row->type == ROW_IDLE ? 0 : (uint64_t)row->id);
}

void lane_list_members(const struct lane_list *list, const struct ui_state *ui,
		       const struct lane_row *row, GArray *lanes)
{
	const struct node *node = lane_list_node(list, row);
	int64_t lane = lane_list_lane(list, row);
	const struct cpu_row *cpu;

	if (node && (node->kind != NODE_THREAD || lane_list_is_folded(list, node))) {
		for (guint i = (guint)row->id; i < node->end; i++)
			if (node_at(list, i)->kind == NODE_THREAD)
				g_array_append_vals(lanes,
						    &(int64_t){ lane_id(LANE_THREAD,
									node_at(list, i)->thread) },
						    1);
	} else if (lane != NONE) {
		g_array_append_val(lanes, lane);
	} else if (row->type == ROW_ALL_CPUS) {
		for (int64_t i = 0; (cpu = catalog_row(ui_catalog(ui), ROWS_CPUS, i)); i++) {
			lane = lane_id(LANE_CPU, cpu->id);
			if (cpu_host(cpu->id) == row->id)
				g_array_append_val(lanes, lane);
		}
	}
}

static bool has_nodes_below(const struct lane_list *list, const struct node *node)
{
	return node->end > (guint)(node - node_at(list, 0)) + 1;
}

bool lane_list_has_children(const struct lane_list *list, const struct node *node)
{
	return node && (has_nodes_below(list, node) || is_detailed(list, node));
}

bool lane_list_is_folded(const struct lane_list *list, const struct node *node)
{
	if (!lane_list_has_children(list, node))
		return false;
	uint64_t choice = intmap_get(&list->folds, node->key);

	if (choice)
		return choice == FOLDED;
	/* Without thread states a group's lane is empty, so a small group starts unfolded. */
	if (node->kind == NODE_NAMESAKES)
		return list->has_states || node->members > FEW_NAMESAKES;
	if (intmap_get(&list->detailed, (uint64_t)node->thread) & THREAD_SPANS && !list->has_states)
		return false;
	return !has_nodes_below(list, node) && list->detailed.count > FEW_DETAILED;
}

void lane_list_fold(struct lane_list *list, const struct node *node, bool folded)
{
	if (lane_list_has_children(list, node))
		intmap_set(&list->folds, node->key, folded ? FOLDED : UNFOLDED);
}

static const struct node *find_node(const struct lane_list *list, int64_t thread)
{
	for (guint i = 0; i < list->nodes->len; i++)
		if (node_at(list, i)->kind == NODE_THREAD && node_at(list, i)->thread == thread)
			return node_at(list, i);
	return NULL;
}

uint64_t lane_list_reveal(struct lane_list *list, const struct ui_state *ui, int64_t thread)
{
	const struct node *node = find_node(list, thread);

	if (!node) {
		list->filter.also = thread;
		lane_list_rebuild(list, ui);
		node = find_node(list, thread);
	}
	for (const struct node *at = node; at && at->depth; at = node_at(list, at->parent))
		lane_list_fold(list, node_at(list, at->parent), false);
	if (node && intmap_get(&list->detailed, (uint64_t)thread) & THREAD_SPANS &&
	    !intmap_get(&list->folds, node->key))
		lane_list_fold(list, node, false);
	return (uint64_t)thread;
}
