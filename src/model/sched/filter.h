/*
 * A trace may have been filtered to some tasks, and nothing in it need say so. It then has only the
 * switches to and from those, and so many switches contradict the one before them.
 */
#pragma once

#include "model/cpus.h"

/* It comes before every tracker that reads a switch. */
extern struct tracker filter_tracker;

/* Whether the trace shows the thread only where it meets one that was recorded. */
static inline bool is_left_out(const struct thread *thread)
{
	return G_UNLIKELY(thread->machine->is_filtered) &&
	       (thread->is_unfollowed || is_idle(thread));
}
