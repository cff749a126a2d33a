#include "analysis/flame.h"

#include "analysis/stacks.h"
#include "base/intmap.h"
#include "query/table.h"
#include "store/lane_reader.h"

const char *const flame_weight_names[] = { "wall", "cpu", "blocked", NULL };

struct open_call {
	guint node;
	int64_t end, depth;
};

/* One thread's stack of open calls, while its calls are read in time order. */
struct climber {
	struct lane_reader reader;
	GArray *open;
	int64_t now;
	struct lane_totals totals; /* at `now` */
};

struct builder {
	struct store *store;
	const struct scan *scan;
	GArray *nodes;
	struct intmap children;
	GHashTable *climbers;
};

static struct flame_node *node_at(const GArray *nodes, guint index)
{
	return &g_array_index(nodes, struct flame_node, index);
}

static guint child_of(struct builder *builder, guint parent, int64_t name, int64_t site)
{
	uint64_t key = (uint64_t)parent << 32 | (uint32_t)name;
	guint index = (guint)intmap_get(&builder->children, key);

	if (!index) {
		index = builder->nodes->len;
		g_array_append_vals(builder->nodes,
				    &(struct flame_node){ parent, .name = (uint32_t)name,
							  .site = (uint32_t)site },
				    1);
		intmap_set(&builder->children, key, index);
	}
	return index;
}

static guint program_of(struct builder *builder, const struct head *head)
{
	return child_of(builder, 0, get_comm(builder->store, &head->ts, SLOT_THREAD), 0);
}

static guint visit(struct builder *builder, guint parent, int64_t site, struct head head)
{
	guint index = child_of(builder, parent, get_site_name(builder->store, &site, 0), site);
	struct flame_node *node = node_at(builder->nodes, index);

	if (!node->count++ || head.dur > node->longest.dur)
		node->longest = head;
	return index;
}

static void add_time(struct flame_node *node, int64_t wall, const struct lane_totals *spent)
{
	node->self[FLAME_WALL] += wall;
	node->self[FLAME_CPU] += time_on_cpu(spent->time);
	for (enum state state = STATE_SLEEPING; state <= STATE_IDLE; state++)
		node->self[FLAME_BLOCKED] += spent->time[state];
}

/* Gives the time up to `ts` to the innermost open call. */
static void spend(struct builder *builder, struct climber *climber, int64_t ts)
{
	ts = MIN(ts, builder->scan->to);
	if (ts <= climber->now)
		return;

	struct lane_totals totals = lane_totals_at(&climber->reader, ts),
			   spent = lane_totals_between(&climber->totals, &totals);

	if (climber->open->len)
		add_time(node_at(builder->nodes, g_array_index(climber->open, struct open_call,
							       climber->open->len - 1)
							 .node),
			 ts - climber->now, &spent);
	climber->now = ts;
	climber->totals = totals;
}

/* Closes the calls that end before one at `ts` and `depth` begins. */
static void climb_down(struct builder *builder, struct climber *climber, int64_t ts, int64_t depth)
{
	while (climber->open->len) {
		const struct open_call *top =
			&g_array_index(climber->open, struct open_call, climber->open->len - 1);

		if (top->depth < depth && top->end >= ts)
			break;
		spend(builder, climber, MIN(top->end, ts));
		g_array_set_size(climber->open, climber->open->len - 1);
	}
	spend(builder, climber, ts);
}

static void climber_free(void *data)
{
	struct climber *climber = data;

	lane_reader_clear(&climber->reader);
	g_array_unref(climber->open);
	g_free(climber);
}

static void add_call(struct builder *builder, const struct call_record *call)
{
	struct climber *climber =
		g_hash_table_lookup(builder->climbers, GINT_TO_POINTER(call->head.thread));
	struct head head = { call->head.ts, dur_extent(call->head.dur), call->head.thread, 0 };

	if (!climber) {
		climber = g_new0(struct climber, 1);
		lane_reader_init(&climber->reader, builder->store,
				 lane_id(LANE_THREAD, head.thread));
		climber->open = g_array_new(FALSE, FALSE, sizeof(struct open_call));
		climber->now = MAX(builder->scan->from, 0);
		climber->totals = lane_totals_at(&climber->reader, climber->now);
		g_hash_table_insert(builder->climbers, GINT_TO_POINTER(head.thread), climber);
	}
	climb_down(builder, climber, head.ts, call->depth);

	guint parent = climber->open->len ? g_array_index(climber->open, struct open_call,
							  climber->open->len - 1)
						    .node
					  : program_of(builder, &head);

	g_array_append_vals(climber->open,
			    &(struct open_call){ visit(builder, parent, call->site, head),
						 head.ts + head.dur, call->depth },
			    1);
}

static int outermost_first(const void *a, const void *b)
{
	return compare_ints(((const struct call_record *)a)->depth,
			    ((const struct call_record *)b)->depth);
}

static void add_together(struct builder *builder, GArray *calls)
{
	g_array_sort(calls, outermost_first);
	for (guint i = 0; i < calls->len; i++)
		add_call(builder, &g_array_index(calls, struct call_record, i));
	g_array_set_size(calls, 0);
}

static void add_calls(struct builder *builder, const struct scan *scan)
{
	g_autoptr(GArray) together = g_array_new(FALSE, FALSE, sizeof(struct call_record));
	struct cursor *cursor = cursor_open(builder->store, table_named("calls"), scan, NULL);
	GHashTableIter each;

	for (const int64_t *call; (call = cursor_next(cursor));) {
		if (together->len &&
		    g_array_index(together, struct call_record, 0).head.ts != call[SLOT_TS])
			add_together(builder, together);
		g_array_append_vals(together, call, 1);
	}
	add_together(builder, together);
	cursor_close(cursor, NULL);
	g_hash_table_iter_init(&each, builder->climbers);
	for (void *climber; g_hash_table_iter_next(&each, NULL, &climber);)
		climb_down(builder, climber, FOREVER, -FOREVER);
}

/* The time that a stack stands for, and in which state. Empty if it stands for none. */
static struct interval stretch_of(struct store *store, const struct stack_record *stack,
				  bool has_switches)
{
	struct interval stretch = { stack->head.ts - stack->span,
				    stack->head.ts,
				    { stack->kind == STACK_SAMPLED ? STATE_USER
								   : STATE_SLEEPING } };

	if (stack->kind == STACK_SAMPLED || (stack->kind == STACK_AFTER_CALL && !has_switches))
		return stretch;
	if (stack->kind == STACK_AT_SWITCH &&
	    lane_interval_at(store, lane_id(LANE_THREAD, stack->head.thread), stack->head.ts,
			     &stretch) &&
	    stretch.info.state >= STATE_READY)
		return stretch;
	return (struct interval){ 0 };
}

static void add_stacks(struct builder *builder, struct scan scan)
{
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct store *store = builder->store;
	bool has_switches = store->catalog->trace.recorded & RECORDED_SWITCH_STACKS;

	/* A stack is recorded at one end of its interval, so scan outside the range too. */
	scan.from = -FOREVER;
	scan.to = FOREVER;

	struct cursor *cursor = cursor_open(store, table_named("stacks"), &scan, NULL);

	for (const struct stack_record *stack; (stack = (const void *)cursor_next(cursor));) {
		const struct thread_entry *thread =
			catalog_thread(store->catalog, stack->head.thread);

		if (!thread || thread->flags & (THREAD_CALLS | THREAD_IDLE) ||
		    (stack->kind == STACK_AT_SWITCH && stack->head.ts >= builder->scan->to))
			continue;

		struct interval stretch = stretch_of(store, stack, has_switches);
		int64_t from = MAX(stretch.ts, builder->scan->from),
			to = MIN(stretch.end, builder->scan->to);
		struct lane_totals spent = { 0 };

		if (from >= to)
			continue;

		guint node = program_of(builder, &stack->head);

		g_array_set_size(sites, 0);
		if (stack->kind == STACK_AT_SWITCH && state_is_wait(stretch.info.state))
			stack_of_sleeper(store, thread->id, stretch.ts, sites);
		else
			stack_unpack(store, stack->frames, sites);
		for (guint i = sites->len; i--;)
			node = visit(builder, node, g_array_index(sites, uint32_t, i),
				     (struct head){ from, to - from, thread->id, 0 });
		spent.time[stretch.info.state] = to - from;
		add_time(node_at(builder->nodes, node), to - from, &spent);
	}
	cursor_close(cursor, NULL);
}

GArray *flame_build(struct store *store, const struct scan *scan)
{
	struct builder builder = { store, scan, g_array_new(FALSE, TRUE, sizeof(struct flame_node)),
				   .climbers =
					   g_hash_table_new_full(NULL, NULL, NULL, climber_free) };
	struct scan own = scan_within(scan);

	own.threads = scan->threads;
	own.host = scan->host;
	own.ordered = true;
	g_array_set_size(builder.nodes, 1);
	add_calls(&builder, &own);
	add_stacks(&builder, own);
	for (guint i = builder.nodes->len; i--;) {
		struct flame_node *node = node_at(builder.nodes, i),
				  *parent = node_at(builder.nodes, node->parent);

		for (size_t weight = 0; weight < FLAME_WEIGHTS && i; weight++) {
			node->total[weight] += node->self[weight];
			parent->total[weight] += node->total[weight];
		}
		node->next_sibling = i ? parent->first_child : 0;
		parent->first_child = i ? i : parent->first_child;
	}
	intmap_clear(&builder.children);
	g_hash_table_unref(builder.climbers);
	return builder.nodes;
}
