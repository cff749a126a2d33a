/*
 * How long other processes ran on the critical path of each wait. The answer is that of
 * path_delegated(), but is worked out backwards from the wake-up, over what every thread did
 * lately. A wait that this cannot settle cheaply is stored as open, for a query to follow.
 */
#pragma once

#include "model/machine.h"

/* What is kept for each thread. It starts as zeros but for the first three members. */
struct thread_history {
	const struct thread_row *row;
	const struct lane_builder *lane;
	const struct interval_info *now; /* what has held since the lane's end */
	int64_t runs_from;               /* it has run from then to the end of its lane */
	uint64_t last;                   /* the number of its latest entry, or 0 */
	bool has_begun;
	struct delegation_record sum; /* not yet stored, if it has a thread */
	int64_t sum_due;              /* at this count of events */
};

struct delegation *delegation_new(void);

/* Call it before an interval in which the thread does not run is added to its lane. */
void delegation_pause(struct model *model, struct thread_history *thread,
		      const struct interval_info *info, int64_t until);

/* What was worked out so far may be wrong, since the thread turns out to be of another process. */
void delegation_doubt(struct model *model, const struct thread_history *thread);

/* Whether the thread's own waits are worked out. */
bool delegation_follows(const struct thread_history *thread);

/* Call the first at the end of the thread's lane, and the second before it is freed. */
void delegation_flush(struct model *model, struct thread_history *thread);
void delegation_forget(struct model *model, const struct thread_history *thread);

/* At the end of the trace. */
void delegation_finish(struct model *model);
