/*
 * One wrong bit or digit can put an event hours from all the others. In a file that is mostly in
 * order, its neighbours give it away: they lie close together, and it lies far outside the trace.
 */
#pragma once

#include "base/base.h"

#define SPIKE_LEAST_EVENTS 100
#define SPIKE_DISTANCE SECOND
#define SPIKE_NEIGHBOURS (10 * MILLISECOND)

/* The times that were taken for good, in the file's order. It starts as zeros. */
struct good_times {
	int64_t count, least, most, previous;
};

static inline void good_times_add(struct good_times *good, int64_t ts)
{
	good->least = good->count ? MIN(good->least, ts) : ts;
	good->most = MAX(good->most, ts);
	good->previous = ts;
	good->count++;
}

/* Whether an event must wait for the next to be judged. */
static inline bool is_far_out(const struct good_times *good, int64_t ts)
{
	return G_UNLIKELY(ts > good->most + SPIKE_DISTANCE || ts < good->least - SPIKE_DISTANCE) &&
	       good->count >= SPIKE_LEAST_EVENTS;
}

/* Whether the event before one at `next`, which was far out, is damaged. */
static inline bool was_spike(const struct good_times *good, int64_t next)
{
	return next >= good->previous && next - good->previous < SPIKE_NEIGHBOURS;
}
