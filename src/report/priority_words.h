/* Priorities in words. */
#pragma once

#include "analysis/priority.h"

/* Appends "real-time 80" or "nice 0". */
void describe_priority(GString *out, int64_t prio);

/* Appends " (real-time 80, above its 50)", or nothing if there is nothing to tell. */
void describe_rivalry(GString *out, struct priority theirs, struct priority own);
