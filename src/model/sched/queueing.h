/* What a CPU did while a thread was ready for it and did not get it. */
#pragma once

#include "model/cpus.h"

/* Shorter times in a queue are the scheduler's ordinary work, and get no cause. */
#define LEAST_QUEUEING (500 * MICROSECOND)

/* For the queueing_ends hook. All members from `interrupted` on are times within the stretch. */
struct queueing {
	struct thread *thread;
	struct cpu *cpu;
	int64_t from, dur;
	uint32_t holder; /* a thread of the name that ran there most, or 0 */

	int64_t interrupted; /* in interrupts and softirqs, or in the thread that runs softirqs */
	int64_t idle;
	int64_t passed_over; /* the scheduler had the thread, and chose idleness or less urgent work
			      */
	int64_t spare;       /* another CPU had nothing to do */
};

static inline void queueing_note_turn(struct cpu *cpu, const struct thread *next, int64_t prio,
				      int64_t ts)
{
	cpu->turns[cpu->turn_count++ % REMEMBERED_TURNS] =
		(struct turn){ ts, is_idle(next) ? 0 : thread_id(next), (uint32_t)next->row.name,
			       (int16_t)prio, next->relay == RELAY_SOFTIRQS };
}

void queueing_announce(struct model *model, struct thread *thread, struct cpu *cpu, int64_t ts);

/* A ready thread stops waiting for `cpu`, which may be NULL; or else the trace ends. */
static inline void queueing_end(struct model *model, struct thread *thread, struct cpu *cpu,
				int64_t ts)
{
	if (ts - thread->lane.end >= LEAST_QUEUEING && cpu)
		queueing_announce(model, thread, cpu, ts);
}
