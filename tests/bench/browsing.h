/* What is timed in the browser. Each function starts ttop afresh. Times are in ns. */
#pragma once

#include "base/base.h"

struct subject {
	const char *ttop, *trace;
	int64_t peak; /* the most memory that any browser has used so far */
};

/* Until the first screen, which is the Overview, has its chart of the CPUs. */
int64_t time_first_screen(struct subject *subject);

/* Until the Overview gives its verdict on the trace's end, from a provisional store or the full. */
int64_t time_end(struct subject *subject);

/* Appends an int64_t for each key that changed the timeline. */
void time_keys(struct subject *subject, GArray *times);

int64_t time_table(struct subject *subject, const char *name);
