/* Copies what grows with the trace: its events, records and lanes. */
#include "event/block.h"
#include "index/cut_state.h"
#include "store/lane_reader.h"

void cut_note(struct cut *cut, const int64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (numbers[i] > 0 && numbers[i] <= cut->last_string)
			cut->strings[numbers[i]] = true;
}

static bool overlaps(const struct cut *cut, const struct chunk *chunk)
{
	return chunk->first_ts <= cut->to && chunk->end >= cut->from;
}

void cut_events(struct cut *cut)
{
	const GPtrArray *blocks = cut->store->catalog->chunks[SERIES_EVENTS];

	for (guint i = 0; i < blocks->len; i++) {
		const struct chunk *block = blocks->pdata[i];
		const struct block *events =
			overlaps(cut, block) ? store_block(cut->store, block) : NULL;

		for (guint j = 0; events && j < events->count; j++) {
			struct block_entry entry = block_at(events, j);

			entry.event.class = store_class(cut->store, entry.class);
			if (entry.event.ts < cut->from || entry.event.ts > cut->to ||
			    !entry.event.class)
				continue;
			cut->first_event = cut->events++ ? cut->first_event : block->first_id + j;
			cut->class_events[entry.class]++;
			entry.event.ts -= cut->from;
			writer_events(cut->writer, &entry.event, &entry.thread, 1);
		}
	}
}

/* NONE if the copy lacks that event. */
static int64_t event_number(const struct cut *cut, int64_t number)
{
	return number >= cut->first_event && number - cut->first_event < cut->events
		       ? number - cut->first_event
		       : NONE;
}

/* False if its worst instance, which proves the rest, lies outside. */
static bool cut_stall(const struct cut *cut, struct stall_record *stall, const struct head *whole)
{
	int64_t worst_end = cut_time(cut, wrapping_add(stall->worst_ts, stall->worst_dur));
	double share = (double)stall->head.dur / (double)MAX(whole->dur, 1);

	stall->worst_ts = cut_time(cut, stall->worst_ts);
	stall->worst_dur = worst_end - stall->worst_ts;
	if (stall->head.dur < whole->dur) {
		stall->lost = MAX((int64_t)((double)stall->lost * share), stall->worst_dur);
		stall->count = MAX((int64_t)((double)stall->count * share), 1);
	}
	return stall->worst_dur > 0;
}

static bool cut_members(const struct cut *cut, enum series series, void *record,
			const struct head *whole)
{
	struct syscall_record *call = record;
	bool ends_later = wrapping_add(whole->ts, dur_extent(whole->dur)) > cut->to;

	switch (series) {
	case SERIES_SYSCALLS:
	case SERIES_FILE_OPS:
		if (call->entry == NONE || call->exit == NONE ||
		    event_number(cut, wrapping_add(call->entry, call->exit)) == NONE)
			call->exit = NONE;
		call->entry = event_number(cut, call->entry);
		if (call->head.dur < 0)
			call->ready = call->blocked = NONE;
		if (ends_later) {
			call->ret = NONE;
			call->error = 0;
		}
		return true;
	case SERIES_SPANS:
		((struct span_record *)record)->event =
			event_number(cut, ((struct span_record *)record)->event);
		return true;
	case SERIES_SWITCHES:
		if (ends_later)
			((struct switch_record *)record)->closed = false;
		return true;
	case SERIES_DISK:
		if (ends_later)
			((struct disk_record *)record)->error = NONE;
		return true;
	case SERIES_REQUESTS:
		if (ends_later)
			((struct request_record *)record)->outcome = OUTCOME_PENDING;
		return whole->ts >= cut->from;
	default:
		return series != SERIES_STALLS || cut_stall(cut, record, whole);
	}
}

/* Whether a record that crosses an edge keeps the part inside. If not, it loses its length. */
static bool is_clipped(enum series series)
{
	return series == SERIES_CLUES || series == SERIES_STALLS || series == SERIES_EPISODES ||
	       series == SERIES_SOCKETS || series == SERIES_LINKS;
}

static void cut_record(struct cut *cut, enum series series, int64_t *record)
{
	struct head *head = (struct head *)record, whole = *head;
	int64_t end = wrapping_add(whole.ts, dur_extent(whole.dur));

	if (whole.ts > cut->to || (end <= cut->from && whole.ts < cut->from))
		return;
	head->ts = cut_time(cut, whole.ts);
	head->dur = cut_time(cut, end) - head->ts;
	if (whole.dur < 0 || (head->dur < whole.dur && !is_clipped(series)))
		head->dur = open_dur(head->dur);
	if (!cut_members(cut, series, record, &whole))
		return;
	cut_note(cut, record + HEAD_WIDTH, series_width(series) - HEAD_WIDTH);
	writer_record(cut->writer, series, head);
}

void cut_records(struct cut *cut, enum series series)
{
	const GPtrArray *chunks = cut->store->catalog->chunks[series];
	g_autofree int64_t *records = g_new(int64_t, CHUNK_RECORDS * series_width(series));

	for (guint i = 0; i < chunks->len; i++) {
		const struct chunk *chunk = chunks->pdata[i];

		/* The chunks of syscalls are listed as file operations too. */
		if (chunk->series != series || !overlaps(cut, chunk) ||
		    !store_records(cut->store, chunk, ALL_SLOTS, records))
			continue;
		for (size_t j = 0; j < chunk->count; j++)
			cut_record(cut, series, records + j * series_width(series));
	}
}

void cut_clues(struct cut *cut, const GArray *clues)
{
	for (guint i = 0; i < clues->len; i++) {
		struct clue_record clue = g_array_index(clues, struct clue_record, i);

		cut_record(cut, SERIES_CLUES, (int64_t *)&clue);
	}
}

/* A timer's lateness and a packet's flight count back from the wait's end, which may move. */
static struct interval_info info_until(const struct interval *interval, int64_t to)
{
	struct interval_info info = interval->info;

	if (interval->end > to &&
	    (info_detail(&info, WAKE_TIMER) != NONE || info_detail(&info, WAKE_NETWORK) != NONE))
		info.value = MAX(info.value - (interval->end - to), 1);
	return info;
}

struct lane_totals cut_lane(struct cut *cut, int64_t id)
{
	struct lane_builder lane = { .id = id, .end = NONE };
	struct lane_reader reader;
	/* A change at the very end is in the lane of a counter or of marks. */
	int64_t to = cut->to + (id % LANE_KINDS >= LANE_COUNTER);

	lane_reader_init(&reader, cut->store, id);
	for (const struct interval *at = lane_seek(&reader, cut->from); at && at->ts < to;
	     at = lane_seek(&reader, at->end)) {
		const struct interval_info info = info_until(at, to);

		if (lane.end == NONE)
			lane.end = cut_time(cut, at->ts);
		cut_note(cut, (const int64_t[]){ info.label, info.object, info.blame.object }, 3);
		writer_interval(cut->writer, &lane, &info, MIN(at->end, to) - cut->from);
	}
	writer_lane(cut->writer, &lane, NULL);
	bytes_clear(&lane.chunk);
	lane_reader_clear(&reader);
	return lane.codec.totals;
}
