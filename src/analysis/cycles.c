#include "analysis/cycles.h"

#include "analysis/spans.h"
#include "base/error.h"
#include "base/intmap.h"
#include "query/table.h"
#include "store/lane_reader.h"

static uint64_t kind_of_wait(const struct interval_info *info)
{
	return state_is_wait(info->state) && info->source
		       ? (uint64_t)info->label << 8 | info->source
		       : 0;
}

/*
 * The wait that separates a thread's cycles: of the kinds that recur, the one with the most time.
 */
static uint64_t resting_wait(struct lane_reader *reader, const struct scan *scan)
{
	struct intmap times = { 0 };
	uint64_t best = 0, most = 0;

	for (const struct interval *at = lane_seek(reader, scan->from); at && at->ts < scan->to;
	     at = lane_seek(reader, at->end)) {
		uint64_t kind = kind_of_wait(&at->info), before = intmap_get(&times, kind);

		if (!kind)
			continue;
		/*
		 * The first wait of each kind adds no time, so that a single long wait cannot win.
		 */
		intmap_set(&times, kind, before ? before + (uint64_t)(at->end - at->ts) : 1);
		if (intmap_get(&times, kind) > most)
			most = intmap_get(&times, best = kind);
	}
	intmap_clear(&times);
	return best;
}

/* A cycle runs from when one such wait was due to end until the next begins. */
static void find_periodic(struct store *store, const struct scan *scan, int64_t thread,
			  GArray *cycles)
{
	struct lane_reader reader;
	struct cycle open = { { NONE, 0, thread, 0 }, NONE, NONE };

	lane_reader_init(&reader, store, lane_id(LANE_THREAD, thread));

	uint64_t rest = resting_wait(&reader, scan);

	for (const struct interval *at = lane_seek(&reader, scan->from);
	     rest && at && at->ts < scan->to; at = lane_seek(&reader, at->end)) {
		if (at->info.state == STATE_UNKNOWN)
			open.head.ts = NONE;
		if (kind_of_wait(&at->info) != rest)
			continue;

		int64_t due = MAX(at->end - MAX(info_detail(&at->info, WAKE_TIMER), 0), at->ts);

		if (open.head.ts != NONE) {
			open.head.dur = at->ts - open.head.ts;
			g_array_append_val(cycles, open);
		}
		open.period = open.head.ts == NONE ? NONE : due - open.head.ts;
		open.head.ts = due;
	}
	lane_reader_clear(&reader);
}

static bool find_pairs(struct store *store, const struct scan *scan, GArray *cycles, GError **error)
{
	struct pairing pairing = pairing_of(scan, CYCLES_BEGIN);

	if (!pairing_check(store, pairing, error))
		return false;

	g_autoptr(GArray) spans = spans_find(store, scan, pairing);

	for (guint i = 0; i < spans->len; i++) {
		const struct span *span = &g_array_index(spans, struct span, i);

		if (span->head.ts < scan->to && span->head.ts + span->head.dur >= scan->from)
			g_array_append_vals(
				cycles, &(struct cycle){ span->head, span->period, span->key }, 1);
	}
	return true;
}

static int slowest_first(const void *a, const void *b)
{
	return compare_ints(((const struct head *)b)->dur, ((const struct head *)a)->dur);
}

static const struct thread_entry *choose_thread(struct store *store, const struct scan *scan,
						GError **error)
{
	const struct thread_entry *thread =
		catalog_thread(store->catalog, scan->arguments[CYCLES_OF_THREAD]);

	if (!thread && scan->arguments[CYCLES_OF_TID] != NONE)
		return resolve_thread(store, scan->host, scan->arguments[CYCLES_OF_TID], scan->from,
				      error);
	if (!thread)
		fail(error, ERROR_USAGE,
		     "cycles needs a thread or two events, as in cycles(192) or cycles(NULL, "
		     "'begin', 'end')");
	return thread;
}

static void keep_tid(struct store *store, GArray *cycles, int64_t tid)
{
	guint kept = 0;

	for (guint i = 0; i < cycles->len; i++)
		if (get_tid(store, &g_array_index(cycles, struct cycle, i).head.ts, SLOT_THREAD) ==
		    tid)
			g_array_index(cycles, struct cycle, kept++) =
				g_array_index(cycles, struct cycle, i);
	g_array_set_size(cycles, kept);
}

GArray *cycles_of(struct store *store, const struct scan *scan, GError **error)
{
	g_autoptr(GArray) cycles = g_array_new(FALSE, FALSE, sizeof(struct cycle));

	if (scan->arguments[CYCLES_BEGIN] == NONE) {
		const struct thread_entry *thread = choose_thread(store, scan, error);

		if (!thread)
			return NULL;
		find_periodic(store, scan, thread->id, cycles);
	} else if (!find_pairs(store, scan, cycles, error)) {
		return NULL;
	} else if (scan->arguments[CYCLES_OF_TID] != NONE) {
		keep_tid(store, cycles, scan->arguments[CYCLES_OF_TID]);
	}
	g_array_sort(cycles, slowest_first);
	for (guint i = 0; i < cycles->len; i++)
		g_array_index(cycles, struct cycle, i).head.id = i + 1;
	return g_steal_pointer(&cycles);
}
