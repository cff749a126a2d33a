/* The processes of a boot chart. */
#include "analysis/boot.h"

#include "analysis/tree.h"
#include "base/intmap.h"
#include "store/lane_reader.h"

#define MAX_ROWS 300
#define MAX_DEPTH 64
/* A process is idle if it works for under 1/IDLE_SHARE of the range, unless it was born in it. */
#define IDLE_SHARE 1000

/* The processes that share a name and a parent family. Family 0 is the root. */
struct family {
	guint parent;
	int depth;
	const struct thread_entry *first;
	int64_t count, from, to, work;
	int64_t worth; /* its work, or that of the busiest below it */
	bool is_new;
	struct boot_cell *cells; /* NULL if it is pruned */
};

struct builder {
	struct boot_chart *chart;
	struct store *store;
	GArray *families;
	guint *family_of; /* by thread, or 0 */
	struct intmap by_name, activities;
};

static struct family *family_at(const struct builder *builder, guint index)
{
	return &g_array_index(builder->families, struct family, index);
}

static guint join_family(struct builder *builder, guint parent, const struct thread_entry *leader)
{
	const char *name = store_string_or(builder->store, leader->name, "");

	parent = family_at(builder, parent)->depth < MAX_DEPTH ? parent
							       : family_at(builder, parent)->parent;

	uint64_t key =
		hash_bytes(hash_step(parent, leader->host), name, family_name_length(leader, name));
	guint index = (guint)intmap_get(&builder->by_name, key);

	if (!index) {
		struct family family = { parent, family_at(builder, parent)->depth + 1, leader,
					 .from = FOREVER };

		intmap_set(&builder->by_name, key, index = builder->families->len);
		g_array_append_val(builder->families, family);
	}
	return index;
}

/*
 * Creates the families of a process's ancestors first. Damaged ids could make a loop of parents, so
 * the walk is bounded by the number of threads.
 */
static guint family_for(struct builder *builder, const struct thread_entry *leader)
{
	const struct catalog *catalog = builder->store->catalog;
	g_autoptr(GPtrArray) line = g_ptr_array_new();

	for (; leader && !builder->family_of[leader->id] &&
	       line->len < catalog_count(catalog, ROWS_THREADS);
	     leader = thread_above(catalog, leader))
		g_ptr_array_add(line, (void *)leader);

	guint family = leader ? builder->family_of[leader->id] : 0;

	for (guint i = line->len; i--;) {
		leader = line->pdata[i];
		family = builder->family_of[leader->id] = join_family(builder, family, leader);
	}
	return family;
}

static bool is_wanted(const struct builder *builder, const struct scan *scan,
		      const struct thread_entry *thread)
{
	return !(thread->flags & THREAD_IDLE) && thread->ts < builder->chart->grid.to &&
	       thread_end(builder->store->catalog, thread) > builder->chart->grid.from &&
	       (scan->host == ANY_HOST || scan->host == thread->host) &&
	       (!scan->threads || thread_set_has(scan->threads, thread->id));
}

static void weigh(struct builder *builder, const struct thread_entry *thread)
{
	struct grid grid = builder->chart->grid;
	const struct thread_entry *leader = leader_of(builder->store->catalog, thread);
	guint index = builder->family_of[thread->id] = family_for(builder, leader);
	struct family *family = family_at(builder, index);
	struct lane_totals totals = thread_totals(builder->store, thread, grid.from, grid.to);

	family->count += thread == leader;
	family->from = MIN(family->from, thread->ts);
	family->to = MAX(family->to, thread_end(builder->store->catalog, thread));
	family->work += time_on_cpu(totals.time) +
			(thread->flags & THREAD_KERNEL ? 0 : totals.time[STATE_DISK_SLEEPING]);
	family->is_new |= thread == leader && thread->ts >= grid.from &&
			  (thread->flags & (THREAD_FORKED | THREAD_KERNEL)) == THREAD_FORKED;
}

static int greatest_first(const void *a, const void *b)
{
	return compare_ints(*(const int64_t *)b, *(const int64_t *)a);
}

static void prune(struct builder *builder)
{
	struct grid grid = builder->chart->grid;
	g_autoptr(GArray) worths = g_array_new(FALSE, FALSE, sizeof(int64_t));
	int64_t bar = (grid.to - grid.from) / IDLE_SHARE + 1;

	for (guint i = builder->families->len; --i;) {
		struct family *family = family_at(builder, i),
			      *parent = family_at(builder, family->parent);

		family->worth = MAX(family->worth, family->work + (family->is_new ? bar : 0));
		parent->worth = MAX(parent->worth, family->worth);
		parent->from = MIN(parent->from, family->from);
		g_array_append_val(worths, family->worth);
	}
	g_array_sort(worths, greatest_first);
	bar = worths->len > MAX_ROWS ? MAX(bar, g_array_index(worths, int64_t, MAX_ROWS) + 1) : bar;
	for (guint i = 1; i < builder->families->len; i++) {
		struct family *family = family_at(builder, i);

		family->cells = family->worth >= bar
					? g_new0(struct boot_cell, (size_t)grid.columns)
					: NULL;
		builder->chart->pruned += family->cells ? 0 : family->count;
	}
}

static enum activity activity_of_call(struct builder *builder, uint32_t call)
{
	static const struct {
		const char *pattern;
		enum activity activity;
	} kinds[] = {
		{ "^wait", ACTIVITY_CHILD },
		{ "fork|clone|exec|^exit", ACTIVITY_PROCESSES },
		{ "sock|^(send|recv)(to|from|m|$)|connect|accept|bind|listen|shutdown",
		  ACTIVITY_NETWORK },
		{ "read|write|open|close|stat|sync|link|rename|dir|dents|seek|trunc|access|chmod|"
		  "chown|xattr|splice|sendfile|copy_file|falloc|utime|mount",
		  ACTIVITY_FILES },
	};
	uint64_t known = call ? intmap_get(&builder->activities, call) : ACTIVITY_KERNEL;

	for (size_t i = 0; i <= G_N_ELEMENTS(kinds) && !known; i++)
		if (i == G_N_ELEMENTS(kinds) ||
		    g_regex_match_simple(kinds[i].pattern,
					 store_string_or(builder->store, call, ""), G_REGEX_RAW, 0))
			intmap_set(&builder->activities, call,
				   known = i == G_N_ELEMENTS(kinds) ? ACTIVITY_KERNEL
								    : kinds[i].activity);
	return (enum activity)known;
}

static enum activity activity_of(struct builder *builder, const struct thread_entry *thread,
				 const struct interval_info *info)
{
	enum activity call = activity_of_call(builder, info->label);

	switch (info->state) {
	case STATE_UNKNOWN:
		return ACTIVITIES;
	case STATE_USER:
		return ACTIVITY_USER;
	case STATE_SYSCALL:
		return call == ACTIVITY_CHILD ? ACTIVITY_PROCESSES : call;
	case STATE_IRQ:
		return ACTIVITY_KERNEL;
	case STATE_READY:
		return ACTIVITY_READY;
	default:
		if (call == ACTIVITY_CHILD || call == ACTIVITY_PROCESSES)
			return ACTIVITY_CHILD;
		if (info->state == STATE_DISK_SLEEPING &&
		    (!(thread->flags & THREAD_KERNEL) || info->source == WAKE_DISK))
			return ACTIVITY_DISK;
		return info->source == WAKE_TIMER ? ACTIVITY_TIMER : ACTIVITY_ASLEEP;
	}
}

static void paint(struct builder *builder, const struct thread_entry *thread,
		  struct boot_cell *cells)
{
	struct grid grid = builder->chart->grid;
	struct lane_reader reader;
	int x = MAX(grid_column(grid, thread->ts), 0);
	int64_t edge = grid_time(grid, x + 1);
	double length = (double)(grid.to - grid.from) / grid.columns;

	lane_reader_init(&reader, builder->store, lane_id(LANE_THREAD, thread->id));
	for (const struct interval *at = lane_seek(&reader, grid.from); at && at->ts < grid.to;
	     at = lane_seek(&reader, at->end)) {
		enum activity activity = activity_of(builder, thread, &at->info);

		for (int64_t ts = MAX(at->ts, grid.from);
		     activity < ACTIVITIES && ts < MIN(at->end, grid.to); ts = MIN(at->end, edge)) {
			while (edge <= ts)
				edge = grid_time(grid, ++x + 1);

			double share = (double)(MIN(at->end, edge) - ts) / length;

			cells[x].time[activity] += (float)share;
			builder->chart->loads[x].io_wait += activity == ACTIVITY_DISK ? share : 0;
		}
	}
	lane_reader_clear(&reader);
}

static int latest_first(const void *a, const void *b, void *builder)
{
	const struct family *left = family_at(builder, *(const guint *)a),
			    *right = family_at(builder, *(const guint *)b);

	return left->from != right->from ? compare_ints(right->from, left->from)
					 : compare_ints(right->first->tid, left->first->tid);
}

static void list_rows(struct builder *builder)
{
	g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(guint));
	g_autoptr(GArray) stack = g_array_new(FALSE, TRUE, sizeof(guint));

	for (guint i = 1; i < builder->families->len; i++)
		if (family_at(builder, i)->cells)
			g_array_append_val(shown, i);
	g_array_sort_with_data(shown, latest_first, builder);
	for (g_array_set_size(stack, 1); stack->len;) {
		guint index = g_array_index(stack, guint, stack->len - 1);
		const struct family *family = family_at(builder, index);

		g_array_set_size(stack, stack->len - 1);
		for (guint i = 0; i < shown->len; i++)
			if (family_at(builder, g_array_index(shown, guint, i))->parent == index)
				g_array_append_val(stack, g_array_index(shown, guint, i));
		if (!index)
			continue;

		const char *name = store_string_or(builder->store, family->first->name, "unnamed");
		struct boot_row row = {
			g_strndup(name, family->count > 1 ? family_name_length(family->first, name)
							  : strlen(name)),
			family->depth - 1,
			family->count,
			family->first->id,
			family->from,
			family->to,
			family->work,
			family->cells
		};

		g_array_append_val(builder->chart->processes, row);
	}
}

void boot_chart_add_processes(struct boot_chart *chart, struct store *store,
			      const struct scan *scan)
{
	size_t count = catalog_count(store->catalog, ROWS_THREADS);
	g_autoptr(GArray) families = g_array_new(FALSE, TRUE, sizeof(struct family));
	g_autofree guint *family_of = g_new0(guint, count + 1);
	struct builder builder = { chart, store, g_array_set_size(families, 1), family_of };
	const struct thread_entry *thread;

	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++)
		if (is_wanted(&builder, scan, thread))
			weigh(&builder, thread);
	prune(&builder);
	for (int64_t id = 1;
	     (thread = catalog_thread(store->catalog, id)) && !progress_cancelled(scan->progress);
	     id++) {
		progress_set(scan->progress, id, (int64_t)count);
		if (is_wanted(&builder, scan, thread) && family_at(&builder, family_of[id])->cells)
			paint(&builder, thread, family_at(&builder, family_of[id])->cells);
	}
	list_rows(&builder);
	intmap_clear(&builder.by_name);
	intmap_clear(&builder.activities);
}
