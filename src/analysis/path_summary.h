/* A critical path summed up into its parts. */
#pragma once

#include "analysis/path.h"
#include "base/progress.h"

/* Stretches are alike if their threads have the same names, and all else is the same. */
struct part {
	uint64_t key;            /* the same in every path */
	struct path_row longest; /* all of it is `late`, or none */
	int64_t total, count;
	int64_t from, to; /* of the first and the last */
	int64_t has_namesakes, has_culprit_namesakes;
};

/* An array of struct part, greatest first. Their totals add up to the range. */
GArray *path_parts(struct store *store, int64_t thread, int64_t from, int64_t to,
		   struct progress *progress);

/* The thread to blame for a part of the subject's path, or 0. */
int64_t part_culprit(const struct part *part, int64_t subject);

/* The numbers of the other CPUs that mostly stood idle while a part was ready, as int64_t. */
GArray *part_idle_cpus(struct store *store, const struct part *part);
