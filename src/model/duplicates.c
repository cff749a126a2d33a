#include "model/duplicates.h"

/* Usually microseconds, but an interrupt or a hypervisor can come between the two. */
#define REPEAT_WINDOW (10 * MILLISECOND)

/* The last event of one name on one CPU. */
struct sighting {
	int64_t ts;
	uint64_t payload, channels;
};

/* A table of struct sighting by the event's name, or NULL. */
static GHashTable **sightings_of(const struct cpu *cpu)
{
	return cpu_state(cpu, &duplicates_tracker);
}

bool duplicates_possible(const struct model *model, const struct channel *channel, const char *name)
{
	const GPtrArray *channels = model->sources->channels;
	bool is_own = is_userspace(channel->source);
	guint first = is_own ? channel->id : 0;

	/* A source's channels are next to each other. */
	while (first &&
	       ((const struct channel *)channels->pdata[first - 1])->source == channel->source)
		first--;
	for (guint i = first; i < channels->len; i++) {
		const struct channel *other = channels->pdata[i];

		if (is_own && other->source != channel->source)
			break;
		if (other != channel && other->source->host == channel->source->host &&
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

	GHashTable **sightings = sightings_of(ev->cpu);

	if (!*sightings)
		*sightings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct sighting *last = g_hash_table_lookup(*sightings, name);

	if (!last) {
		g_hash_table_insert(*sightings, name, g_memdup2(&now, sizeof now));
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

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	for (struct cpu *cpu = NULL; (cpu = cpu_after(machine, cpu));)
		g_clear_pointer(sightings_of(cpu), g_hash_table_unref);
}

struct tracker duplicates_tracker = { .size.cpu = sizeof(GHashTable *), .clear_machine = clear };
