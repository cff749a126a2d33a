/* The spans of each name, summed up. */
#pragma once

#include "query/table.h"

struct span_summary {
	int64_t name; /* a string */
	int64_t count, total, median, p99, longest;
};

/* An array of struct span_summary for the scan's spans that ended, by descending total. */
GArray *span_summaries(struct store *store, const struct scan *scan);
