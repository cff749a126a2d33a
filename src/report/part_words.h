/* The words for one part of a critical path. */
#pragma once

#include "analysis/path_summary.h"

/* Appends a clause, in which "it" is `subject`. `waker`, which may be 0, ended its wait. */
void part_describe(GString *out, struct store *store, const struct part *part, int64_t subject,
		   int64_t waker);

/* Appends "CPU 2 stood idle" or "CPUs 0, 2 stood idle", if some mostly did while it was ready. */
bool part_describe_idle_cpus(GString *out, struct store *store, const struct part *part);

/* Appends whose time the part's cause claims, and that cause's clause. */
void part_describe_cause(GString *out, struct store *store, const struct part *part);
