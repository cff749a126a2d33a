/* Threads that start many short-lived others: one after another, or just too often. */
#include "analysis/findings/search.h"

#define MANY_SERIAL 20
#define MANY_CHURNED 50
#define SHORT_LIFE (250 * MILLISECOND)
#define PAUSE SECOND
#define REPORTED 5

/* Short-lived children of one thread, with no long pause between them. */
struct spawn_group {
	int64_t parent, from, to, count, lives;
	int64_t in_turn; /* processes that started once all before them had ended */
	int64_t processes;
	int64_t name, votes; /* the most common, if one has a majority */
};

static bool is_serial(const struct spawn_group *group)
{
	return group->in_turn >= MAX(MANY_SERIAL, group->count * 3 / 4) &&
	       group->lives >= (group->to - group->from) / 3;
}

static bool is_churn(const struct spawn_group *group)
{
	return group->count >= MANY_CHURNED &&
	       group->count * (SECOND / 20) >= group->to - group->from;
}

static void close_group(GArray *notable, struct spawn_group *group)
{
	if (is_serial(group) || is_churn(group))
		g_array_append_vals(notable, group, 1);
	*group = (struct spawn_group){ group->parent };
}

static void add_child(GArray *notable, struct spawn_group *group, const struct thread_entry *child)
{
	bool is_process = child->pid == child->tid;

	if (group->count && child->ts - group->to > PAUSE)
		close_group(notable, group);
	group->from = group->count++ ? group->from : child->ts;
	group->processes += is_process;
	/* A parent is woken a little before its child leaves the CPU for good. */
	group->in_turn += is_process && child->ts >= group->to - (child->end - child->ts) / 4;
	group->to = MAX(group->to, child->end);
	group->lives += child->end - child->ts;
	group->name = group->votes ? group->name : child->name;
	group->votes += group->name == child->name ? 1 : -1;
}

static GArray *find_groups(const struct search *search)
{
	const struct catalog *catalog = search->store->catalog;
	g_autoptr(GHashTable) groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	GArray *notable = g_array_new(FALSE, FALSE, sizeof(struct spawn_group));
	const struct thread_entry *child;
	GHashTableIter each;

	for (int64_t id = 1; (child = catalog_thread(catalog, id)); id++) {
		if (!(child->flags & THREAD_DEAD) || child->flags & THREAD_KERNEL ||
		    child->end - child->ts > SHORT_LIFE || child->ts >= search->scan->to ||
		    child->end <= search->scan->from || !search_covers(search, child->parent))
			continue;

		struct spawn_group *group =
			g_hash_table_lookup(groups, GINT_TO_POINTER(child->parent));

		if (!group) {
			group = g_new0(struct spawn_group, 1);
			group->parent = child->parent;
			g_hash_table_insert(groups, GINT_TO_POINTER(child->parent), group);
		}
		add_child(notable, group, child);
	}
	g_hash_table_iter_init(&each, groups);
	for (void *group; g_hash_table_iter_next(&each, NULL, &group);)
		close_group(notable, group);
	return notable;
}

static int largest_first(const void *a, const void *b)
{
	const struct spawn_group *left = a, *right = b;

	return left->count != right->count ? compare_ints(right->count, left->count)
					   : compare_ints(left->from, right->from);
}

static uint64_t key_of(const struct search *search, const struct spawn_group *group)
{
	return key_by_name(catalog_thread(search->store->catalog, group->parent)) ^
	       is_serial(group);
}

/* Its figures are how many children it started, and how long each lived. */
static struct instance instance_of(const struct spawn_group *group)
{
	return (struct instance){ { group->from, group->to - group->from, group->parent, 1 },
				  .proof = (group->processes > group->count / 2 ? SPAWNS_PROCESSES
										: 0) |
					   (group->votes == group->count ? SPAWNS_ONE_NAME : 0),
				  .culprit = group->parent,
				  .object = group->name,
				  .cpu = NO_CPU,
				  .figures = { group->count, group->lives / group->count } };
}

/* Takes the groups that are like the first out of the array. */
static void report_first(struct search *search, GArray *groups)
{
	struct spawn_group first = g_array_index(groups, struct spawn_group, 0);
	int64_t span = first.to - first.from;
	struct folds folds = { 0 };

	for (guint i = groups->len; i--;) {
		const struct spawn_group *group = &g_array_index(groups, struct spawn_group, i);
		struct instance instance = instance_of(group);

		if (key_of(search, group) != key_of(search, &first))
			continue;
		folds_add(&folds, 1, &instance);
		g_array_remove_index(groups, i);
	}

	g_autoptr(GArray) found = folds_finish(&folds, BY_WORST);
	struct finding *finding = &g_array_index(found, struct finding, 0);

	finding->worst = instance_of(&first);
	finding->kind = is_serial(&first) ? FINDING_SERIAL_SPAWNS : FINDING_THREAD_CHURN;
	finding->score = is_serial(&first) ? span / 2 : MIN(span, first.count * MILLISECOND) / 4;
	g_array_append_vals(search->findings, finding, 1);
}

static void find(struct search *search)
{
	g_autoptr(GArray) groups = find_groups(search);

	g_array_sort(groups, largest_first);
	for (int i = 0; i < REPORTED && groups->len; i++)
		report_first(search, groups);
}

const struct finder finder_spawns = { .find = find };
