#include "model/duplicates.h"

/* Usually microseconds, but an interrupt or a hypervisor can come between the two. */
#define TWIN_WINDOW (10 * MILLISECOND)

/* The last event of one name on one CPU. */
struct sighting {
	int64_t ts;
	uint64_t payload, channels;
};

bool twins_possible(const struct model *model, const struct channel *channel, const char *name)
{
	for (guint i = 0; i < model->roster->channels->len; i++) {
		const struct channel *other = model->roster->channels->pdata[i];

		if (other != channel &&
		    (is_userspace(channel->source)
			     ? other->source == channel->source
			     : other->source->host == channel->source->host) &&
		    g_hash_table_contains(other->declared, name))
			return true;
	}
	return false;
}

bool twins_is_repeat(const struct moment *m)
{
	const struct event *event = m->event;
	const uint8_t *payload = event_payload(event);
	void *name = GUINT_TO_POINTER(m->binding->row.name);
	struct sighting now = {
		m->ts, hash_bytes(0, payload, (size_t)(event->data + event->size - payload)),
		UINT64_C(1) << event->class->channel % 64
	};

	if (!m->cpu->twins)
		m->cpu->twins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct sighting *last = g_hash_table_lookup(m->cpu->twins, name);

	if (!last) {
		g_hash_table_insert(m->cpu->twins, name, g_memdup2(&now, sizeof now));
		return false;
	}
	if (last->payload == now.payload && !(last->channels & now.channels) &&
	    now.ts - last->ts < TWIN_WINDOW) {
		last->channels |= now.channels;
		return true;
	}
	*last = now;
	return false;
}
