#include "store/lane_reader.h"

void lane_reader_init(struct lane_reader *reader, struct store *store, int64_t lane)
{
	*reader = (struct lane_reader){
		.store = store, .id = lane, .first_ts = NONE, .last_chunk = NONE
	};
}

void lane_reader_clear(struct lane_reader *reader)
{
	bytes_clear(&reader->chunk);
}

static bool rewind_chunk(struct lane_reader *reader)
{
	reader->loaded = lane_decoder_start(&reader->decoder, reader->id, reader->chunk_start,
					    scanner_over(reader->chunk.data, reader->chunk.len),
					    reader->store->catalog->trace.until);
	if (!reader->loaded)
		store_damaged(reader->store, "a lane");
	return reader->loaded;
}

static bool load(struct lane_reader *reader, int64_t ts)
{
	if (!store_lane_chunk(reader->store, reader->id, ts, &reader->chunk_start,
			      &reader->chunk)) {
		reader->first_ts = INT64_MAX;
		return reader->loaded = false;
	}
	if (reader->chunk_start > ts)
		reader->first_ts = reader->chunk_start;
	return rewind_chunk(reader);
}

/* Decoding the rest of a chunk only to find that `ts` lies beyond it would double the work. */
static bool is_likely_ahead(const struct lane_reader *reader, int64_t ts)
{
	const struct lane_decoder *decoder = &reader->decoder;
	double done = (double)(decoder->in.at - reader->chunk.data);
	double covered = (double)(decoder->interval.end - reader->chunk_start);

	return reader->chunk_start == reader->last_chunk || reader->chunk.len < LANE_CHUNK_BYTES ||
	       (double)(ts - reader->chunk_start) * done <= covered * 2 * (double)reader->chunk.len;
}

static bool reach(struct lane_reader *reader, int64_t ts)
{
	bool found = lane_decoder_reach(&reader->decoder, ts);

	if (reader->decoder.in.bad)
		store_damaged(reader->store, "a lane");
	return found;
}

const struct interval *lane_seek(struct lane_reader *reader, int64_t ts)
{
	const struct interval *interval = &reader->decoder.interval;

	if (reader->first_ts == INT64_MAX || reader->store->error)
		return NULL;
	ts = MAX(ts, MAX(reader->first_ts, 0));
	if (reader->loaded && ts >= reader->chunk_start && ts < interval->ts)
		rewind_chunk(reader);
	if (reader->loaded && ts >= interval->ts && is_likely_ahead(reader, ts)) {
		if (reach(reader, ts))
			return interval;
		if (reader->chunk_start == reader->last_chunk)
			return NULL;
	}
	if (!load(reader, ts))
		return NULL;
	if (reach(reader, ts))
		return interval;
	store_check_lane_end(reader->store, reader->id, ts);
	reader->last_chunk = reader->chunk_start;
	return NULL;
}

const struct interval *lane_seek_past(struct lane_reader *reader, int64_t ts, int64_t until,
				      unsigned states)
{
	const struct interval *at = lane_seek(reader, ts);

	while (at && at->end < until && states & state_bit(at->info.state)) {
		lane_decoder_skip(&reader->decoder, until, states);
		if (reader->decoder.in.bad || at->end == at->ts ||
		    (at->end < until && states & state_bit(at->info.state)))
			at = lane_seek(reader, at->end);
	}
	return at;
}

struct lane_totals lane_totals_at(struct lane_reader *reader, int64_t ts)
{
	lane_seek(reader, ts);
	return reader->loaded ? lane_decoder_totals(&reader->decoder, ts)
			      : (struct lane_totals){ 0 };
}

struct lane_totals lane_totals_between(const struct lane_totals *earlier,
				       const struct lane_totals *later)
{
	struct lane_totals change = {
		.relabels = wrapping_sub(later->relabels, earlier->relabels),
		.area_in_chunk = (later->area_before_chunk - earlier->area_before_chunk) +
				 (later->area_in_chunk - earlier->area_in_chunk),
	};

	for (size_t i = 0; i < STATE_COUNT; i++)
		change.time[i] = later->time[i] - earlier->time[i];
	return change;
}

struct lane_totals lane_totals_over(struct store *store, int64_t lane, int64_t from, int64_t to)
{
	struct lane_reader reader;

	lane_reader_init(&reader, store, lane);
	struct lane_totals earlier = lane_totals_at(&reader, from);
	struct lane_totals later = lane_totals_at(&reader, to);

	lane_reader_clear(&reader);
	return lane_totals_between(&earlier, &later);
}

bool lane_interval_at(struct store *store, int64_t lane, int64_t ts, struct interval *interval)
{
	struct lane_reader reader;

	lane_reader_init(&reader, store, lane);
	const struct interval *found = lane_seek(&reader, ts);
	bool holds = found && found->ts <= ts;

	if (holds)
		*interval = *found;
	lane_reader_clear(&reader);
	return holds;
}
