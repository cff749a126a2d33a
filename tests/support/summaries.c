/*
 * usage: summaries STORE
 * Stores the overview's figures, as the indexer does for a large trace. Then compares each thread's
 * stored delegated time with what following its path gives, over the whole trace and parts of it.
 */
#include "analysis/delegated.h"
#include "analysis/figures.h"
#include "analysis/path.h"

#include <stdio.h>

#define PARTS 7

/* Returns how many threads have any. */
static int compare(struct store *store, const struct scan *scan)
{
	g_autofree int64_t *stored = delegated_by_thread(store, scan);
	struct path_sums *sums = path_sums_new();
	const struct thread_entry *thread;
	int count = 0;

	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++) {
		if (leader_of(store->catalog, thread)->flags & THREAD_KERNEL)
			continue;

		int64_t followed =
			path_delegated(store, thread, MAX(scan->from, thread->ts),
				       MIN(scan->to, thread_end(store->catalog, thread)), sums);

		if (followed != stored[id])
			printf("tid %d from %" PRId64 ": %" PRId64 " stored, %" PRId64
			       " followed\n",
			       thread->tid, scan->from, stored[id], followed);
		count += followed > 0;
	}
	path_sums_free(sums);
	return count;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct store *store = argc == 2 && figures_save(argv[1], &error)
				      ? store_open(argv[1], NULL, &error)
				      : NULL;
	struct scan scan = scan_all();

	if (!store) {
		fprintf(stderr, "summaries: %s\n", error ? error->message : "name one store");
		return 1;
	}
	printf("%d threads delegate\n", compare(store, &scan));
	scan.from = store->catalog->trace.until / PARTS * 2;
	scan.to = store->catalog->trace.until / PARTS * 5;
	compare(store, &scan);
	store_close(store);
	return 0;
}
