/* Which threads and CPUs do anything within a range, so that the others' lanes can fold away. */
#pragma once

#include "ui/core/ui_state.h"

struct activity_job {
	struct job job;
	struct range range;
	unsigned generation;
	struct thread_set *threads;
	GArray *cpus; /* their ids, as int64_t */
};

/* NULL if the trace has no states, or so many threads that a zoom would have to wait for it. */
struct activity_job *activity_start(struct ui_state *ui);
