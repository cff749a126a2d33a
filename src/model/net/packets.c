#include "model/net/packets.h"

#include "model/io/descriptors.h"
#include "model/net/links.h"

/* New packets push out old ones, which by then have arrived or never will. */
#define REMEMBERED 65536
/* Merging takes its other flags from the last segment. */
#define TELLING_FLAGS 0x07
#define DELIVERY (10 * MILLISECOND)

static uint64_t hash_field(uint64_t hash, const struct event *event, const char *name)
{
	struct field_value value = event_search(event, name);
	const uint8_t *end =
		value.field ? field_end(value.field, value.at, event->data + event->size) : NULL;

	if (end && field_is_int(value.field))
		return hash_step(hash, (uint64_t)field_int(value.field, value.at));
	return end ? hash_bytes(hash, value.at, (size_t)(end - value.at)) : hash;
}

struct packet_keys packet_keys(const struct event *event)
{
	static const char *const ends[] = { "saddr", "daddr", "source_port", "dest_port" };
	struct field_value flags = event_search(event, "flags");
	uint64_t flow = 0;

	if (!event_search(event, "ack_seq").field)
		return (struct packet_keys){ 0 };
	for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
		flow = hash_field(flow, event, ends[i]);

	/* The old inet_sock events have the header's word with its bytes swapped. */
	int64_t bits =
		flags.field && field_is_int(flags.field) ? field_int(flags.field, flags.at) : 0;

	return (struct packet_keys){
		hash_field(
			hash_field(hash_step(flow, (uint64_t)(flow ? bits & TELLING_FLAGS : bits)),
				   event, "seq"),
			event, "ack_seq") |
			1,
		flow
	};
}

static struct sending *sending_for(struct model *model, uint64_t key)
{
	if (!model->sendings)
		model->sendings = g_new0(struct sending, REMEMBERED);
	return &model->sendings[(key >> 1) % REMEMBERED];
}

void packets_free(struct sending *sendings)
{
	for (size_t i = 0; sendings && i < REMEMBERED; i++)
		byte_stream_unref(sendings[i].stream);
	g_free(sendings);
}

static void remember(const struct current_event *ev, uint64_t key, uint32_t thread)
{
	const struct file_use *use = thread == thread_id(ev->thread) && ev->thread->in_call
					     ? &ev->thread->call.use
					     : NULL;
	struct byte_stream *stream = use && use->how && use->file ? use->file->out : NULL;
	struct sending *sending = sending_for(ev->model, key);

	/* A machine that passes a packet on is not its sender. */
	if (sending->key == key && sending->machine != ev->machine)
		return;
	byte_stream_unref(sending->stream);
	*sending = (struct sending){ key, ev->ts, ev->machine, thread,
				     stream ? g_rc_box_acquire(stream) : NULL };
}

/* Of a large write, interrupts send the later segments, so the flow remembers its last writer. */
void packets_on_out(const struct current_event *ev, struct waker sender)
{
	struct packet_keys keys = ev->model->machines->len > 1 && sender.source == WAKE_THREAD
					  ? packet_keys(ev->event)
					  : (struct packet_keys){ 0 };

	if (keys.segment)
		remember(ev, keys.segment, sender.peer);
	if (keys.flow)
		remember(ev, keys.flow, sender.peer);
}

void packets_on_in(const struct current_event *ev)
{
	if (!ev->model->sendings || !ev->cpu)
		return;

	struct packet_keys keys = packet_keys(ev->event);
	uint64_t key = sending_for(ev->model, keys.segment)->key == keys.segment ? keys.segment
										 : keys.flow;

	ev->cpu->arrival = (struct arrival){ key, ev->ts };
}

const struct sending *packets_arriving(const struct current_event *ev)
{
	const struct cpu *cpu = ev->cpu;

	if (!cpu || !cpu->arrival.key || ev->ts - cpu->arrival.ts > DELIVERY ||
	    cpu->arrival.ts < (cpu->depth ? cpu->stack[0].ts : cpu->last_switch.head.ts))
		return NULL;

	const struct sending *sending = sending_for(ev->model, cpu->arrival.key);

	return sending->key == cpu->arrival.key && sending->machine != ev->machine &&
			       sending->ts <= cpu->arrival.ts &&
			       sending->machine->host->clock->group ==
				       ev->machine->host->clock->group
		       ? sending
		       : NULL;
}
