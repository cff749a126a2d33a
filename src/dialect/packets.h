/* The addresses and TCP headers that LTTng adds to packet and socket events. */
#pragma once

#include "event/event.h"

/* Both are 0 if the event is not of a TCP segment. `flow` is 0 too if it has no addresses. */
struct packet_keys {
	uint64_t segment, flow;
};

/* The same for a sent segment and for what it is merged into on its way in. */
struct packet_keys packet_keys(const struct event *event);

/* Whether the packet is the SYN that opens a TCP connection. */
bool packet_opens_connection(const struct event *event);

/* These give "10.0.0.1:80" or "[::1]:80", for the caller to free, or NULL if the event lacks it. */
char *packet_source(const struct event *event);
char *packet_destination(const struct event *event);

/* The far end that the entry of connect(2) or the exit of accept(2) names. */
char *syscall_peer(const struct event *event);
