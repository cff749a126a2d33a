/*
 * The state that the parts of an input share. A heap holds each stream by the epoch time of its
 * next event. Streams report a gap as they read up to it, so always before the merge gets there;
 * gaps wait in heaps of their own.
 */
#pragma once

#include "base/heap.h"
#include "event/feed.h"
#include "input/options.h"

struct copy {
	struct event event;
	uint8_t data[];
};

struct lead {
	struct stream *stream;
	struct event event; /* the stream's next event */
	struct copy *held;  /* what `event` points into, once the stream has moved on */
	GQueue ahead;       /* copies of the events after that */
	bool has_event, exhausted;
};

struct input {
	struct intake intake;
	struct lead *leads;
	struct heap order, opening, closing;
	struct lead *current; /* whose event was given out last */
	struct event peeked;
	int64_t now;      /* the time of the last event given out */
	int64_t next_gap; /* no gap opens or closes before this */
	int64_t start, total_bytes, gap_count;
	size_t ahead_bytes;
	/* The epoch time after which a stream that is yet to grow may have events. */
	int64_t horizon;
	bool holds_back;
	bool ends_early; /* the horizon is the end of a window, and the trace goes on */
};

static inline int64_t saturating_add(int64_t a, int64_t b)
{
	int64_t sum;

	if (__builtin_add_overflow(a, b, &sum))
		return b < 0 ? INT64_MIN : INT64_MAX;
	return sum;
}

static inline int64_t epoch_time(const struct stream *stream, int64_t ns)
{
	int64_t own = saturating_add(ns, stream->clock_offset);

	return G_UNLIKELY(stream->correction) ? clock_correct(stream->correction, own) : own;
}

static inline int64_t since_start(const struct input *input, int64_t epoch)
{
	return MIN(saturating_add(epoch, -input->start), FOREVER - 1);
}

/* An intake with no streams yet, and with the warnings of `discovery`. */
struct intake input_new_intake(const struct discovery *discovery,
			       const struct input_options *options);

/* Takes over the gaps that a stream has reported. */
void gaps_take(struct input *input, struct stream *stream);

/* Opens and closes gaps in time order, up to `ts`. */
void gaps_tell(struct input *input, int64_t ts, const struct gap_listener *listener);

/*
 * Closes all gaps at the trace's end. One that starts there is reported only if it lost something.
 */
void gaps_finish(struct input *input, const struct gap_listener *listener);

/* Drops or shortens the gaps that have not opened yet, to leave nothing before `ts`. */
void gaps_skip(struct input *input, int64_t ts);

bool gaps_open_before(const struct input *input, const struct channel *channel, int32_t cpu,
		      int64_t ts);
void gaps_clear(struct input *input);

/* Reads the stream's next event, which may lie beyond those looked at ahead. False at its end. */
static inline bool lead_pull(struct input *input, struct lead *lead, struct event *event)
{
	lead->exhausted = lead->exhausted || !lead->stream->next(lead->stream, event);
	if (G_UNLIKELY(lead->stream->gaps))
		gaps_take(input, lead->stream);
	return !lead->exhausted;
}

/* Makes the next event the lead's own. False if there is none. */
static inline bool lead_advance(struct input *input, struct lead *lead)
{
	if (G_UNLIKELY(lead->held)) {
		input->ahead_bytes -= sizeof *lead->held + lead->held->event.size;
		g_free(lead->held);
		lead->held = g_queue_pop_head(&lead->ahead);
	}
	if (G_LIKELY(!lead->held))
		return lead->has_event = lead_pull(input, lead, &lead->event);
	lead->event = lead->held->event;
	return true;
}
