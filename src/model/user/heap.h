/* Each process's heap, from the events of LTTng's libc wrapper. */
#pragma once

#include "model/tracker.h"

extern struct tracker heap_tracker;
