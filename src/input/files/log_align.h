/* Matches a log's kernel lines with a trace's, which shows how far apart their clocks are. */
#pragma once

#include "input/files/log.h"

struct alignment {
	GHashTable *times; /* by text: the trace's times for it, on the log's clock */
	int64_t shift;     /* what to add to the log's times to agree with them */
};

/* The times of `printks`, plus `offset`, are on the log's clock. They must outlive the result. */
struct alignment log_align(const struct log *log, const GArray *printks, int64_t offset);
void alignment_clear(struct alignment *alignment);

/* Whether the trace has this entry too. Each of its lines matches only once. */
bool alignment_take(struct alignment *alignment, const struct log_entry *entry);
