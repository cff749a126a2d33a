/* Context switches: which thread is on which CPU. */
#pragma once

#include "model/cpus.h"

/* It comes after every tracker that reads a thread's open wait or call when the trace ends. */
extern struct tracker sched_tracker;

/* `thread` turns out to have been on the CPU since `ts`, with no switch to show for it. */
void sched_assume(struct model *model, struct cpu *cpu, struct thread *thread, int64_t ts);

/* The same where it contradicts the model: what the CPU and both threads last did is unknown. */
void sched_correct(struct model *model, struct cpu *cpu, struct thread *thread, int64_t ts);

/* From `ts`, nothing is known of what the CPU runs, nor of the thread that it ran. */
void sched_lose_track(struct model *model, struct cpu *cpu, int64_t ts);

/* Whether `tid` is the CPU's thread. Notices when an exec has given that thread a new one. */
bool sched_is_current(struct cpu *cpu, int64_t tid, int64_t ts);

/* Ends the life of a thread that is on no CPU. */
void sched_retire(struct model *model, struct thread *thread, int64_t ts);
