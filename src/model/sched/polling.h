/* Runs of syscalls that return at once with nothing. */
#pragma once

#include "model/tracker.h"

extern struct tracker polling_tracker;

/* A call whose entry was seen has ended. This is no handler, since every call would pay for one. */
void polling_on_call_end(const struct current_event *ev, int64_t result);
