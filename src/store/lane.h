/*
 * A lane is the history of one thread, CPU or counter: intervals with no gap between them, in
 * chunks. Each chunk starts with the running totals of all that came before it, so the totals
 * over any range are the difference of two look-ups, exact at every zoom.
 */
#pragma once

#include "store/states.h"

enum lane_kind {
	LANE_THREAD,
	LANE_CPU,
	LANE_COUNTER,
	LANE_CALLS, /* one depth of a thread's calls, labelled with their sites */
	LANE_KINDS,
};

static inline int64_t lane_id(enum lane_kind kind, int64_t owner)
{
	return wrapping_add((int64_t)((uint64_t)owner * LANE_KINDS), kind);
}

/* Depths above this have lanes. Its own is a running count of the program's other events. */
#define MARKS_DEPTH (-32)
#define CALL_LANES 128

static inline int64_t call_lane_id(int64_t thread, int64_t depth)
{
	return lane_id(LANE_CALLS, thread * CALL_LANES + depth - MARKS_DEPTH);
}

/* The thread of a thread's lane or of its calls', else 0. */
static inline int64_t lane_thread(int64_t lane)
{
	if (lane == NONE || (lane % LANE_KINDS != LANE_THREAD && lane % LANE_KINDS != LANE_CALLS))
		return 0;
	return lane / LANE_KINDS / (lane % LANE_KINDS == LANE_CALLS ? CALL_LANES : 1);
}

/* What holds during an interval. */
struct interval_info {
	uint8_t state, evidence;
	uint8_t source;  /* what ended the wait; in STATE_IRQ, WAKE_THREAD means "its own work" */
	int32_t cpu;     /* where it runs or waits to run; for a wait, where it last ran */
	uint32_t label;  /* a thread's syscall, as a string; a CPU's thread */
	uint32_t peer;   /* the thread that ended the wait */
	uint32_t object; /* what it waits on, or the interrupt's name: see info_object() */
	struct blame blame; /* a cause's label on a thread's interval; read it with cause_of() */
	int64_t value; /* a counter's; the number of threads ready for a CPU; see info_detail() */
};

/* Whether a thread does its own work. */
static inline bool info_is_running(const struct interval_info *info)
{
	return info->state == STATE_USER || info->state == STATE_SYSCALL ||
	       (info->state == STATE_IRQ && info->source == WAKE_THREAD);
}

/* A string, or a late name. */
static inline int64_t info_object(const struct interval_info *info)
{
	return (int32_t)info->object;
}

/*
 * For a wait that `source` ended: how late its timer fired, its request's sector, or how long its
 * packet was on its way from another host. Or NONE.
 */
static inline int64_t info_detail(const struct interval_info *info, enum wake_source source)
{
	return state_is_wait(info->state) && info->source == source && info->value > 0
		       ? info->value - 1
		       : NONE;
}

struct interval {
	int64_t ts, end;
	struct interval_info info;
};

struct lane_totals {
	int64_t time[STATE_COUNT];
	int64_t relabels; /* how often `label` has changed */
	/* The sum of value times time, in two parts so that short ranges keep their precision. */
	double area_before_chunk, area_in_chunk;
};

/* An interval is stored as its differences from the last one of the same state. */
struct lane_codec {
	struct interval_info last[STATE_COUNT];
	struct lane_totals totals;
	uint32_t label;
};

/* Builds one lane's chunks. All zeros, with `id` and `end` set, is an empty lane. */
struct lane_builder {
	int64_t id;
	int64_t start, end; /* of the chunk so far */
	struct bytes chunk;
	struct lane_codec codec;
};

/* Six such chunks fill a page of the store. */
#define LANE_CHUNK_BYTES 1322

/* Adds the interval from the lane's end to `until`, which must be later. */
void lane_append(struct lane_builder *lane, const struct interval_info *info, int64_t until);

/*
 * Appends the chunk so far to `out`, as the store holds it. If `open` is given, it is what has
 * held since the lane's end, and readers extend it to wherever indexing has got to.
 */
void lane_seal(const struct lane_builder *lane, const struct interval_info *open,
	       struct bytes *out);

/* Starts the next chunk. */
static inline void lane_restart(struct lane_builder *lane)
{
	lane->chunk.len = 0;
}

/* Whether a sealed chunk is whole, and is that of this lane and time. */
bool lane_chunk_is_sound(int64_t id, int64_t start, const uint8_t *data, size_t len);

struct lane_decoder {
	struct scanner in;
	struct lane_codec codec; /* its totals are those before `interval` */
	struct interval interval;
	int64_t open_until;
};

/* Checks a sealed chunk, which must outlive the decoder, and stands before its first interval. */
bool lane_decoder_start(struct lane_decoder *decoder, int64_t id, int64_t start,
			struct scanner chunk, int64_t open_until);

/* Moves on until `interval` ends after `ts`. False at the chunk's end, or if `in.bad`. */
bool lane_decoder_reach(struct lane_decoder *decoder, int64_t ts);

/* Moves on, at most to the chunk's end, while `interval` ends before `until` and is in `states`. */
void lane_decoder_skip(struct lane_decoder *decoder, int64_t until, unsigned states);

/* The totals up to `ts`, clamped to the current interval. */
struct lane_totals lane_decoder_totals(const struct lane_decoder *decoder, int64_t ts);
