/* Names what a thread waits on: a file, a futex, a timer or a disk request. */
#pragma once

#include "model/world.h"

/* For a wait that begins. See `object` in struct facts. */
uint32_t objects_at_sleep(struct model *model, const struct thread *thread, enum state state);

/* Adds to the thread's current wait what its end reveals. */
void objects_at_wake(const struct moment *m, struct thread *thread, struct cause cause);
