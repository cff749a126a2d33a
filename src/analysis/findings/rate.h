/* How much time is lost in a second: at worst, from when, and how much before that. */
#pragma once

#include "analysis/lost_time.h"

#define RATE_BUCKETS 8

/* All zeros is empty. */
struct loss_rate {
	int64_t total, peak; /* `peak` is the most in any one second */
	bool has_onset;
	int64_t onset, before; /* when the rate first reached the bar, and the total until then */

	/* The last second. */
	int64_t newest, sum;
	struct {
		int64_t first, lost;
	} buckets[RATE_BUCKETS];
};

/* Losses come roughly in order of time. `bar` is the loss in one second that counts as high. */
void loss_rate_add(struct loss_rate *rate, const struct lost_time *lost, int64_t bar);
