/* A critical path summed up into its parts, and each part in words. */
#pragma once

#include "analysis/path.h"
#include "base/progress.h"

/* Stretches are alike if their threads have the same names, and all else is the same. */
struct part {
	uint64_t key;            /* the same in every path */
	struct path_row longest; /* all of it is `late`, or none */
	int64_t total, count;
	int64_t from, to; /* of the first and the last */
	bool has_namesakes;
};

/* An array of struct part, greatest first. Their totals add up to the range. */
GArray *path_parts(struct store *store, int64_t thread, int64_t from, int64_t to,
		   struct progress *progress);

/* Appends a clause, in which "it" is `subject`. `waker`, which may be 0, ended its wait. */
void part_describe(GString *out, struct store *store, const struct part *part, int64_t subject,
		   int64_t waker);

/* The thread to blame for a part of the subject's path, or 0. */
int64_t part_culprit(const struct part *part, int64_t subject);

/* Appends "CPU 2 stood idle" or "CPUs 0, 2 stood idle", if some mostly did while it was ready. */
bool part_describe_idle_cpus(GString *out, struct store *store, const struct part *part);
