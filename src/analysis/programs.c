#include "analysis/programs.h"

#include "analysis/cause.h"
#include "analysis/cells.h"
#include "analysis/lost_time.h"
#include "analysis/requests.h"
#include "analysis/tree.h"
#include "base/intmap.h"

/* What a thread's lane alone does not tell. */
struct waits {
	int64_t lock, answer;
	int64_t answered_until;
};

struct sums {
	const struct scan *scan;
	struct waits *waits; /* by thread */
};

static bool is_lock(const struct cause *cause)
{
	return cause->resource == RESOURCE_LOCK;
}

static void add_lock(void *data, const struct lost_time *lost)
{
	const struct sums *sums = data;

	sums->waits[lost->worst.head.thread].lock +=
		lost_time_within(lost, sums->scan->from, sums->scan->to);
}

/* Requests that overlap on one thread count once. A guessed one may be just a wait for news. */
static void add_answers(struct store *store, const struct sums *sums)
{
	struct scan scan = scan_within(sums->scan);

	scan.ordered = true;

	struct cursor *cursor = cursor_open(store, table_named("requests"), &scan, NULL);

	for (const struct request_record *request; (request = (const void *)cursor_next(cursor));) {
		if (request->side != SIDE_CLIENT || request->evidence ||
		    !catalog_thread(store->catalog, request->head.thread))
			continue;

		struct waits *waits = &sums->waits[request->head.thread];
		int64_t from = MAX(MAX(request->head.ts, scan.from), waits->answered_until);

		waits->answered_until = MAX(from, MIN(request_end(request), scan.to));
		waits->answer += waits->answered_until - from;
	}
	cursor_close(cursor, NULL);
}

static struct program program_of(struct store *store, const struct thread_entry *thread,
				 const struct sums *sums)
{
	struct lane_totals totals = thread_totals(store, thread, MAX(sums->scan->from, 0),
						  MIN(sums->scan->to, store->catalog->trace.until));
	const struct waits *waits = &sums->waits[thread->id];
	int64_t lock = MIN(waits->lock, totals.time[STATE_SLEEPING]);
	struct program program = { thread->id,
				   1,
				   (thread->flags & THREAD_KERNEL) != 0,
				   { time_on_cpu(totals.time), totals.time[STATE_READY],
				     totals.time[STATE_DISK_SLEEPING], lock,
				     MIN(waits->answer, totals.time[STATE_SLEEPING] - lock) } };

	/* The kernel's threads wait for work in uninterruptible sleep too. */
	if (program.is_kernel)
		program.time[PROGRAM_DISK] = 0;
	for (size_t i = 0; i < PROGRAM_TIMES; i++)
		program.total += program.time[i];
	return program;
}

static void merge(struct program *into, const struct program *own, int64_t *most)
{
	for (size_t i = 0; i < PROGRAM_TIMES; i++)
		into->time[i] += own->time[i];
	into->total += own->total;
	into->threads++;
	into->is_kernel = own->is_kernel;
	into->thread = own->total > *most ? own->thread : into->thread;
	*most = MAX(*most, own->total);
}

static int greatest_first(const void *a, const void *b)
{
	return compare_ints(((const struct program *)b)->total, ((const struct program *)a)->total);
}

GArray *programs_of(struct store *store, const struct scan *scan, int64_t *tracer_time)
{
	const struct catalog *catalog = store->catalog;
	g_autofree struct waits *waits =
		g_new0(struct waits, catalog_count(catalog, ROWS_THREADS) + 1);
	g_autoptr(GArray) most = g_array_new(FALSE, TRUE, sizeof(int64_t));
	GArray *programs = g_array_new(FALSE, TRUE, sizeof(struct program));
	struct sums sums = { scan, waits };
	struct intmap places = { 0 };
	const struct thread_entry *thread;

	lost_time_each(store, scan, (struct lost_time_search){ is_lock, add_lock, &sums });
	add_answers(store, &sums);
	*tracer_time = 0;
	for (int64_t id = 1;
	     (thread = catalog_thread(catalog, id)) && !progress_cancelled(scan->progress); id++) {
		if (thread->flags & THREAD_IDLE ||
		    (scan->threads && !thread_set_has(scan->threads, id)) ||
		    (scan->host != ANY_HOST && thread->host != scan->host))
			continue;

		struct program own = program_of(store, thread, &sums);
		uint64_t key =
			hash_step(thread->host + 1U,
				  own.is_kernel ? UINT64_MAX : leader_of(catalog, thread)->name);

		if (!own.total || is_tracer(store, thread)) {
			*tracer_time += own.time[PROGRAM_RUNNING];
			continue;
		}
		if (!intmap_get(&places, key)) {
			intmap_set(&places, key, programs->len + 1);
			g_array_set_size(most, g_array_set_size(programs, programs->len + 1)->len);
		}
		merge(&g_array_index(programs, struct program, intmap_get(&places, key) - 1), &own,
		      &g_array_index(most, int64_t, intmap_get(&places, key) - 1));
	}
	intmap_clear(&places);
	g_array_sort(programs, greatest_first);
	return programs;
}
