/* System calls. An entry and an exit pair by thread, never by name. */
#pragma once

#include "model/cpus.h"

/* Notes in a binding what its syscall is, if the model cares. */
void syscall_classify(struct binding *binding, const struct event_class *class);

void syscall_on_entry(const struct current_event *ev);
void syscall_on_exit(const struct current_event *ev);

/* Writes a thread's open call, if it has one, as one whose exit was not seen. */
void syscall_abandon(struct model *model, struct thread *thread, int64_t ts);
