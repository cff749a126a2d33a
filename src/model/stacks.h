/*
 * Call stacks that events carry: as contexts, as perf's call chains, or from the preload library.
 */
#pragma once

#include "model/binding.h"

/* The event's stack as a string of site ids, innermost first, or 0. */
uint32_t stack_of_event(const struct current_event *ev);

/* For an event whose class has one. */
void stacks_on_event(const struct current_event *ev);
