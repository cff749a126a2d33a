/* How many connections waited for a server on this machine to accept them. */
#pragma once

#include "model/cpus.h"

extern struct tracker listeners_tracker;

struct ports {
	uint16_t local, peer; /* both 0 if not known */
};

/* The first fields of a handler that calls ports_in(). */
enum {
	LOCAL_PORT,
	PEER_PORT,
	AFTER_PORTS
};

static inline struct ports ports_in(const struct current_event *ev)
{
	return (struct ports){ (uint16_t)get_int(ev, LOCAL_PORT, 0),
			       (uint16_t)get_int(ev, PEER_PORT, 0) };
}

/* The kernel has answered a client's SYN. */
void listeners_add(const struct current_event *ev, struct ports ports);

/* `thread` accepted that connection at `ts`. Which one it was may only be learnt later. */
void listeners_take(struct machine *machine, struct ports ports, uint32_t thread, int64_t ts);

/* The port at which a connection from `peer` waits to be accepted, or 0. */
uint16_t listeners_port_for(const struct machine *machine, uint16_t peer);

/* What the last few connections to a port show. All zeros if there have been none. */
struct accept_queue {
	int waiting, most; /* at the time asked for, and at any time */
	bool has_own;      /* the connection asked about has still not been accepted */
	uint32_t acceptor;
};

struct accept_queue listeners_queue_at(const struct machine *machine, struct ports ports,
				       int64_t ts);
