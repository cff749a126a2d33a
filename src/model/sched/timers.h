/* High-resolution timers: how long each was set for, and how late it fired. */
#pragma once

#include "model/world.h"

void timers_on_start(const struct current_event *ev);

/* At the entry of a timer's function. Both members are NONE if its start was not seen. */
struct expiry timers_expire(const struct current_event *ev);

/* The timer whose function is running, or NULL. */
const struct expiry *timers_firing(const struct cpu *cpu);
