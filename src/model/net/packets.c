#include "model/net/packets.h"

#include "dialect/packets.h"
#include "model/io/files.h"
#include "model/net/links.h"
#include "model/sched/irq.h"

/* New packets push out old ones, which by then have arrived or never will. */
#define REMEMBERED 65536
#define DELIVERY (10 * MILLISECOND)

/* A segment that a thread sent, or its last on one connection. */
struct sending {
	uint64_t key;
	int64_t ts;
	const struct machine *machine;
	uint32_t thread;
	struct byte_stream *stream;
};

/* The last packet that came in on a CPU. */
struct arrival {
	uint64_t key;
	int64_t ts;
};

/* An array of REMEMBERED, or NULL until the first is sent. */
static struct sending **sendings_of(const struct model *model)
{
	return model_state(model, &packets_tracker);
}

static struct arrival *arrival_on(const struct cpu *cpu)
{
	return cpu_state(cpu, &packets_tracker);
}

static struct sending *sending_for(const struct model *model, uint64_t key)
{
	struct sending **sendings = sendings_of(model);

	if (!*sendings)
		*sendings = g_new0(struct sending, REMEMBERED);
	return &(*sendings)[(key >> 1) % REMEMBERED];
}

static void clear(struct model *model)
{
	struct sending *sendings = *sendings_of(model);

	for (size_t i = 0; sendings && i < REMEMBERED; i++)
		stream_unref(sendings[i].stream);
	g_free(sendings);
}

static void remember(const struct current_event *ev, uint64_t key, uint32_t thread)
{
	const struct file_use *use =
		thread == thread_id(ev->thread) ? files_in_use(ev->thread) : NULL;
	struct byte_stream *stream = use && use->file ? use->file->out : NULL;
	struct sending *sending = sending_for(ev->model, key);

	/* A machine that passes a packet on is not its sender. */
	if (sending->key == key && sending->machine != ev->machine)
		return;
	stream_unref(sending->stream);
	*sending = (struct sending){ key, ev->ts, ev->machine, thread,
				     stream ? g_rc_box_acquire(stream) : NULL };
}

/* Of a large write, interrupts send the later segments, so the flow remembers its last writer. */
static void on_packet_out(const struct current_event *ev)
{
	struct waker sender = irq_waker_now(ev);
	struct packet_keys keys = ev->model->machines->len > 1 && sender.source == WAKE_THREAD
					  ? packet_keys(ev->event)
					  : (struct packet_keys){ 0 };

	if (keys.segment)
		remember(ev, keys.segment, sender.peer);
	if (keys.flow)
		remember(ev, keys.flow, sender.peer);
}

static void on_packet_in(const struct current_event *ev)
{
	if (!*sendings_of(ev->model) || !ev->cpu)
		return;

	struct packet_keys keys = packet_keys(ev->event);
	uint64_t key = sending_for(ev->model, keys.segment)->key == keys.segment ? keys.segment
										 : keys.flow;

	*arrival_on(ev->cpu) = (struct arrival){ key, ev->ts };
}

/* The packet that the code which runs now is delivering, if another machine's thread sent it. */
static const struct sending *arriving(const struct current_event *ev)
{
	const struct cpu *cpu = ev->cpu;

	if (!cpu || !arrival_on(cpu)->key || ev->ts - arrival_on(cpu)->ts > DELIVERY ||
	    arrival_on(cpu)->ts < (cpu->depth ? cpu->stack[0].ts : cpu->last_switch.head.ts))
		return NULL;

	const struct sending *sending = sending_for(ev->model, arrival_on(cpu)->key);

	return sending->key == arrival_on(cpu)->key && sending->machine &&
			       sending->machine != ev->machine &&
			       sending->ts <= arrival_on(cpu)->ts &&
			       sending->machine->host->clock->group ==
				       ev->machine->host->clock->group
		       ? sending
		       : NULL;
}

static void on_wait_end(struct model *model G_GNUC_UNUSED, struct wait_end *end)
{
	const struct sending *packet = end->waker.source == WAKE_NETWORK ? arriving(end->ev) : NULL;

	if (!packet)
		return;
	end->waker.peer = packet->thread;
	end->thread->now.value = end->ts - packet->ts + 1;
	links_on_arrival(end->thread, packet->stream);
}

static const struct handler handlers[] = {
	{ "net:netif_receive_skb", NULL, on_packet_in },
	{ "net:net_dev_queue", NULL, on_packet_out },
	{ 0 },
};

struct tracker packets_tracker = {
	handlers,
	{ .model = sizeof(struct sending *), .cpu = sizeof(struct arrival) },
	.wait_ends = on_wait_end,
	.clear = clear,
};
