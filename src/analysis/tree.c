#include "analysis/tree.h"

#include "base/intmap.h"
#include "base/text.h"
#include "base/words.h"

#define MIN_NAMESAKES 3
/* Without switches no thread has CPU time, and those with spans then come first. */
#define SPANS_INTEREST MICROSECOND
#define OWN_EVENTS (THREAD_CALLS | THREAD_MARKS | THREAD_HEAP | THREAD_SPANS)

/* Items are the threads, by id, and then the groups. Item 0 is the top. */
struct item {
	uint8_t kind;
	bool is_shown;
	guint parent, first_child, next_sibling;
	int32_t thread, members;
	int64_t ts;
	int64_t weight; /* CPU time, with that of all below it */
	uint64_t key;
};

struct builder {
	struct store *store;
	GArray *items;
	guint thread_count;
	struct intmap groups;
};

static struct item *item_at(const struct builder *builder, guint index)
{
	return &g_array_index(builder->items, struct item, index);
}

bool thread_matches(struct store *store, const struct thread_entry *thread, const char *text)
{
	gint64 number;

	if (g_ascii_string_to_signed(text, 10, 1, INT32_MAX, &number, NULL)) {
		struct thread_row row = thread_details(store->catalog, thread);

		return number == row.tid || number == row.vtid || number == row.former_tid;
	}
	return text_contains(store_string_or(store, thread->name, ""), text) ||
	       text_contains(store_string_or(store, thread->program, ""), text);
}

size_t family_name_length(const struct thread_entry *thread, const char *name)
{
	const char *slash = thread->flags & THREAD_KERNEL ? strchr(name, '/') : NULL;

	return slash ? (size_t)(slash + 1 - name) : strlen(name);
}

bool is_tracer(struct store *store, const struct thread_entry *thread)
{
	const char *process = store_string_or(store, leader_of(store->catalog, thread)->name, "");

	return g_str_has_prefix(process, "lttng") ||
	       has_word("trace-cmd perf ttop ttop-record traced traced_probes traced_perf",
			slice_of(process)) ||
	       g_str_has_suffix(store_string_or(store, thread->name, ""), "-ust");
}

int64_t thread_interest(struct store *store, const struct thread_entry *thread)
{
	if (thread->flags & THREAD_IDLE || is_tracer(store, thread))
		return 0;
	return time_on_cpu(thread_details(store->catalog, thread).time) + 1 +
	       (thread->flags & THREAD_SPANS ? SPANS_INTEREST : 0);
}

static bool passes(struct store *store, const struct thread_entry *thread,
		   const struct tree_filter *filter)
{
	struct thread_row row = thread_details(store->catalog, thread);
	int64_t recorded = store->catalog->trace.recorded;
	bool did_something = recorded & RECORDED_SWITCHES
				     ? time_on_cpu(row.time) + row.time[STATE_READY] > 0
				     : !(recorded & RECORDED_SPANS) || thread->flags & OWN_EVENTS;

	if (thread->flags & THREAD_IDLE)
		return false;
	if (thread->id == filter->also)
		return true;
	if (filter->only && !thread_set_has(filter->only, thread->id))
		return false;
	if (filter->text)
		return thread_matches(store, thread, filter->text);
	return filter->all ||
	       (did_something && (!filter->active || thread_set_has(filter->active, thread->id)));
}

/* Damaged ids could make a thread its own ancestor, so a link that closes a loop is left out. */
static guint *find_parents(const struct catalog *catalog)
{
	guint count = (guint)catalog_count(catalog, ROWS_THREADS);
	guint *parents = g_new0(guint, count + 1);
	g_autofree guint *visited = g_new0(guint, count + 1);

	for (guint id = 1; id <= count; id++) {
		const struct thread_entry *above =
			thread_above(catalog, catalog_thread(catalog, id));

		parents[id] = above ? (guint)above->id : 0;
	}
	for (guint id = 1; id <= count; id++)
		for (guint at = id; at && !visited[at]; at = parents[at]) {
			visited[at] = id;
			if (visited[parents[at]] == id)
				parents[at] = 0;
		}
	return parents;
}

static void choose_threads(struct builder *builder, const struct tree_filter *filter,
			   const guint *parents)
{
	const struct catalog *catalog = builder->store->catalog;

	for (guint id = 1; id <= builder->thread_count; id++) {
		const struct thread_entry *thread = catalog_thread(catalog, id);
		const struct thread_entry *above = catalog_thread(catalog, parents[id]);
		struct item *item = item_at(builder, id);

		item->thread = (int32_t)id;
		item->key = id;
		item->ts = thread->ts;
		item->weight = thread_interest(builder->store, thread);
		if (!passes(builder->store, thread, filter))
			continue;
		item->is_shown = true;
		if (above && above->tid == thread->pid && !filter->only)
			item_at(builder, parents[id])->is_shown = true;
	}
}

static guint group_for(struct builder *builder, enum node_kind kind, guint parent, uint64_t name)
{
	uint64_t key =
		hash_step(hash_step(hash_step(1, item_at(builder, parent)->key), kind), name);
	guint index = (guint)intmap_get(&builder->groups, key);

	if (!index) {
		struct item group = { (uint8_t)kind, true, parent, .ts = FOREVER, .key = key };

		index = builder->items->len;
		g_array_append_val(builder->items, group);
		intmap_set(&builder->groups, key, index);
	}
	return index;
}

static guint place_of(struct builder *builder, const struct thread_entry *thread, guint *parents)
{
	bool is_kernel = thread->flags & THREAD_KERNEL;
	guint above = is_kernel ? 0 : parents[thread->id];

	while (above && !item_at(builder, above)->is_shown)
		above = parents[above];
	/* Point hidden ancestors straight at the visible one, so that no chain is walked twice. */
	for (guint at = parents[thread->id]; !is_kernel && at != above;) {
		guint next = parents[at];

		parents[at] = above;
		at = next;
	}
	if (above)
		return above;
	if (catalog_count(builder->store->catalog, ROWS_HOSTS) > 1)
		above = group_for(builder, NODE_HOST, 0, (uint64_t)thread->host);
	return is_kernel ? group_for(builder, NODE_KERNEL, above, 0) : above;
}

static void place_threads(struct builder *builder, guint *parents)
{
	for (guint id = 1; id <= builder->thread_count; id++) {
		const struct thread_entry *thread = catalog_thread(builder->store->catalog, id);

		if (!item_at(builder, id)->is_shown)
			continue;
		const char *name = store_string_or(builder->store, thread->name, "");
		guint group = group_for(builder, NODE_NAMESAKES, place_of(builder, thread, parents),
					hash_bytes(0, name, family_name_length(thread, name)));

		item_at(builder, id)->parent = group;
		item_at(builder, group)->members++;
	}
	for (guint id = 1; id <= builder->thread_count; id++) {
		struct item *item = item_at(builder, id), *group = item_at(builder, item->parent);

		if (item->is_shown && group->members < MIN_NAMESAKES) {
			group->is_shown = false;
			item->parent = group->parent;
		}
	}
}

/* Parents come before their children, and siblings in the order of their links. */
static GArray *walk(const struct builder *builder)
{
	GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));

	for (guint at = item_at(builder, 0)->first_child; at;) {
		g_array_append_val(order, at);
		if (item_at(builder, at)->first_child) {
			at = item_at(builder, at)->first_child;
			continue;
		}
		while (at && !item_at(builder, at)->next_sibling)
			at = item_at(builder, at)->parent;
		at = item_at(builder, at)->next_sibling;
	}
	return order;
}

static void link_items(const struct builder *builder, const GArray *order)
{
	for (guint i = 0; i < builder->items->len; i++)
		item_at(builder, i)->first_child = 0;
	for (guint i = order->len; i--;) {
		guint index = g_array_index(order, guint, i);
		struct item *item = item_at(builder, index),
			    *parent = item_at(builder, item->parent);

		item->next_sibling = parent->first_child;
		parent->first_child = index;
	}
}

static void sum_up(const struct builder *builder, const GArray *order)
{
	for (guint i = order->len; i--;) {
		const struct item *item = item_at(builder, g_array_index(order, guint, i));
		struct item *parent = item_at(builder, item->parent);

		parent->weight += item->weight;
		if (parent->kind == NODE_THREAD)
			continue;
		parent->ts = MIN(parent->ts, item->ts);
		if (parent->kind != NODE_NAMESAKES)
			parent->members += item->kind == NODE_THREAD ? 1 : item->members;
		if (!parent->thread || item_at(builder, (guint)item->thread)->weight >=
					       item_at(builder, (guint)parent->thread)->weight)
			parent->thread = item->thread;
	}
}

/* Roots are sorted busiest first. Children that were born during the trace are in birth order. */
static int compare_items(const void *a, const void *b, void *builder)
{
	const struct item *left = item_at(builder, *(const guint *)a),
			  *right = item_at(builder, *(const guint *)b);
	enum node_kind above = item_at(builder, left->parent)->kind;
	bool by_birth = left->parent && (above == NODE_THREAD || above == NODE_NAMESAKES);

	if (left->parent != right->parent)
		return compare_ints(left->parent, right->parent);
	if ((left->kind == NODE_KERNEL) != (right->kind == NODE_KERNEL))
		return left->kind == NODE_KERNEL ? 1 : -1;
	if (by_birth && left->ts != right->ts)
		return compare_ints(left->ts, right->ts);
	if ((!by_birth || !left->ts) && left->kind != NODE_HOST && left->weight != right->weight)
		return compare_ints(right->weight, left->weight);
	const struct catalog *catalog = ((struct builder *)builder)->store->catalog;

	return compare_ints(catalog_thread(catalog, left->thread)->tid,
			    catalog_thread(catalog, right->thread)->tid);
}

static GArray *make_nodes(const struct builder *builder, const GArray *order)
{
	GArray *nodes = g_array_sized_new(FALSE, FALSE, sizeof(struct node), order->len);
	g_autofree guint *positions = g_new0(guint, builder->items->len);

	for (guint i = 0; i < order->len; i++) {
		const struct item *item = item_at(builder, g_array_index(order, guint, i));
		guint parent = item->parent ? positions[item->parent] : i;
		struct node node = { item->kind,
				     !item->next_sibling,
				     item->parent
					     ? g_array_index(nodes, struct node, parent).depth + 1
					     : 0,
				     parent,
				     i + 1,
				     item->thread,
				     item->members,
				     item->key };

		positions[g_array_index(order, guint, i)] = i;
		g_array_append_val(nodes, node);
	}
	for (guint i = nodes->len; i--;) {
		const struct node *node = &g_array_index(nodes, struct node, i);
		struct node *parent = &g_array_index(nodes, struct node, node->parent);

		parent->end = MAX(parent->end, node->end);
	}
	return nodes;
}

GArray *tree_build(struct store *store, const struct tree_filter *filter)
{
	g_autoptr(GArray) items = g_array_new(FALSE, TRUE, sizeof(struct item));
	g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(guint));
	g_autofree guint *parents = find_parents(store->catalog);
	struct builder builder = { store, items,
				   (guint)catalog_count(store->catalog, ROWS_THREADS) };

	g_array_set_size(items, builder.thread_count + 1);
	choose_threads(&builder, filter, parents);
	place_threads(&builder, parents);
	intmap_clear(&builder.groups);
	for (guint i = 1; i < items->len; i++)
		if (item_at(&builder, i)->is_shown)
			g_array_append_val(shown, i);
	link_items(&builder, shown);
	g_autoptr(GArray) unsorted = walk(&builder);

	sum_up(&builder, unsorted);
	g_array_sort_with_data(shown, compare_items, &builder);
	link_items(&builder, shown);
	g_autoptr(GArray) order = walk(&builder);

	return make_nodes(&builder, order);
}

struct thread_set *subtree_of(const struct catalog *catalog, struct thread_set *roots)
{
	g_autofree guint *parents = find_parents(catalog);
	struct thread_set *set = thread_set_new(catalog);

	for (bool grew = true; grew;) {
		grew = false;
		for (guint id = 1; id < set->size; id++)
			if (!set->has[id] && (thread_set_has(roots, id) || set->has[parents[id]])) {
				thread_set_add(set, id);
				grew = true;
			}
	}
	thread_set_unref(roots);
	return set;
}
