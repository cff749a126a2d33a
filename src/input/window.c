#include "input/window.h"

#include "dialect/names.h"
#include "input/files/extent.h"
#include "input/input_state.h"

/* So much of the trace's start is searched for the state dump. */
#define DUMP_BYTES ((int64_t)16 << 20)

/*
 * Several hosts have no common axis until all their events have been read. A log need not seek,
 * since it is small enough to be read up to the window.
 */
static bool can_seek(const struct input *input)
{
	for (guint i = 0; i < input->intake.streams->len; i++) {
		const struct stream *stream = input->leads[i].stream;

		if (!(stream->seek || source_is_log(stream->source)) || stream->correction)
			return false;
	}
	return input->intake.sources->hosts->len == 1;
}

static int64_t own_time(const struct input *input, const struct stream *stream, int64_t ts)
{
	return saturating_add(saturating_add(input->start, ts),
			      wrapping_sub(0, stream->clock_offset));
}

static int64_t bytes_before(const struct input *input, int64_t ts)
{
	int64_t bytes = 0;

	for (guint i = 0; i < input->intake.streams->len; i++) {
		const struct stream *stream = input->leads[i].stream;

		if (stream->seek)
			bytes += stream->bytes_before(stream, own_time(input, stream, ts));
	}
	return bytes;
}

/* The first time, up to `end`, that has so many bytes before it. */
static int64_t time_after(const struct input *input, int64_t bytes, int64_t end)
{
	int64_t low = 0;

	while (low < end) {
		int64_t middle = low + (end - low) / 2;

		if (bytes_before(input, middle) < bytes)
			low = middle + 1;
		else
			end = middle;
	}
	return low;
}

/* What one side has no room for goes to the other. */
static struct window widen(const struct input *input, struct window window, int64_t margin)
{
	int64_t end = input_expected_end(input), total = bytes_before(input, end);
	int64_t from = CLAMP(window.from, 0, end), to = CLAMP(window.to, from, end);
	int64_t first = bytes_before(input, from), last = bytes_before(input, to);
	int64_t after = MIN(MAX(margin / 2, margin - first), total - last);

	return (struct window){ time_after(input, first - (margin - after), from),
				last + after < total ? MAX(time_after(input, last + after, end), to)
						     : FOREVER };
}

static bool is_before(const struct input *input, const struct lead *lead, int64_t ts)
{
	return lead->has_event && since_start(input, epoch_time(lead->stream, lead->event.ts)) < ts;
}

/*
 * A packet can only be decoded from its start, but that costs little beside indexing. So all
 * streams start at the same instant, whatever times their packets cover.
 */
static void skip_to(struct input *input, int64_t ts, struct head_reader head)
{
	int64_t head_end = time_after(input, DUMP_BYTES, ts);

	heap_clear(&input->order, NULL);
	for (guint i = 0; i < input->intake.streams->len; i++) {
		struct lead *lead = &input->leads[i];
		struct stream *stream = lead->stream;

		while (stream->seek && is_before(input, lead, head_end) &&
		       head.read(head.data, stream->channel, &lead->event))
			lead_advance(input, lead);
		if (stream->seek && is_before(input, lead, ts) &&
		    stream->seek(stream, own_time(input, stream, ts)))
			lead_advance(input, lead);
		while (is_before(input, lead, ts))
			lead_advance(input, lead);
		if (lead->has_event)
			heap_push(&input->order, epoch_time(stream, lead->event.ts), i, lead);
	}
	gaps_skip(input, ts);
	input->now = input->intake.sources->traced_from = ts;
}

static void report_skipped(struct input *input)
{
	for (guint i = 0; i < input->intake.streams->len; i++) {
		struct stream *stream = input->leads[i].stream;

		if (!stream->seek || stream->cpu == NO_CPU || is_userspace(stream->source))
			continue;
		stream_gap(stream, GAP_UNRECORDED, SINCE_EVER, SINCE_EVER,
			   "not indexed yet: it lies before the provisional stretch");
		gaps_take(input, stream);
	}
}

bool input_narrow(struct input *input, struct window *window, int64_t margin,
		  struct head_reader head)
{
	if (!can_seek(input))
		return false;
	*window = widen(input, *window, margin);
	if (window->from > 0) {
		skip_to(input, window->from, head);
		report_skipped(input);
	}
	input->ends_early = window->to != FOREVER;
	if (input->ends_early)
		input->horizon = saturating_add(input->start, window->to);
	return window->from > 0 || input->ends_early;
}
