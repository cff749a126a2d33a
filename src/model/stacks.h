/* The stacks that events carry, and what a sleeping thread's stack says of its wait. */
#pragma once

#include "model/cpus.h"

extern struct tracker stacks_tracker;

/* The event's stack as struct stack_record holds it, or 0. */
uint32_t stack_of_event(const struct current_event *ev);

/* For an event whose binding `has_stack`. */
void stacks_on_event(const struct current_event *ev);

/*
 * `functions` has the starts of kernel functions' names, with spaces between, and lives as long as
 * the model. Whether one of them is on the stack that the thread went to sleep with.
 */
bool sleeps_in(const struct thread *thread, const char *functions);

/* The function that called the outermost of those, or NULL. */
const char *caller_of(const struct thread *thread, const char *functions);
