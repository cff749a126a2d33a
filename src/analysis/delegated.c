/*
 * The indexer has worked out most of it: see model/delegation.h. Paths are followed for the rest.
 */
#include "analysis/delegated.h"

#include "analysis/path.h"
#include "query/parallel.h"

/* A part of one thread's life whose path is to be followed. */
struct walk {
	const struct thread_entry *thread;
	int64_t from, to;
	int64_t result;
};

struct tally {
	struct store *store;
	const struct scan *scan;
	int64_t *delegated;
	GArray *walks;
	struct path_sums *sums;
};

static bool is_wanted(const struct tally *tally, const struct thread_entry *thread)
{
	const struct thread_entry *leader = leader_of(tally->store->catalog, thread);

	return !(leader->flags & THREAD_KERNEL) &&
	       (!tally->scan->threads || thread_set_has(tally->scan->threads, leader->id));
}

static void add_walk(struct tally *tally, const struct thread_entry *thread, int64_t from,
		     int64_t to)
{
	struct walk walk = { thread, MAX(MAX(from, tally->scan->from), thread->ts),
			     MIN(MIN(to, tally->scan->to),
				 thread_end(tally->store->catalog, thread)) };

	if (walk.from < walk.to && is_wanted(tally, thread))
		g_array_append_val(tally->walks, walk);
}

/* Before this time, the records are not to be used. */
static int64_t doubtful_until(struct store *store)
{
	struct scan scan = scan_all();
	int64_t until = store->catalog->trace.complete ? 0 : FOREVER;

	scan.ts_to = 1;

	struct cursor *cursor = cursor_open(store, table_named("delegations"), &scan, NULL);

	for (const struct head *head; (head = (const void *)cursor_next(cursor));)
		if (!head->thread)
			until = MAX(until, dur_extent(head->dur));
	cursor_close(cursor, NULL);
	return until;
}

static void add_records(struct tally *tally, int64_t from)
{
	struct scan scan = scan_within(tally->scan);

	scan.from = MAX(scan.from, from);

	struct cursor *cursor = cursor_open(tally->store, table_named("delegations"), &scan, NULL);

	for (const struct delegation_record *record;
	     (record = (const void *)cursor_next(cursor));) {
		const struct head *head = &record->head;
		const struct thread_entry *thread =
			catalog_thread(tally->store->catalog, head->thread);
		int64_t end = head->ts + dur_extent(head->dur);

		if (!thread)
			continue;
		if (record->running == NONE || head->dur < 0 || head->ts < scan.from ||
		    end > scan.to)
			add_walk(tally, thread, MAX(head->ts, scan.from), end);
		else if (is_wanted(tally, thread))
			tally->delegated[thread->id] =
				wrapping_add(tally->delegated[thread->id], record->running);
	}
	cursor_close(cursor, NULL);
}

static void take_walk(struct store *store, int64_t index, void *data)
{
	const struct tally *tally = data;
	struct walk *walk = &g_array_index(tally->walks, struct walk, index);

	progress_set(tally->scan->progress, index, tally->walks->len);
	if (!progress_cancelled(tally->scan->progress))
		walk->result =
			path_delegated(store, walk->thread, walk->from, walk->to, tally->sums);
}

static int youngest_first(const void *a, const void *b)
{
	return compare_ints(((const struct walk *)b)->thread->id,
			    ((const struct walk *)a)->thread->id);
}

int64_t *delegated_by_thread(struct store *store, const struct scan *scan)
{
	g_autoptr(GArray) walks = g_array_new(FALSE, FALSE, sizeof(struct walk));
	struct tally tally = { store, scan,
			       g_new0(int64_t, catalog_count(store->catalog, ROWS_THREADS) + 1),
			       walks, path_sums_new() };
	int64_t trusted_from = doubtful_until(store);
	const struct thread_entry *thread;

	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++)
		add_walk(&tally, thread, 0, trusted_from);
	add_records(&tally, trusted_from);
	g_array_sort(walks, youngest_first);
	parallel_for(store, walks->len, take_walk, &tally);
	for (guint i = 0; i < walks->len; i++) {
		const struct walk *walk = &g_array_index(walks, struct walk, i);

		tally.delegated[walk->thread->id] =
			wrapping_add(tally.delegated[walk->thread->id], walk->result);
	}
	path_sums_free(tally.sums);
	return tally.delegated;
}
