#include "model/net/listeners.h"

/* New ports push out old ones. */
#define PORTS 32
#define REMEMBERED 64

struct listener {
	uint16_t port;
	uint32_t acceptor;
	uint64_t count;
	struct arrival {
		uint16_t peer;
		int64_t ts, accepted_at; /* the second is FOREVER until then */
	} ring[REMEMBERED];
};

enum {
	OLD_STATE = AFTER_PORTS,
	NEW_STATE
};

static const struct field_spec state_fields[] = { [LOCAL_PORT] = { "sport" },
						  [PEER_PORT] = { "dport" },
						  [OLD_STATE] = { "oldstate", AS_TCP_STATE },
						  [NEW_STATE] = { "newstate", AS_TCP_STATE },
						  { 0 } };

static struct listener *listener_for(const struct machine *machine, uint16_t port)
{
	struct listener *listeners = machine_state(machine, &listeners_tracker);

	return &listeners[hash_step(0, port) % PORTS];
}

void listeners_add(const struct current_event *ev, struct ports ports)
{
	struct listener *listener = listener_for(ev->machine, ports.local);

	if (listener->port != ports.local) {
		listener->port = ports.local;
		listener->count = listener->acceptor = 0;
	}
	listener->ring[listener->count++ % REMEMBERED] =
		(struct arrival){ ports.peer, ev->ts, FOREVER };
}

void listeners_take(struct machine *machine, struct ports ports, uint32_t thread, int64_t ts)
{
	struct listener *listener = listener_for(machine, ports.local);

	if (listener->port != ports.local)
		return;
	listener->acceptor = thread;
	for (uint64_t age = 1; age <= MIN(listener->count, REMEMBERED); age++) {
		struct arrival *arrival = &listener->ring[(listener->count - age) % REMEMBERED];

		if (arrival->peer == ports.peer) {
			arrival->accepted_at = MIN(arrival->accepted_at, ts);
			return;
		}
	}
}

uint16_t listeners_port_for(const struct machine *machine, uint16_t peer)
{
	const struct listener *listeners = machine_state(machine, &listeners_tracker);

	for (const struct listener *each = listeners; peer && each < listeners + PORTS; each++)
		for (uint64_t i = 0; i < MIN(each->count, REMEMBERED); i++)
			if (each->ring[i].peer == peer && each->ring[i].accepted_at == FOREVER)
				return each->port;
	return 0;
}

static int count_waiting(const struct listener *listener, int64_t ts)
{
	int waiting = 0;

	for (uint64_t i = 0; i < MIN(listener->count, REMEMBERED); i++)
		waiting += listener->ring[i].ts <= ts && listener->ring[i].accepted_at > ts;
	return waiting;
}

struct accept_queue listeners_queue_at(const struct machine *machine, struct ports ports,
				       int64_t ts)
{
	const struct listener *listener = listener_for(machine, ports.local);

	if (listener->port != ports.local)
		return (struct accept_queue){ 0 };

	struct accept_queue queue = { count_waiting(listener, ts), .acceptor = listener->acceptor };

	for (uint64_t i = 0; i < MIN(listener->count, REMEMBERED); i++) {
		const struct arrival *arrival = &listener->ring[i];

		queue.most = MAX(queue.most, count_waiting(listener, arrival->ts));
		queue.has_own |= arrival->peer == ports.peer && arrival->accepted_at == FOREVER;
	}
	return queue;
}

static void on_state(const struct current_event *ev)
{
	if (read_tcp_state(ev->event, get_field(ev, OLD_STATE)) == TCP_STATE_SYN_RECEIVED &&
	    read_tcp_state(ev->event, get_field(ev, NEW_STATE)) == TCP_STATE_ESTABLISHED)
		listeners_add(ev, ports_in(ev));
}

static const struct handler handlers[] = { { "sock:inet_sock_set_state", state_fields, on_state },
					   { 0 } };

struct tracker listeners_tracker = { handlers, { .machine = sizeof(struct listener[PORTS]) } };
