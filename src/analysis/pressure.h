/* Thread time that was lost for want of each resource, over time. */
#pragma once

#include "query/table.h"

struct pressure_row {
	struct head head;
	int64_t resource, stalled;
};

/* By enum resource; ends with NULL. */
extern const char *const resource_names[];

/* Appends a row for each resource in each `step` of the scan's range, in order of time. */
void pressure_sum(struct store *store, const struct scan *scan, int64_t step, GArray *rows);
