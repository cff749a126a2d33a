/* Tells one TCP segment on two machines, and so who sent what wakes a thread here. */
#pragma once

#include "model/world.h"

/* Both are 0 if the event is not of a TCP segment. `flow` is 0 too if it has no addresses. */
struct packet_keys {
	uint64_t segment, flow;
};

/* The same for a sent segment and for what it is merged into on its way in. */
struct packet_keys packet_keys(const struct event *event);

void packets_on_out(const struct current_event *ev, struct waker sender);
void packets_on_in(const struct current_event *ev);

/* The packet that the code which runs now is delivering, if another machine's thread sent it. */
const struct sending *packets_arriving(const struct current_event *ev);

void packets_free(struct sending *sendings);
