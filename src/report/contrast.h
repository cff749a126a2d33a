/* Says how the critical path of one cycle, request or span differs from that of the median one. */
#pragma once

#include "analysis/cycles.h"
#include "report/explanation.h"

/* Compares the cycle at `ts`, or else the slowest. The caller frees the lines. */
GArray *cycles_compare(struct store *store, const GArray *cycles, int64_t ts,
		       struct progress *progress);

/* The same for a request, against the others of its service. */
GArray *requests_compare(struct store *store, const struct request_record *request,
			 struct progress *progress);

/* The same for a span. Without a kernel trace, it compares the times between their events. */
GArray *spans_compare(struct store *store, const struct span_record *span,
		      struct progress *progress);
