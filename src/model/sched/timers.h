/* High-resolution timers: how long each was set for, and how late it fired. */
#pragma once

#include "model/cpus.h"

/* It comes after irq_tracker, whose frames it fills in. */
extern struct tracker timers_tracker;

/* The timer whose function is running, or NULL. */
const struct expiry *timers_firing(const struct cpu *cpu);

/* The last that fired on the CPU. Both members are NONE if its start was not seen. */
struct expiry timers_last_expiry(const struct cpu *cpu);
