/* One delay of one thread, explained in sentences whose parts add up to it. */
#pragma once

#include "base/progress.h"
#include "report/explanation.h"
#include "store/lane.h"
#include "store/store.h"

/* A thread's time off a CPU: it sleeps, its timer falls due, it is woken, and it runs. */
struct off_cpu {
	int64_t asleep, due, woken, runs;
	struct interval_info
		wait; /* all zeros if it was preempted, and then the first three are equal */
};

/* The one that holds `ts`. False if the thread is on a CPU then, or its state is unknown. */
bool off_cpu_at(struct store *store, int64_t thread, int64_t ts, struct off_cpu *off_cpu);

/* Explains the delay at `ts` or, if the thread is running then, its last. See remarks_new(). */
GArray *why_at(struct store *store, const struct thread_entry *thread, int64_t ts,
	       struct progress *progress);

/* The same for all that the thread did and waited for in a range. */
GArray *why_over(struct store *store, const struct thread_entry *thread, int64_t from, int64_t to,
		 struct progress *progress);
