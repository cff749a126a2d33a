/* Slices, marks and counters that a program names itself: by trace_marker, or on a track. */
#pragma once

#include "model/tracker.h"

extern struct tracker slices_tracker;
