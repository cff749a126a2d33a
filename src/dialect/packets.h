/* The addresses and TCP headers that LTTng adds to packet and socket events. */
#pragma once

#include "event/event.h"

/* Both are 0 if the event is not of a TCP segment. `flow` is 0 too if it has no addresses. */
struct packet_keys {
	uint64_t segment, flow;
};

/* The same for a sent segment and for what it is merged into on its way in. */
struct packet_keys packet_keys(const struct event *event);

enum {
	TCP_SYN = 0x02,
	TCP_ACK = 0x10
};

struct segment {
	uint16_t from_port, to_port;
	uint64_t addresses; /* a hash, which is the same in both directions */
	uint32_t seq, bytes;
	unsigned flags;
};

/* False if the event has no TCP header. */
bool packet_segment(const struct event *event, struct segment *segment);

/* Whether the packet is the SYN that opens a TCP connection. */
bool packet_opens_connection(const struct event *event);

/* These give "10.0.0.1:80" or "[::1]:80", for the caller to free, or NULL if the event lacks it. */
char *packet_source(const struct event *event);
char *packet_destination(const struct event *event);

/* The far end that the entry of connect(2) or the exit of accept(2) names. */
char *syscall_peer(const struct event *event);

/* Its port, or 0. */
uint16_t syscall_peer_port(const struct event *event);

/* One end of the socket in an event of the kernel's tcp system, or NULL. The caller frees it. */
char *socket_endpoint(const struct event *event, bool is_peer);

/* "1.2.3.4:80" or "[::1]:80", from 4 or 16 bytes in network order. The caller frees it. */
char *format_endpoint(const uint8_t *address, size_t len, int64_t port);
