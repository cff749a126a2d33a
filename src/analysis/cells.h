/* A lane, or the sum of many, cut into the columns of a screen. Every cell is exact. */
#pragma once

#include "base/progress.h"
#include "store/lane_reader.h"

/* A range cut into `columns` nearly equal parts. */
struct grid {
	int64_t from, to;
	int columns;
};

static inline bool grids_equal(struct grid a, struct grid b)
{
	return a.from == b.from && a.to == b.to && a.columns == b.columns;
}

/* Where a column starts. `column` may be `columns`, for the end. */
static inline int64_t grid_time(struct grid grid, int column)
{
	int64_t span = grid.to - grid.from;

	return grid.from + span / grid.columns * column +
	       span % grid.columns * column / grid.columns;
}

/* The column that holds `ts`: -1 before the range, `columns` after it. */
int grid_column(struct grid grid, int64_t ts);

struct cell {
	bool is_empty;
	uint8_t leading;  /* the state with the most time; all on-CPU states count as one */
	uint8_t running;  /* the on-CPU state with the most time */
	float busy;       /* time on a CPU over the cell's length; above 0 for the shortest run */
	uint32_t label;   /* if one label holds throughout the cell, else 0 */
	bool label_joins; /* and has held since the cell before */
	double mean;      /* of a lane's value */
	int64_t rise;     /* how much that value grew */

	/*
	 * The rest is for a single lane. In a cell with many intervals, it goes by the first few.
	 */
	bool is_crowded;     /* it has more than those */
	bool is_relabelled;  /* a label begins in it */
	bool is_in_kernel;   /* on a CPU: the thread of `main_label` is mostly in a syscall */
	uint32_t main_label; /* the one with the most time; on a CPU, but for the idle task */
	uint8_t cause;       /* of a thread's longest interval, */
	uint32_t peer;       /* and its culprit or else its waker */
	uint32_t waker;      /* another thread that ends a wait in it, or 0 */
	int32_t moved_to;    /* the CPU to which it migrates there, or NO_CPU */
};

/* Fills `cells`, one for each column of the grid, with the sum of thread, CPU or counter lanes. */
void cells_of_lanes(struct store *store, const int64_t *lanes, size_t count, struct grid grid,
		    struct cell *cells, struct progress *progress);

/* A thread's time in each state within a range. */
struct lane_totals thread_totals(struct store *store, const struct thread_entry *thread,
				 int64_t from, int64_t to);
