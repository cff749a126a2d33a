/* Priority inheritance: a lock's waiter lends its priority to the holder. */
#pragma once

#include "model/tracker.h"

extern struct tracker boosts_tracker;

/* The thread's priority without any that it was lent. */
int64_t boosts_own_prio(const struct thread *thread);
