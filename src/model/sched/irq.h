/* Interrupts, softirqs and timers, and so who is really behind a wake-up. */
#pragma once

#include "model/cpus.h"

void irq_on_entry(const struct moment *m);
void irq_on_exit(const struct moment *m);
void irq_on_raise(const struct moment *m);

/* The code that runs now is completing a disk request, or receiving a packet. */
void irq_note_work(const struct moment *m, enum wake_source source, uint32_t object);

void irq_on_packet_out(const struct moment *m);

/* Who or what is behind the code that runs now. */
struct cause irq_cause_now(const struct moment *m);

/* Who wakes `woken` at this moment. */
struct cause irq_waker(const struct moment *m, const struct thread *woken);

/* Closes the contexts above `depth`, whose exits will never be seen. */
void irq_abandon(struct model *model, struct cpu *cpu, int depth, int64_t ts);

/* On real-time kernels, a thread that is preempted in a softirq takes it along. */
void irq_switch(struct model *model, struct cpu *cpu, struct thread *previous, struct thread *next,
		int64_t ts);
