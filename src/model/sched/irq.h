/* Interrupts, softirqs and timers, and so who is really behind a wake-up. */
#pragma once

#include "model/cpus.h"

extern struct tracker irq_tracker;

/* The code that runs now is completing a disk request, or receiving a packet. */
void irq_note_work(const struct current_event *ev, enum wake_source source, uint32_t object);

/* Who or what is behind the code that runs now. */
struct waker irq_waker_now(const struct current_event *ev);

/* Who wakes `woken` at this moment. */
struct waker irq_waker(const struct current_event *ev, const struct thread *woken);

/* Interrupts that came one right after another. Both times are 0 if there have been none. */
struct irq_burst {
	int64_t quiet_since; /* when the last hard interrupt before them ended */
	int64_t ts;          /* when the first of them began */
};

struct irq_burst irq_last_burst(const struct cpu *cpu);

/* Closes the contexts above `depth`, whose exits will never be seen. */
void irq_abandon(struct model *model, struct cpu *cpu, int depth, int64_t ts);

/* The same for all of them, and forgets which softirqs were raised. */
void irq_lose_track(struct model *model, struct cpu *cpu, int64_t ts);

/* The CPU's thread enters or leaves the kernel, so no interrupt can be under way. */
void irq_cross_boundary(struct model *model, struct cpu *cpu, int64_t ts);

/* On real-time kernels, a thread that is preempted in a softirq takes it along. */
void irq_switch(struct model *model, struct cpu *cpu, struct thread *previous, struct thread *next,
		int64_t ts);
