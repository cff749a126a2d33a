#include "model/duplicates.h"

/* Usually microseconds, but an interrupt or a hypervisor can come between the two. */
#define REPEAT_WINDOW (10 * MILLISECOND)

/* The last event of one name on one CPU. */
struct sighting {
	int64_t ts;
	uint64_t payload, channels;
};

bool duplicates_possible(const struct model *model, const struct channel *channel, const char *name)
{
	for (guint i = 0; i < model->sources->channels->len; i++) {
		const struct channel *other = model->sources->channels->pdata[i];

		if (other != channel &&
		    (is_userspace(channel->source)
			     ? other->source == channel->source
			     : other->source->host == channel->source->host) &&
		    g_hash_table_contains(other->declared, name))
			return true;
	}
	return false;
}

bool duplicates_is_repeat(const struct current_event *ev)
{
	const struct event *event = ev->event;
	const uint8_t *payload = event_payload(event);
	void *name = GUINT_TO_POINTER(ev->binding->row.name);
	struct sighting now = {
		ev->ts, hash_bytes(0, payload, (size_t)(event->data + event->size - payload)),
		UINT64_C(1) << event->class->channel % 64
	};

	if (!ev->cpu->last_events)
		ev->cpu->last_events = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct sighting *last = g_hash_table_lookup(ev->cpu->last_events, name);

	if (!last) {
		g_hash_table_insert(ev->cpu->last_events, name, g_memdup2(&now, sizeof now));
		return false;
	}
	if (last->payload == now.payload && !(last->channels & now.channels) &&
	    now.ts - last->ts < REPEAT_WINDOW) {
		last->channels |= now.channels;
		return true;
	}
	*last = now;
	return false;
}
