/*
 * Function calls, in C, Python or the kernel: one stack for each thread, and a lane for each depth.
 * Any other event of a program is a mark on its thread's lane.
 */
#pragma once

#include "model/tracker.h"

extern struct tracker calls_tracker;

/* The site of the innermost call, or 0. */
uint32_t calls_innermost(const struct current_event *ev);
