/* Lanes are merged by time if need be, and each is only open while its thread is alive. */
#include "analysis/intervals.h"

#include "analysis/clues.h"
#include "base/heap.h"
#include "store/lane_reader.h"

struct walker {
	const struct thread_entry *thread;
	struct lane_reader reader;
};

struct intervals_cursor {
	struct cursor cursor;
	struct heap unborn, walkers;
	size_t thread_count;
	bool only_waits;
	const struct clues *clues; /* NULL if no cause will be read */
	struct interval_row row;
};

static void walker_free(void *walker)
{
	lane_reader_clear(&((struct walker *)walker)->reader);
	g_free(walker);
}

/* The walker's next wanted interval that ends after `ts`, or NULL. */
static const struct interval *advance(const struct intervals_cursor *own, struct walker *walker,
				      int64_t ts)
{
	const struct scan *scan = &own->cursor.scan;
	int64_t least = MAX(scan->min_dur, scan->cutoff ? scan->cutoff->min_dur : 0),
		until = scan_ts_to(scan);
	const struct interval *next;

	while ((next = lane_seek_past(&walker->reader, ts, until,
				      own->only_waits ? WAKEFUL_STATES : 0)) &&
	       next->ts < until) {
		if (next->end - next->ts >= least &&
		    (!own->only_waits || state_is_wait(next->info.state)))
			return next;
		ts = next->end;
	}
	return NULL;
}

static void start_walkers(struct intervals_cursor *own)
{
	const struct scan *scan = &own->cursor.scan;

	while (own->unborn.count &&
	       (!own->walkers.count ||
		(scan->ordered && own->unborn.entries->key <= own->walkers.entries->key)) &&
	       own->unborn.entries->key < scan_ts_to(scan) && !progress_cancelled(scan->progress)) {
		const struct thread_entry *thread = heap_pop(&own->unborn);
		struct walker *walker = g_new(struct walker, 1);

		walker->thread = thread;
		lane_reader_init(&walker->reader, own->cursor.store,
				 lane_id(LANE_THREAD, thread->id));

		const struct interval *first = advance(own, walker, MAX(scan->from, scan->ts_from));

		if (first)
			heap_push(&own->walkers, first->ts, thread->id, walker);
		else
			walker_free(walker);
	}
}

static const int64_t *intervals_next(struct cursor *cursor)
{
	struct intervals_cursor *own = (struct intervals_cursor *)cursor;

	start_walkers(own);
	if (!own->walkers.count)
		return NULL;

	struct walker *walker = own->walkers.entries->item;
	const struct interval *interval = &walker->reader.decoder.interval;
	const struct interval_info *info = &interval->info;
	bool has_source = info->state >= STATE_READY && (info->source || own->only_waits);
	struct blame blame = own->clues ? cause_of_most(own->clues, walker->thread, interval).blame
					: (struct blame){ 0 };

	own->row = (struct interval_row){
		{ interval->ts, interval->end - interval->ts, walker->thread->id,
		  walker->thread->id },
		info->state,
		state_is_wait(info->state) ? NO_CPU : info->cpu,
		info->label,
		has_source ? info->source : NONE,
		info->peer,
		info_object(info),
		info_detail(info, WAKE_TIMER),
		info_detail(info, WAKE_DISK),
		info->evidence,
		blame.cause,
		blame.culprit,
	};
	if ((interval = advance(own, walker, interval->end)))
		heap_rekey(&own->walkers, interval->ts, walker->thread->id);
	else
		walker_free(heap_pop(&own->walkers));
	if (cursor->scan.ordered)
		progress_set(cursor->scan.progress, own->row.head.ts,
			     cursor->store->catalog->trace.until);
	else
		progress_set(cursor->scan.progress,
			     (int64_t)(own->thread_count - own->unborn.count),
			     (int64_t)own->thread_count);
	return &own->row.head.ts;
}

static void intervals_free(struct cursor *cursor)
{
	struct intervals_cursor *own = (struct intervals_cursor *)cursor;

	heap_clear(&own->unborn, NULL);
	heap_clear(&own->walkers, walker_free);
	g_free(own);
}

struct cursor *open_intervals(struct store *store, const struct table *table G_GNUC_UNUSED,
			      const struct scan *scan, GError **error G_GNUC_UNUSED)
{
	struct intervals_cursor *own = g_new0(struct intervals_cursor, 1);
	const struct thread_entry *thread;

	own->cursor = (struct cursor){ intervals_next, intervals_free };
	if (scan->slots &
	    (slot_bit(SLOT(interval_row, cause)) | slot_bit(SLOT(interval_row, culprit))))
		own->clues = clues_of(store);
	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++)
		if (!(thread->flags & THREAD_IDLE) &&
		    (!scan->threads || thread_set_has(scan->threads, id)) &&
		    thread_end(store->catalog, thread) > MAX(scan->from, scan->ts_from))
			heap_push(&own->unborn, thread->ts, id, (void *)thread);
	own->thread_count = own->unborn.count;
	return &own->cursor;
}

struct cursor *open_waits(struct store *store, const struct table *table, const struct scan *scan,
			  GError **error)
{
	struct cursor *cursor = open_intervals(store, table, scan, error);

	((struct intervals_cursor *)cursor)->only_waits = true;
	return cursor;
}
