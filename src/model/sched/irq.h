/* Interrupts, softirqs and timers, and so who is really behind a wake-up. */
#pragma once

#include "model/cpus.h"

void irq_on_entry(const struct current_event *ev);
void irq_on_exit(const struct current_event *ev);
void irq_on_raise(const struct current_event *ev);

/* The code that runs now is completing a disk request, or receiving a packet. */
void irq_note_work(const struct current_event *ev, enum wake_source source, uint32_t object);

void irq_on_packet_out(const struct current_event *ev);

/* Who or what is behind the code that runs now. */
struct waker irq_cause_now(const struct current_event *ev);

/* Who wakes `woken` at this moment. */
struct waker irq_waker(const struct current_event *ev, const struct thread *woken);

/* Closes the contexts above `depth`, whose exits will never be seen. */
void irq_abandon(struct model *model, struct cpu *cpu, int depth, int64_t ts);

/* On real-time kernels, a thread that is preempted in a softirq takes it along. */
void irq_switch(struct model *model, struct cpu *cpu, struct thread *previous, struct thread *next,
		int64_t ts);
