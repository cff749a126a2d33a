/* The time that causes claim from the workload's threads. Findings and pressure both sum this. */
#pragma once

#include "analysis/cause.h"
#include "analysis/findings/finding.h"
#include "query/table.h"

/* Instances of one cause, on one thread, that are close together. */
struct lost_time {
	struct instance worst;
	int64_t from, to, count, total;
};

typedef void (*lost_time_visitor)(void *data, const struct lost_time *lost);

struct lost_time_search {
	bool (*wants)(const struct cause *cause);
	lost_time_visitor visit;
	void *data;
	bool is_ordered; /* roughly, by time */
};

/*
 * Visits what overlaps the scan's range. Kernel threads and the tracer's are left out, and so is
 * time that is blamed on the tracer.
 */
void lost_time_each(struct store *store, const struct scan *scan, struct lost_time_search search);

/* The part of it that falls in [from, to), if it is spread evenly. */
static inline int64_t lost_time_within(const struct lost_time *lost, int64_t from, int64_t to)
{
	int64_t overlap = MIN(to, lost->to) - MAX(from, lost->from), span = lost->to - lost->from;

	if (overlap <= 0 || lost->total == span)
		return MAX(overlap, 0);
	return (int64_t)((double)lost->total * (double)overlap / (double)span);
}
