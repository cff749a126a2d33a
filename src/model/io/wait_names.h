/*
 * Names what a thread waits on: a file, a futex, a timer or a disk request. See `object` in struct
 * interval_info.
 */
#pragma once

#include "model/tracker.h"

extern struct tracker wait_names_tracker;

/* Such as "futex 0x4000", as a string; 0 for the address 0. */
uint32_t futex_name(struct model *model, uint64_t address);
