/*
 * TCP connections, as packets and the kernel's TCP events show them: when data arrives, and when
 * TCP holds data back. A connection is known by its two ports.
 */
#pragma once

#include "model/net/listeners.h"

extern struct tracker connections_tracker;

/* Times are 0 where there is none. */
struct connection_end {
	uint16_t port;
	bool sends_here; /* its packets leave this machine, and so are seen before they arrive */
	bool has_seq;
	uint32_t next_seq;
	int64_t sent_at;    /* its last data or SYN */
	int64_t arrived_at; /* the first data of the other end's latest turn */
	int64_t acked_at;   /* the first bare acknowledgement since it last sent */

	/* What the thread that uses its socket has told, if that is on this machine. */
	uint32_t thread, service;
	int64_t name;
	enum socket_side side;
	int64_t read_at;    /* its first read of that turn */
	int64_t held_since; /* a small write of which no packet came */
};

struct connection {
	struct connection_end ends[2];
	uint64_t addresses; /* see struct segment; 0 if not known */
	int last_to;        /* the end that data last arrived at, or -1 */
};

/* One end and its peer. They are valid until the next event. */
struct ends {
	struct connection_end *own, *peer;
};

/* For the network_stalls hook. */
struct network_stall {
	enum {
		STALL_SYN,  /* a SYN was sent again */
		STALL_DATA, /* data was sent again */
		STALL_HELD  /* a small write waited for an acknowledgement */
	} kind;
	struct machine *machine;
	int64_t from, to;
	struct connection_end sender, receiver;
};

/* Few connections are remembered, so this may start one afresh. */
struct ends connections_ends(struct machine *machine, struct ports ports);

/* The ports of the packet that the event in hand sends, for later trackers' handlers. */
struct ports connections_sending(const struct current_event *ev);

/* The end that the code which runs now is delivering a packet to, or NULL. */
const struct connection_end *connections_receiver(const struct current_event *ev);

/* `client` and `ports.peer` tell of a connect whose SYN has been sent again. */
void connections_resend_syn(const struct current_event *ev, struct connection_end client,
			    struct ports ports);

/* The client's end, if it is on this machine; else the server's; else NULL. */
static inline const struct connection_end *stall_victim(const struct network_stall *stall)
{
	if (stall->sender.thread && (stall->sender.side == SIDE_CLIENT || !stall->receiver.thread))
		return &stall->sender;
	return stall->receiver.thread ? &stall->receiver : NULL;
}
