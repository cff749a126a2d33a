/* A critical path cut into the columns of a screen, with one lane for each program on it. */
#pragma once

#include "analysis/cells.h"
#include "analysis/path.h"

struct path_cell {
	int64_t time[PATH_STATES];
};

struct path_lane {
	int64_t name;    /* a string: what its threads are called */
	int64_t thread;  /* the first of them */
	int64_t threads; /* how many there are */
	struct path_cell total;
	struct path_cell cells[];
};

/*
 * The lanes of the part of [from, to) that is in the grid: the whole path, then the programs in
 * order of appearance. If there are very many, the last lane holds the rest, and has no thread.
 * Adds every thread that it meets to `met`.
 */
GPtrArray *path_lanes(struct store *store, int64_t thread, int64_t from, int64_t to,
		      struct grid grid, struct thread_set *met, struct progress *progress);

int64_t path_cell_sum(const struct path_cell *cell);
enum path_state path_cell_leader(const struct path_cell *cell);
