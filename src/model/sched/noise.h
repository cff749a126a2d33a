/* The samples of the kernel's latency tracers: timerlat, osnoise and hwlat. */
#pragma once

#include "model/tracker.h"

extern struct tracker noise_tracker;
