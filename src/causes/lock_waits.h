/* What the causes for locks share. */
#pragma once

#include "analysis/findings/search.h"
#include "model/threads.h"

/* How a wait is known to be for a lock. */
enum lock_proof {
	LOCK_BY_CALL,
	LOCK_BY_USE,
	LOCK_IN_REQUEST, /* it held up a request */
	LOCK_AT_END
};

/* A thread's last wait for a lock. */
struct last_lock_wait {
	int64_t from, to;
	uint32_t culprit;
};

/*
 * The thread to blame for a wait from `from` that `end->by` ends, whose own last wait is `wakers`.
 * A waker that itself waited for `percent` of this time only passed the lock on.
 */
uint32_t lock_culprit(const struct wait_end *end, int64_t from, const struct last_lock_wait *wakers,
		      int percent);

/* Waits for one lock are a finding if several threads keep queueing for it, or a request waits. */
bool judge_lock_waits(const struct search *search, struct finding *finding);
