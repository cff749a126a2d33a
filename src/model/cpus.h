/* CPUs: the lane of each, and the state of the thread on it. */
#pragma once

#include "model/threads.h"

#define MAX_NESTING 8
#define REMEMBERED_TURNS 128
#define FRAME_TIMER (IRQ_VECTOR + 1)

/* When a timer was due, and for how long it had been set. */
struct expiry {
	int64_t due, asked;
};

/* An interrupt, a softirq or an expiring timer that has been entered. */
struct irq_frame {
	int kind; /* enum irq_kind, or FRAME_TIMER */
	int64_t number, ts;
	uint32_t name, thread;
	struct waker waker;
	struct expiry expiry;
};

/* A stretch in which a CPU's switches were not recorded. */
struct blind_spot {
	int64_t from, to;
};

/* Why a guest's CPU is not running the guest. */
struct vcpu_away {
	uint8_t state; /* STATE_IRQ in the hypervisor, STATE_READY if preempted, else 0 */
	int32_t host_cpu;
	int64_t since;
	uint32_t name;
};

/* A thread's turn on a CPU, which lasts until the next. */
struct turn {
	int64_t ts;
	uint32_t thread, name; /* `thread` is 0 for the idle task */
	int16_t prio;
	bool runs_softirqs;
};

struct cpu {
	int32_t id;
	struct machine *machine;
	struct thread *current; /* NULL while unknown */
	struct thread *idle;
	struct lane_builder lane;
	struct interval_info now;
	int64_t queued;
	struct vcpu_away away;

	int depth;
	struct irq_frame stack[MAX_NESTING];

	bool has_switch;
	struct switch_record last_switch;
	struct turn turns[REMEMBERED_TURNS]; /* a ring */
	uint64_t turn_count;

	bool is_blind;
	int64_t unknown_since; /* while `current` is NULL and no gap is open */
	GArray *blind_spots;
};

/* Which of FLAG_HARD_IRQ, FLAG_SOFT_IRQ and FLAG_NMI the tracer set on the event in hand. */
static inline int64_t interrupt_flags(const struct current_event *ev)
{
	return event_int(ev->event, ev->binding->contexts.flags, 0) &
	       (FLAG_HARD_IRQ | FLAG_SOFT_IRQ | FLAG_NMI);
}

/* Whether the event in hand happened in an interrupt, a softirq or a timer. */
static inline bool in_interrupt(const struct current_event *ev)
{
	return (ev->cpu && ev->cpu->depth) || interrupt_flags(ev);
}

/* The thread whose own code caused the event in hand, or NULL. */
static inline struct thread *acting_thread(const struct current_event *ev)
{
	return is_task(ev->thread) && !in_interrupt(ev) ? ev->thread : NULL;
}

/* How long the CPU has spent in interrupts and softirqs, up to `ts`. */
static inline int64_t cpu_interrupted_time(const struct cpu *cpu, int64_t ts)
{
	return cpu->lane.codec.totals.time[STATE_IRQ] +
	       (cpu->now.state == STATE_IRQ ? ts - cpu->lane.end : 0);
}

/* Walks a machine's CPUs in order. Start with NULL. NULL after the last. */
struct cpu *cpu_after(const struct machine *machine, const struct cpu *cpu);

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

/* The CPU's current interval turns out not to be known after all. */
void cpu_disown(struct cpu *cpu, int64_t ts);

/* The thread has begun to die, so what it does from now on is the kernel's work. */
void running_dies(struct model *model, struct thread *thread, int64_t ts);

/* Moves a thread to a CPU's queue of ready threads, or with NULL out of any. */
void cpu_enqueue(struct model *model, struct thread *thread, struct cpu *queue, int64_t ts);

void cpu_save(struct model *model, struct cpu *cpu, int64_t ts, bool is_final);
