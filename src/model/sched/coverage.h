/* What was recorded: gaps, and what they hide of each CPU. */
#pragma once

#include "model/tracker.h"

/* It sets up the CPUs that have streams, and finds what each runs at the start. */
extern struct tracker coverage_tracker;
