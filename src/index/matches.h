/* The first pass over packets: which that one host sent did another receive, and when. */
#pragma once

#include "event/event.h"

/* Times are each host's own. */
struct match_pair {
	uint32_t sender, receiver;
	int64_t sent, received;
	int64_t count; /* more than 1 for equal segments, of which these are a safe pair */
};

struct matches;

struct matches *matches_new(void);
void matches_add(struct matches *matches, uint32_t host, const struct event *event, bool is_sent);

/*
 * Frees `matches`, and gives an array of struct match_pair. Of very many packets it is an even
 * sample, so that memory is bounded whatever the clocks say.
 */
GArray *matches_finish(struct matches *matches);
