/* The time that a thread spends off its CPU: waiting, being woken, and ready. */
#pragma once

#include "model/cpus.h"

extern struct tracker waits_tracker;

/* A thread has left `cpu`, to be ready or to wait. */
void waits_begin(struct model *model, struct thread *thread, struct cpu *cpu, enum state state,
		 int64_t ts);

/* Makes a thread that is off its CPU ready, because of `waker`. `queue` may be NULL. */
void waits_make_ready(struct model *model, struct thread *thread, struct waker waker,
		      struct cpu *queue, int64_t ts);

/* A thread of which nothing is known turns out to be in `state`, and so to have been. */
void waits_infer(struct model *model, struct thread *thread, enum state state, int64_t ts);

/* A thread gets a CPU. Fills in what the switch's record says of its wait. */
void waits_end(struct model *model, struct thread *thread, struct switch_record *record);

/* Ends a wait, or a time ready, of which the trace does not show the end. */
void waits_abandon(struct model *model, struct thread *thread, int64_t ts);

/* How much of the time up to `ts` no gap hides, for a thread that is off its CPU: its end. */
int64_t waits_known_until(const struct thread *thread, int64_t ts);
