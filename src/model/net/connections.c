#include "model/net/connections.h"

#include "dialect/packets.h"

/* New connections push out old ones, which start afresh at their next packet. */
#define REMEMBERED 8192
/* TCP's timer for lost data runs at least 200 ms. What is sent again sooner cost little. */
#define LEAST_TIMEOUT (150 * MILLISECOND)
/* Linux delays an acknowledgement for at least 40 ms, less a tick. */
#define LEAST_ACK_DELAY (25 * MILLISECOND)
/* How soon the kernel acts on a packet that has arrived. */
#define DELIVERY (5 * MILLISECOND)

/* The last packets on a CPU. */
struct cpu_packets {
	struct ports sending, receiving;
	int64_t received_at;
	bool may_release; /* it acknowledged what a held write was waiting for */
};

enum {
	BYTES = AFTER_PORTS,
	STATE = BYTES
};

static const struct field_spec probe_fields[] = {
	[LOCAL_PORT] = { "sport" }, [PEER_PORT] = { "dport" }, [BYTES] = { "data_len" }, { 0 }
};
static const struct field_spec resend_fields[] = { [LOCAL_PORT] = { "sport" },
						   [PEER_PORT] = { "dport" },
						   [STATE] = { "?state", AS_TCP_STATE },
						   { 0 } };
static const struct field_spec header_fields[] = { { "network_header_type" }, { 0 } };

static struct connection **table_of(const struct machine *machine)
{
	return machine_state(machine, &connections_tracker);
}

static struct cpu_packets *packets_on(const struct cpu *cpu)
{
	return cpu_state(cpu, &connections_tracker);
}

static void restart(struct connection *connection, struct ports ports)
{
	*connection = (struct connection){ { { MIN(ports.local, ports.peer) },
					     { MAX(ports.local, ports.peer) } },
					   .last_to = -1 };
}

static struct connection *connection_for(struct machine *machine, struct ports ports)
{
	uint16_t low = MIN(ports.local, ports.peer), high = MAX(ports.local, ports.peer);

	if (!*table_of(machine))
		*table_of(machine) = g_new0(struct connection, REMEMBERED);

	struct connection *connection = &(*table_of(machine))[hash_step(low, high) % REMEMBERED];

	if (connection->ends[0].port != low || connection->ends[1].port != high)
		restart(connection, ports);
	return connection;
}

static struct ends ends_of(struct connection *connection, struct ports ports)
{
	bool is_high = ports.local > ports.peer;

	return (struct ends){ &connection->ends[is_high], &connection->ends[!is_high] };
}

struct ends connections_ends(struct machine *machine, struct ports ports)
{
	return ends_of(connection_for(machine, ports), ports);
}

static void announce(const struct current_event *ev, int kind, int64_t from, struct ends ends)
{
	struct network_stall stall = { kind, ev->machine, from, ev->ts, *ends.own, *ends.peer };

	CALL_LISTENERS(ev->model, network_stalls, &stall);
	/* No clue can claim this loss, so it must not pass for time that the data lay unread. */
	if (kind == STALL_DATA && !stall_victim(&stall))
		ends.peer->arrived_at = ev->ts;
}

static void note_resend(const struct current_event *ev, struct ends ends, bool is_syn)
{
	if (ends.own->sent_at && ev->ts - ends.own->sent_at >= LEAST_TIMEOUT)
		announce(ev, is_syn ? STALL_SYN : STALL_DATA, ends.own->sent_at, ends);
	ends.own->sent_at = ev->ts;
}

void connections_resend_syn(const struct current_event *ev, struct connection_end client,
			    struct ports ports)
{
	note_resend(ev, (struct ends){ &client, &(struct connection_end){ ports.peer } }, true);
}

/* A keep-alive probe repeats at most one byte, and is no loss. */
static void follow_sequence(const struct current_event *ev, struct ends ends,
			    const struct segment *segment)
{
	bool is_syn = segment->flags & TCP_SYN;
	uint32_t end = segment->seq + segment->bytes + is_syn;

	if (!is_syn && !segment->bytes)
		return;
	if (ends.own->has_seq && (int32_t)(end - ends.own->next_seq) <= 0) {
		if (is_syn ? !(segment->flags & TCP_ACK) : segment->bytes > 1)
			note_resend(ev, ends, is_syn);
		return;
	}
	if (is_syn && segment->flags & TCP_ACK && ends.own->sends_here)
		listeners_add(ev, (struct ports){ ends.own->port, ends.peer->port });
	ends.own->has_seq = true;
	ends.own->next_seq = end;
	ends.own->sent_at = ev->ts;
	ends.own->acked_at = ends.own->held_since = 0;
}

/* The connection of a segment, which other addresses or a new SYN start afresh. */
static struct connection *connection_of(const struct current_event *ev,
					const struct segment *segment)
{
	struct ports ports = { segment->from_port, segment->to_port };
	struct connection *connection = connection_for(ev->machine, ports);
	const struct connection_end *sender = ends_of(connection, ports).own;
	bool is_new = (segment->flags & (TCP_SYN | TCP_ACK)) == TCP_SYN && sender->has_seq &&
		      sender->next_seq != segment->seq + segment->bytes + 1;

	if (is_new || (connection->addresses && connection->addresses != segment->addresses))
		restart(connection, ports);
	connection->addresses = segment->addresses;
	return connection;
}

/* Nagle's algorithm sends a held write as soon as it gets the acknowledgement. */
static void on_any_packet_out(const struct current_event *ev)
{
	struct cpu_packets *packets = ev->cpu ? packets_on(ev->cpu) : NULL;

	if (!packets)
		return;
	packets->sending = (struct ports){ 0 };
	if (!packets->may_release)
		return;

	struct ends ends = connections_ends(ev->machine, packets->receiving);

	if (ends.own->held_since && ev->ts - packets->received_at < DELIVERY)
		announce(ev, STALL_HELD, ends.own->held_since, ends);
	ends.own->held_since = 0;
	packets->may_release = false;
}

static void on_packet_out(const struct current_event *ev)
{
	struct segment segment;

	on_any_packet_out(ev);
	if (!ev->cpu || !packet_segment(ev->event, &segment))
		return;

	struct ports ports = { segment.from_port, segment.to_port };
	struct ends ends = ends_of(connection_of(ev, &segment), ports);

	packets_on(ev->cpu)->sending = ports;
	ends.own->sends_here = true;
	follow_sequence(ev, ends, &segment);
}

static void arrive(const struct current_event *ev, struct connection *connection,
		   struct ports ports, int64_t bytes)
{
	struct ends ends = ends_of(connection, ports);
	int place = ends.own == &connection->ends[1];

	*packets_on(ev->cpu) = (struct cpu_packets){
		.receiving = ports,
		.received_at = ev->ts,
		.may_release = !bytes && ends.own->held_since &&
			       ev->ts - ends.own->held_since >= LEAST_ACK_DELAY,
	};
	if (!packets_on(ev->cpu)->may_release)
		ends.own->held_since = 0;
	if (!bytes && !ends.own->acked_at)
		ends.own->acked_at = ev->ts;
	if (bytes && connection->last_to != place)
		ends.own->arrived_at = ev->ts;
	if (bytes)
		connection->last_to = place;
}

static void on_packet_in(const struct current_event *ev)
{
	struct segment segment;

	if (!ev->cpu || !packet_segment(ev->event, &segment))
		return;

	struct connection *connection = connection_of(ev, &segment);
	struct ends ends =
		ends_of(connection, (struct ports){ segment.from_port, segment.to_port });

	if (!ends.own->sends_here)
		follow_sequence(ev, ends, &segment);
	arrive(ev, connection, (struct ports){ segment.to_port, segment.from_port }, segment.bytes);
}

static void on_probe(const struct current_event *ev)
{
	if (ev->cpu)
		arrive(ev, connection_for(ev->machine, ports_in(ev)), ports_in(ev),
		       get_int(ev, BYTES, 0));
}

/* A SYN's connection has no local port yet, so requests_tracker finds who sent that. */
static void on_resend(const struct current_event *ev)
{
	struct ends ends = connections_ends(ev->machine, ports_in(ev));

	if (!ends.own->has_seq &&
	    read_tcp_state(ev->event, get_field(ev, STATE)) != TCP_STATE_SYN_SENT)
		note_resend(ev, ends, false);
}

struct ports connections_sending(const struct current_event *ev)
{
	return ev->cpu ? packets_on(ev->cpu)->sending : (struct ports){ 0 };
}

const struct connection_end *connections_receiver(const struct current_event *ev)
{
	const struct cpu *cpu = ev->cpu;
	const struct cpu_packets *packets = cpu ? packets_on(cpu) : NULL;

	if (!packets || !packets->receiving.local || ev->ts - packets->received_at > DELIVERY ||
	    packets->received_at < (cpu->depth ? cpu->stack[0].ts : cpu->last_switch.head.ts))
		return NULL;
	return connections_ends(ev->machine, packets->receiving).own;
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_free(*table_of(machine));
}

static const struct handler handlers[] = {
	{ "net:net_dev_queue", header_fields, on_packet_out },
	{ "net:net_dev_queue", NULL, on_any_packet_out },
	{ "net:netif_receive_skb", header_fields, on_packet_in },
	{ "tcp:tcp_probe", probe_fields, on_probe },
	{ "tcp:tcp_retransmit_skb", resend_fields, on_resend },
	{ 0 },
};

struct tracker connections_tracker = { handlers,
				       { .machine = sizeof(struct connection *),
					 .cpu = sizeof(struct cpu_packets) },
				       .clear_machine = clear };
