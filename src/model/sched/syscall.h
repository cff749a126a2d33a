/* System calls. An entry and an exit pair by thread, never by name. */
#pragma once

#include "model/cpus.h"

extern struct tracker syscall_tracker;

/*
 * For later trackers' handlers of a syscall's exit: its record, which they may add to. Its `entry`
 * is NONE unless it ends the call that `thread->call` still describes.
 */
static inline struct syscall_record *syscall_just_ended(const struct current_event *ev)
{
	return *(struct syscall_record **)model_state(ev->model, &syscall_tracker);
}

/* Writes a thread's open call, if it has one, as one whose exit was not seen. */
void syscall_abandon(struct model *model, struct thread *thread, int64_t ts);
