/* Says how one cycle's critical path differs from that of the median cycle. */
#pragma once

#include "analysis/cycles.h"
#include "report/explanation.h"

/* Compares the cycle at `ts`, or else the slowest. The caller frees the lines. */
GArray *cycles_compare(struct store *store, const GArray *cycles, int64_t ts,
		       struct progress *progress);
