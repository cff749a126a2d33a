/* Stretches in which a CPU took no interrupts. */
#pragma once

#include "model/world.h"

/* The events of the preemptirq tracepoints. */
void irq_off_on_disable(const struct current_event *ev);
void irq_off_on_enable(const struct current_event *ev);

/*
 * A timer that was `due` fires. Without those events, its lateness on a busy CPU is the only sign.
 */
void irq_off_on_timer(const struct current_event *ev, int64_t due);

/* A record of SysAK's irqoff. */
void irq_off_on_report(const struct current_event *ev);
