/* Joins a lane's intervals into what people would call one state, or one delay. */
#pragma once

#include "store/lane.h"
#include "store/store.h"

/*
 * The stretch around `ts` that people would call one state: a time ready stays whole when the
 * thread moves between queues, and a CPU's run when its queue changes. False outside the lane.
 */
bool stretch_at(struct store *store, int64_t lane, int64_t ts, struct interval *stretch);

/* A thread's time off a CPU: it sleeps, its timer falls due, it is woken, and it runs. */
struct off_cpu {
	int64_t asleep, due, woken, runs;
	struct interval_info
		wait; /* all zeros if it was preempted, and then the first three are equal */
};

/* The one that holds `ts`. False if the thread is on a CPU then, or its state is unknown. */
bool off_cpu_at(struct store *store, int64_t thread, int64_t ts, struct off_cpu *off_cpu);
