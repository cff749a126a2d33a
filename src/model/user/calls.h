/*
 * Function calls, in C, Python or the kernel: one stack for each thread, and a lane for each depth.
 * Any other event of a program is a mark on its thread's lane.
 */
#pragma once

#include "model/tracker.h"

extern struct tracker calls_tracker;

/* The site of the innermost call, or 0. */
uint32_t calls_innermost(const struct current_event *ev);

/* The event's thread enters `site`. It leaves at `until`, or with FOREVER at calls_leave(). */
void calls_enter(const struct current_event *ev, uint32_t site, int64_t until);
void calls_leave(const struct current_event *ev);

/* `name` is a string. */
void calls_mark(const struct current_event *ev, uint32_t name);
