/* Names what a thread waits on: a file, a futex, a timer or a disk request. */
#pragma once

#include "model/world.h"

/* For a wait that begins. See `object` in struct interval_info. */
uint32_t wait_names_at_sleep(struct model *model, const struct thread *thread, enum state state);

/* Adds to the thread's current wait what its end reveals. */
void wait_names_at_wake(const struct current_event *ev, struct thread *thread, struct waker cause);
