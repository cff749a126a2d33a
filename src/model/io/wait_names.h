/*
 * Names what a thread waits on: a file, a futex, a timer or a disk request. See `object` in struct
 * interval_info.
 */
#pragma once

#include "model/tracker.h"

extern struct tracker wait_names_tracker;
