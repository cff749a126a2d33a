/* Walks one lane of a store. Moving forward is cheap; moving back reads a chunk again. */
#pragma once

#include "store/lane.h"
#include "store/store.h"

struct lane_reader {
	struct store *store;
	int64_t id;
	struct bytes chunk;
	struct lane_decoder decoder;
	bool loaded;
	int64_t chunk_start;
	int64_t first_ts, last_chunk; /* where the lane and its last chunk start, once known */
};

void lane_reader_init(struct lane_reader *reader, struct store *store, int64_t lane);
void lane_reader_clear(struct lane_reader *reader);

/* The first interval that ends after `ts`, or NULL. It is valid until the reader moves. */
const struct interval *lane_seek(struct lane_reader *reader, int64_t ts);

/*
 * The same, but passes over intervals in `states`, a set of state_bit(), that end before `until`.
 */
const struct interval *lane_seek_past(struct lane_reader *reader, int64_t ts, int64_t until,
				      unsigned states);

/* The totals from the lane's start to `ts`. */
struct lane_totals lane_totals_at(struct lane_reader *reader, int64_t ts);

/* `later` less `earlier`, with the whole area in `area_in_chunk`. */
struct lane_totals lane_totals_between(const struct lane_totals *earlier,
				       const struct lane_totals *later);

/* One-off forms of the above. lane_interval_at() is false if no interval holds `ts`. */
struct lane_totals lane_totals_over(struct store *store, int64_t lane, int64_t from, int64_t to);
bool lane_interval_at(struct store *store, int64_t lane, int64_t ts, struct interval *interval);
