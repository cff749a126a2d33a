/* Every thread's lane, merged by time. A lane is only open while its thread is alive. */
#include "base/heap.h"
#include "query/tables.h"
#include "store/lane_reader.h"

struct row {
	struct head head;
	int64_t state, cpu, syscall, source, waker, object, evidence;
};

struct walker {
	int64_t thread;
	struct lane_reader reader;
};

struct states_cursor {
	struct cursor cursor;
	struct heap unborn, walkers;
	struct row row;
};

static const struct column columns[] = {
	TS_COLUMN("When the state began"),
	DUR_COLUMN("How long it lasted"),
	THREAD_COLUMNS,
	{ "state", CELL_LABEL, UNIT_TEXT, SLOT(row, state), RANK_ESSENTIAL,
	  "user, syscall, irq, ready, sleeping, disk_sleeping, stopped, parked, idle or unknown",
	  .labels = state_names },
	CPU_COLUMN(SLOT(row, cpu), RANK_USEFUL, "Where it ran, or was ready to"),
	{ "syscall", CELL_STRING, UNIT_TEXT, SLOT(row, syscall), RANK_USEFUL,
	  "The call that it was in" },
	{ "source", CELL_LABEL, UNIT_TEXT, SLOT(row, source), RANK_EXTRA, "What ended the wait",
	  .labels = wake_source_names },
	OTHER_THREAD_COLUMNS("waker", SLOT(row, waker), RANK_EXTRA,
			     "The thread that ended the wait"),
	{ "object", CELL_STRING, UNIT_TEXT, SLOT(row, object), RANK_EXTRA,
	  "What it waited on, or the interrupt's name" },
	EVIDENCE_COLUMN(SLOT(row, evidence)),
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

static void walker_free(void *walker)
{
	lane_reader_clear(&((struct walker *)walker)->reader);
	g_free(walker);
}

static void start_walkers(struct states_cursor *own)
{
	const struct scan *scan = &own->cursor.scan;

	while (own->unborn.count &&
	       (!own->walkers.count || own->unborn.entries->key <= own->walkers.entries->key) &&
	       own->unborn.entries->key < scan_ts_to(scan)) {
		const struct thread_entry *thread = heap_pop(&own->unborn);
		struct walker *walker = g_new(struct walker, 1);

		walker->thread = thread->id;
		lane_reader_init(&walker->reader, own->cursor.store,
				 lane_id(LANE_THREAD, thread->id));
		const struct interval *first =
			lane_seek(&walker->reader, MAX(scan->from, scan->ts_from));

		if (first)
			heap_push(&own->walkers, first->ts, thread->id, walker);
		else
			walker_free(walker);
	}
}

static const int64_t *states_next(struct cursor *cursor)
{
	struct states_cursor *own = (struct states_cursor *)cursor;

	start_walkers(own);
	if (!own->walkers.count || own->walkers.entries->key >= scan_ts_to(&cursor->scan))
		return NULL;
	struct walker *walker = own->walkers.entries->item;
	struct interval interval = walker->reader.decoder.interval;
	const struct facts *facts = &interval.facts;
	bool was_woken = facts->state >= STATE_READY && facts->source;

	own->row = (struct row){
		{ interval.ts, interval.end - interval.ts, walker->thread, walker->thread },
		facts->state,
		state_is_wait(facts->state) ? NO_CPU : facts->cpu,
		facts->label,
		was_woken ? facts->source : NONE,
		facts->peer,
		facts->object,
		facts->evidence,
	};
	if (lane_seek(&walker->reader, interval.end))
		heap_rekey(&own->walkers, interval.end, walker->thread);
	else
		walker_free(heap_pop(&own->walkers));
	progress_set(cursor->scan.progress, interval.ts, cursor->store->catalog->trace.until);
	return &own->row.head.ts;
}

static void states_free(struct cursor *cursor)
{
	struct states_cursor *own = (struct states_cursor *)cursor;

	heap_clear(&own->unborn, NULL);
	heap_clear(&own->walkers, walker_free);
	g_free(own);
}

static struct cursor *open_states(struct store *store, const struct table *table G_GNUC_UNUSED,
				  const struct scan *scan, GError **error G_GNUC_UNUSED)
{
	struct states_cursor *own = g_new0(struct states_cursor, 1);
	const struct thread_entry *thread;

	own->cursor = (struct cursor){ states_next, states_free };
	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++)
		if (!(thread->flags & THREAD_IDLE) &&
		    (!scan->threads || thread_set_has(scan->threads, id)) &&
		    thread_end(store->catalog, thread) > MAX(scan->from, scan->ts_from))
			heap_push(&own->unborn, thread->ts, id, (void *)thread);
	return &own->cursor;
}

const struct table table_states = {
	"states",    "Each stretch that a thread spent in one state",
	columns,     ROW_WIDTH(row),
	open_states, .needs = SUBJECT_SWITCHES,
};
