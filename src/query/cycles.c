#include "query/cycles.h"

#include "base/error.h"
#include "base/intmap.h"
#include "query/tables.h"
#include "store/lane_reader.h"

/* Beginnings with no end pile up, if the events are not a pair. */
#define MAX_OPEN 100000

static uint64_t kind_of_wait(const struct facts *facts)
{
	return state_is_wait(facts->state) && facts->source
		       ? (uint64_t)facts->label << 8 | facts->source
		       : 0;
}

/* The kind of wait between cycles: that in which it spends most time, if that recurs. */
static uint64_t resting_wait(struct lane_reader *reader, const struct scan *scan)
{
	struct intmap times = { 0 };
	uint64_t best = 0, most = 0;

	for (const struct interval *at = lane_seek(reader, scan->from); at && at->ts < scan->to;
	     at = lane_seek(reader, at->end)) {
		uint64_t kind = kind_of_wait(&at->facts), before = intmap_get(&times, kind);

		if (!kind)
			continue;
		/* The first of each kind counts for nothing, so that one long wait cannot win. */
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
		if (at->facts.state == STATE_UNKNOWN)
			open.head.ts = NONE;
		if (kind_of_wait(&at->facts) != rest)
			continue;

		int64_t due = MAX(at->end - MAX(facts_detail(&at->facts, WAKE_TIMER), 0), at->ts);

		if (open.head.ts != NONE) {
			open.head.dur = at->ts - open.head.ts;
			g_array_append_val(cycles, open);
		}
		open.period = open.head.ts == NONE ? NONE : due - open.head.ts;
		open.head.ts = due;
	}
	lane_reader_clear(&reader);
}

struct pairing {
	struct store *store;
	int64_t begin, end; /* strings */
	const char *field;
	GHashTable *open; /* by key: a GArray of the times of beginnings */
	int64_t last_begin;
};

static bool find_event(struct store *store, const char *name, const char *field, int64_t *id,
		       GError **error)
{
	const struct class_row *class;

	*id = store_find_string(store, name);
	for (int64_t i = 0; (class = catalog_row(store->catalog, ROWS_CLASSES, i)); i++)
		if (class->name == *id && *id) {
			const struct event_class *layout = store_class(store, (uint32_t)i);

			return !field ||
			       (layout && (event_class_field(layout, field) ||
					   event_class_context(layout, field))) ||
			       fail(error, ERROR_USAGE, "the event '%s' has no field '%s'", name,
				    field);
		}
	return fail(error, ERROR_USAGE,
		    "the trace has no event called '%s'; the table 'Events by name' lists them",
		    name);
}

/* What pairs an event with another. *number is the field's value, if it is one. */
static uint64_t key_of(const struct pairing *pairing, const int64_t *row, int64_t *number)
{
	const struct event *event =
		pairing->field ? store_event(pairing->store, row[SLOT_ID]) : NULL;
	const struct field *field = event ? event_class_field(event->class, pairing->field) : NULL;

	field = event && !field ? event_class_context(event->class, pairing->field) : field;
	*number = field && field_is_int(field) ? event_int(event, field, 0) : NONE;
	if (!field || *number != NONE)
		return (uint64_t)(field ? *number : row[SLOT_THREAD]);

	const uint8_t *start = event_at(event, field);
	struct slice text = field_is_text(field)
				    ? event_text(event, field)
				    : (struct slice){ (const char *)start,
						      (size_t)(event_after(event, field) - start) };

	return hash_bytes(0, text.text, text.len);
}

/* Pairs on one thread nest. One event given as both ends closes a cycle and opens the next. */
static void pair_event(struct pairing *pairing, const int64_t *row, int64_t name, GArray *cycles)
{
	int64_t number;
	uint64_t key = key_of(pairing, row, &number);
	GArray *starts = g_hash_table_lookup(pairing->open, &key);

	if (name == pairing->end && starts) {
		struct cycle cycle = g_array_index(starts, struct cycle, starts->len - 1);

		cycle.head.dur = row[SLOT_TS] - cycle.head.ts;
		cycle.head.thread = row[SLOT_THREAD];
		g_array_append_val(cycles, cycle);
		if (!g_array_set_size(starts, starts->len - 1)->len) {
			g_hash_table_remove(pairing->open, &key);
			starts = NULL;
		}
	}
	if (name != pairing->begin ||
	    (starts ? starts->len : g_hash_table_size(pairing->open)) >= MAX_OPEN)
		return;
	if (!starts) {
		starts = g_array_new(FALSE, FALSE, sizeof(struct cycle));
		g_hash_table_insert(pairing->open, g_memdup2(&key, sizeof key), starts);
	}
	g_array_append_vals(starts,
			    &(struct cycle){ { row[SLOT_TS] },
					     pairing->last_begin == NONE
						     ? NONE
						     : row[SLOT_TS] - pairing->last_begin,
					     number },
			    1);
	pairing->last_begin = row[SLOT_TS];
}

static const char *name_argument(const struct scan *scan, size_t index)
{
	return scan->arguments[index] == NONE ? NULL
					      : g_quark_to_string((GQuark)scan->arguments[index]);
}

static bool find_pairs(struct store *store, const struct scan *scan, GArray *cycles, GError **error)
{
	const char *begin = name_argument(scan, CYCLES_BEGIN),
		   *end = name_argument(scan, CYCLES_END);
	g_autoptr(GHashTable) open = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
							   (GDestroyNotify)g_array_unref);
	struct pairing pairing = { store, 0, 0, name_argument(scan, CYCLES_ID), open, NONE };
	size_t name = table_column(&table_events, "name", NULL)->slot;
	struct scan events = scan_within(scan);

	if (!find_event(store, begin, pairing.field, &pairing.begin, error) ||
	    !find_event(store, end ? end : begin, pairing.field, &pairing.end, error))
		return false;
	events.host = scan->host;

	struct cursor *cursor = cursor_open(store, &table_events, &events, NULL);

	for (const int64_t *row; (row = cursor_next(cursor));)
		if (row[name] == pairing.begin || row[name] == pairing.end)
			pair_event(&pairing, row, row[name], cycles);
	return cursor_close(cursor, error);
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
