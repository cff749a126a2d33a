#include "index/cut.h"

#include "index/cut_state.h"

static void put_row(struct cut *cut, enum row_kind kind, const void *row)
{
	cut_note(cut, (const int64_t *)row + 1, row_schemas[kind].width - 1);
	writer_row(cut->writer, kind, row);
}

static void cut_calls(struct cut *cut, const struct thread_entry *thread)
{
	struct depths depths = thread_call_depths(cut->store->catalog, thread);

	for (int64_t depth = depths.first; depth < depths.end; depth++)
		cut_lane(cut, call_lane_id(thread->id, depth));
	if (thread->flags & THREAD_MARKS)
		cut_lane(cut, call_lane_id(thread->id, MARKS_DEPTH));
}

/*
 * A thread from outside the stretch keeps its id and its name, but has no lane, like an idle task.
 */
static void cut_thread(struct cut *cut, const struct thread_entry *thread)
{
	const struct catalog *catalog = cut->store->catalog;
	struct thread_row row = thread_details(catalog, thread);
	struct lane_totals totals = { 0 };

	if (thread->ts > cut->to || thread_end(catalog, thread) < cut->from)
		row.flags = THREAD_IDLE;
	if (!(row.flags & THREAD_IDLE)) {
		totals = cut_lane(cut, lane_id(LANE_THREAD, thread->id));
		cut_calls(cut, thread);
	}
	if (row.ts < cut->from)
		row.flags &= ~THREAD_FORKED;
	if (row.end > cut->to) {
		row.flags &= ~THREAD_DEAD;
		row.exit_ts = row.exit_code = row.exit_signal = NONE;
	}
	memcpy(row.time, totals.time, sizeof row.time);
	row.ts = cut_time(cut, row.ts);
	row.end = cut_time(cut, row.end);
	row.exit_ts = row.exit_ts == NONE ? NONE : cut_time(cut, row.exit_ts);
	row.retid_ts = row.retid_ts == NONE ? NONE : cut_time(cut, row.retid_ts);
	put_row(cut, ROWS_THREADS, &row);
}

static int64_t copy_blob(struct cut *cut, int64_t id)
{
	struct bytes copy = { 0 };
	struct scanner blob;

	if (store_blob(cut->store, id, &blob))
		bytes_append(&copy, blob.at, (size_t)(blob.end - blob.at));
	id = writer_blob(cut->writer, &copy);
	bytes_clear(&copy);
	return id;
}

/* Each of these rows keeps its id. */
static void cut_row(struct cut *cut, enum row_kind kind, const void *stored)
{
	union {
		int64_t id;
		int64_t cells[MAX_ROW_WIDTH];
		struct host_row host;
		struct channel_row channel;
		struct class_row class;
	} row;

	memcpy(&row, stored, row_schemas[kind].width * sizeof(int64_t));
	if (kind == ROWS_HOSTS) {
		row.host.covered_from = cut_time(cut, row.host.covered_from);
		row.host.covered_to = row.host.covered_to > cut->to
					      ? FOREVER
					      : cut_time(cut, row.host.covered_to);
	} else if (kind == ROWS_CHANNELS) {
		row.channel.blob = copy_blob(cut, row.channel.blob);
	} else if (kind == ROWS_CLASSES) {
		row.class.blob = copy_blob(cut, row.class.blob);
		row.class.events = cut->class_events[row.id];
	} else if (kind == ROWS_CPUS || kind == ROWS_COUNTERS) {
		cut_lane(cut, lane_id(kind == ROWS_CPUS ? LANE_CPU : LANE_COUNTER, row.id));
	}
	put_row(cut, kind, &row);
}

/* Returns how many events they lost. */
static int64_t cut_gaps(struct cut *cut)
{
	const struct gap_row *stored;
	int64_t lost = 0;

	for (int64_t id = 0, kept = 0; (stored = catalog_row(cut->store->catalog, ROWS_GAPS, id));
	     id++) {
		struct gap_row gap = *stored;

		if (gap.ts > cut->to || gap.ts + gap.dur < cut->from)
			continue;
		gap.id = kept++;
		gap.ts = cut_time(cut, stored->ts);
		gap.dur = cut_time(cut, stored->ts + stored->dur) - gap.ts;
		lost = wrapping_add(lost, MAX(gap.events, 0));
		put_row(cut, ROWS_GAPS, &gap);
	}
	return lost;
}

static void cut_rows(struct cut *cut)
{
	static const enum row_kind kinds[] = { ROWS_HOSTS,    ROWS_SOURCES,    ROWS_CHANNELS,
					       ROWS_CLASSES,  ROWS_CPUS,       ROWS_NOTES,
					       ROWS_COUNTERS, ROWS_LATE_NAMES, ROWS_SITES };
	const struct catalog *catalog = cut->store->catalog;
	struct trace_row trace = catalog->trace;
	const void *row;

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		for (int64_t at = 0; (row = catalog_row(catalog, kinds[i], at)); at++)
			cut_row(cut, kinds[i], row);
	for (int64_t id = 1; (row = catalog_thread(catalog, id)); id++)
		cut_thread(cut, row);
	trace.start = wrapping_add(trace.start, cut->from);
	trace.until = trace.expected = cut->to - cut->from;
	trace.events = cut->events;
	trace.lost_events = cut_gaps(cut);
	trace.key = 0;
	trace.recorded |= RECORDED_CUT;
	writer_row(cut->writer, ROWS_TRACE, &trace);
}

bool cut_store(struct store *store, const GArray *clues, int64_t from, int64_t to, const char *path,
	       GError **error)
{
	int64_t last_string = store_last_string(store);
	g_autofree bool *strings = g_new0(bool, (size_t)last_string + 1);
	g_autofree int64_t *class_events =
		g_new0(int64_t, catalog_count(store->catalog, ROWS_CLASSES) + 1);
	struct cut cut = { store,
			   writer_new(path, NULL, NULL, error),
			   from,
			   to,
			   .class_events = class_events,
			   .strings = strings,
			   .last_string = last_string };

	if (!cut.writer)
		return false;
	cut_events(&cut);
	for (enum series series = SERIES_EVENTS + 1; series < SERIES_COUNT; series++)
		if (series != SERIES_CLUES)
			cut_records(&cut, series);
	cut_clues(&cut, clues);
	cut_rows(&cut);
	/* Only a cut may lack a string. In any other store, that is damage. */
	for (int64_t id = 1; id <= last_string; id++)
		if (strings[id] && (!is_cut(store->catalog) || store_has_string(store, id)))
			writer_copy_string(cut.writer, (uint32_t)id,
					   store_string_or(store, id, ""));
	return writer_finish(cut.writer, error) && store_check(store, error) &&
	       store_settle(path, error);
}
