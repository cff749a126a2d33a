/* Reports gaps to the listener in time order with the events. */
#include "input/input_state.h"

static int64_t gap_time(const struct input *input, const struct stream *stream, int64_t ns)
{
	if (ns == SINCE_EVER || ns == FOR_EVER)
		return ns == FOR_EVER ? FOREVER : 0;
	return MAX(since_start(input, epoch_time(stream, ns)), input->now);
}

static void gap_free(void *gap)
{
	g_free(((struct gap *)gap)->detail);
	g_free(gap);
}

NEVER_INLINE void gaps_take(struct input *input, struct stream *stream)
{
	g_autoptr(GArray) gaps = g_steal_pointer(&stream->gaps);

	for (guint i = 0; gaps && i < gaps->len; i++) {
		struct gap *gap = g_memdup2(&g_array_index(gaps, struct gap, i), sizeof *gap);
		bool leads = gap->from == SINCE_EVER;

		input->next_gap = 0;
		gap->from = gap_time(input, stream, gap->from);
		gap->to = gap_time(input, stream, gap->to);
		if (leads)
			gap->to = MAX(gap->to, input->intake.sources->traced_from);
		/* A gap opens after the events of its own instant, unless none can precede it. */
		if (gap->kind == GAP_UNRECORDED && gap->from == gap->to)
			gap_free(gap);
		else
			heap_push(&input->opening, leads ? 0 : gap->from + 1, input->gap_count++,
				  gap);
	}
}

NEVER_INLINE void gaps_tell(struct input *input, int64_t ts, const struct gap_listener *listener)
{
	for (;;) {
		int64_t opens = input->opening.count ? input->opening.entries->key : INT64_MAX;
		int64_t closes = input->closing.count ? input->closing.entries->key : INT64_MAX;

		input->next_gap = MIN(opens, closes);
		if (input->next_gap > ts)
			break;
		if (opens - 1 <= closes && opens <= ts) {
			struct gap *gap = heap_pop(&input->opening);

			listener->opens(listener->data, gap);
			heap_push(&input->closing, gap->to, input->gap_count++, gap);
		} else {
			struct gap *gap = heap_pop(&input->closing);

			listener->closes(listener->data, gap);
			gap_free(gap);
		}
	}
}

void gaps_finish(struct input *input, const struct gap_listener *listener)
{
	if (input->ends_early) {
		input->now = since_start(input, input->horizon);
		gaps_tell(input, input->now, listener);
		heap_clear(&input->opening, gap_free);
	}
	while (input->opening.count) {
		struct gap *gap = heap_pop(&input->opening);

		gap->from = MIN(gap->from, input->now);
		if (gap->kind == GAP_UNRECORDED) {
			gap_free(gap);
			continue;
		}
		listener->opens(listener->data, gap);
		heap_push(&input->closing, 0, input->gap_count++, gap);
	}
	while (input->closing.count) {
		struct gap *gap = heap_pop(&input->closing);

		gap->to = input->now;
		gap->is_open_ended = true;
		listener->closes(listener->data, gap);
		gap_free(gap);
	}
}

void gaps_skip(struct input *input, int64_t ts)
{
	struct heap all = input->opening;

	input->opening = (struct heap){ 0 };
	while (all.count) {
		struct gap *gap = heap_pop(&all);
		/* Such damage has no time, as when the metadata is cut short. */
		bool is_timeless = gap->kind == GAP_DAMAGED && gap->to == 0;

		if (gap->to <= ts && !is_timeless) {
			gap_free(gap);
			continue;
		}
		gap->from = MAX(gap->from, ts);
		gap->to = MAX(gap->to, ts);
		heap_push(&input->opening, gap->from + 1, input->gap_count++, gap);
	}
	heap_clear(&all, NULL);
}

bool gaps_open_before(const struct input *input, const struct channel *channel, int32_t cpu,
		      int64_t ts)
{
	for (size_t i = 0; i < input->opening.count; i++) {
		const struct gap *gap = input->opening.entries[i].item;

		if (gap->channel == channel && gap->cpu == cpu && gap->from < ts &&
		    gap->to > gap->from)
			return true;
	}
	return false;
}

void gaps_clear(struct input *input)
{
	heap_clear(&input->opening, gap_free);
	heap_clear(&input->closing, gap_free);
}
