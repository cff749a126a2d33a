/* Merges the streams by time. */
#include "input/input.h"
#include "input/input_state.h"

const struct event *input_next(struct input *input, const struct gap_listener *listener)
{
	struct lead *lead = g_steal_pointer(&input->current);

	if (lead && lead_advance(input, lead))
		heap_rekey(&input->order, epoch_time(lead->stream, lead->event.ts),
			   lead - input->leads);
	else if (lead)
		heap_pop(&input->order);
	if (G_UNLIKELY(!input->order.count || input->order.entries->key > input->horizon)) {
		if (!input->holds_back)
			gaps_finish(input, listener);
		return NULL;
	}
	int64_t own = since_start(input, input->order.entries->key);
	int64_t ts = MAX(own, input->now);

	if (G_UNLIKELY(input->next_gap <= ts))
		gaps_tell(input, ts, listener);
	lead = input->current = input->order.entries->item;
	lead->event.ts = input->now = ts;
	lead->event.skew = wrapping_sub(own, ts);
	return &lead->event;
}

/*
 * The output of input_read(). It takes only events with epoch times from `last` and before `end`.
 */
struct batch {
	struct event *at, *full;
	int64_t start, last, end;
};

static inline void add_to_batch(struct batch *batch, const struct event *event, int64_t epoch)
{
	*batch->at = *event;
	batch->at->skew = 0;
	batch->at++->ts = epoch - batch->start;
	batch->last = epoch;
}

/* Takes events for as long as the stream stays first. False if it has none ready after those. */
static inline bool take_ready(struct batch *batch, struct stream *stream, int64_t rival)
{
	const struct event *next = stream->ready;
	const struct event *stop = next + MIN(stream->ready_end - next, batch->full - batch->at);

	for (int64_t end = MIN(batch->end, rival); next < stop; next++) {
		int64_t epoch = epoch_time(stream, next->ts);

		if (epoch >= end || epoch < batch->last)
			break;
		add_to_batch(batch, next, epoch);
	}
	stream->ready = next;
	return next < stop;
}

size_t input_read(struct input *input, const struct gap_listener *listener, struct event *events,
		  size_t room)
{
	const struct event *first = input_next(input, listener);

	if (!first)
		return 0;
	events[0] = *first;
	if (!stream_has_ready(input->current->stream) || first->skew)
		return 1;

	/*
	 * The batch ends where a stream would have to read more, or at the next gap or the horizon.
	 */
	const struct heap_entry *top = input->order.entries;
	int64_t end = saturating_add(input->start, MIN(input->next_gap, FOREVER - 1));
	struct batch batch = { events + 1, events + room, input->start, top->key,
			       MIN(end, input->horizon) };
	struct lead *lead = input->current;

	while (!lead->held && stream_has_ready(lead->stream) &&
	       take_ready(&batch, lead->stream, heap_second_key(&input->order))) {
		lead->event = *lead->stream->ready++;
		heap_rekey(&input->order, epoch_time(lead->stream, lead->event.ts), top->tie);
		lead = top->key < batch.end && top->key >= batch.last ? top->item : NULL;
		if (!lead)
			break;
		add_to_batch(&batch, &lead->event, top->key);
	}
	input->current = lead;
	input->now = batch.at[-1].ts;
	return (size_t)(batch.at - events);
}
