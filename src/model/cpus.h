/* CPUs: the lane of each, and the state of the thread on it. */
#pragma once

#include "model/threads.h"

struct cpu *cpu_create(struct model *model, struct machine *machine, int32_t number);

/* NULL if `number` cannot be a CPU's. */
static inline struct cpu *cpu_get(struct model *model, struct machine *machine, int64_t number)
{
	if (number < 0 || number >= MAX_CPUS)
		return NULL;
	if (G_LIKELY(number < machine->cpus->len && machine->cpus->pdata[number]))
		return machine->cpus->pdata[number];
	return cpu_create(model, machine, (int32_t)number);
}

void cpu_free(struct cpu *cpu);

/* A thread by the tid that an event on this CPU gives: 0 is the CPU's own idle task. */
struct thread *cpu_thread(struct model *model, struct cpu *cpu, int64_t tid);

/* `thread` may be NULL, for unknown. Neither lane changes until it is refreshed. */
void cpu_set_current(struct cpu *cpu, struct thread *thread);

/* Brings the CPU's lane up to date with its thread, its interrupts and its queue. */
void cpu_refresh(struct model *model, struct cpu *cpu, int64_t ts);

/* The same for the lane of a thread that is on a CPU. */
void running_refresh(struct model *model, struct thread *thread, int64_t ts,
		     enum evidence evidence);

/* Moves a thread to a CPU's queue of ready threads, or with NULL out of any. */
void cpu_enqueue(struct model *model, struct thread *thread, struct cpu *queue, int64_t ts);

void cpu_save(struct model *model, struct cpu *cpu, int64_t ts, bool is_final);
