/* Looks for a coming event of one stream, and keeps copies of those that it passes. */
#include "input/input.h"
#include "input/input_state.h"

/* Limits on looking ahead: events in one stream, and bytes in all streams together. */
#define MAX_AHEAD_EVENTS 65536
#define MAX_AHEAD_BYTES ((size_t)24 << 20)

static struct copy *copy_event(struct input *input, const struct event *event)
{
	struct copy *copy = g_malloc(sizeof *copy + event->size);

	copy->event = *event;
	copy->event.data = memcpy(copy->data, event->data, event->size);
	input->ahead_bytes += sizeof *copy + event->size;
	return copy;
}

static const struct event *search_ahead(struct input *input, struct lead *lead, const char *name)
{
	struct event event;

	if (g_str_equal(lead->event.class->name, name))
		return &lead->event;
	if (!lead->held) {
		lead->held = copy_event(input, &lead->event);
		lead->event = lead->held->event;
	}
	for (const GList *link = lead->ahead.head;; link = link->next) {
		if (!link) {
			if (lead->ahead.length >= MAX_AHEAD_EVENTS ||
			    input->ahead_bytes >= MAX_AHEAD_BYTES ||
			    !lead_pull(input, lead, &event))
				return NULL;
			g_queue_push_tail(&lead->ahead, copy_event(input, &event));
			link = lead->ahead.tail;
		}
		const struct event *found = &((const struct copy *)link->data)->event;

		if (g_str_equal(found->class->name, name))
			return found;
	}
}

/* Call it only between events, when the input has given out no stream's current event. */
static const struct event *find_ahead(void *data, const struct channel *channel, int32_t cpu,
				      const char *name)
{
	struct input *input = data;

	g_assert(!input->current);
	for (guint i = 0; i < input->intake.streams->len; i++) {
		struct lead *lead = &input->leads[i];
		struct stream *stream = lead->stream;

		if (!lead->has_event ||
		    (!stream->find && (stream->channel != channel || stream->cpu != cpu)))
			continue;
		const struct event *found = stream->find ? stream->find(stream, channel, cpu, name)
							 : search_ahead(input, lead, name);

		if (!found)
			return NULL;
		input->peeked = *found;
		input->peeked.ts = since_start(input, epoch_time(lead->stream, found->ts));
		return gaps_open_before(input, channel, cpu, input->peeked.ts) ? NULL
									       : &input->peeked;
	}
	return NULL;
}

struct lookahead input_lookahead(struct input *input)
{
	return (struct lookahead){ find_ahead, input };
}
