/*
 * A boot chart of any range: CPUs and disks on top, then initcalls, then processes as they were
 * born.
 */
#pragma once

#include "analysis/cells.h"
#include "query/table.h"

/* What a process does. Those before ACTIVITY_CHILD count as work. */
enum activity {
	ACTIVITY_USER,
	ACTIVITY_FILES,
	ACTIVITY_NETWORK,
	ACTIVITY_PROCESSES,
	ACTIVITY_KERNEL,
	ACTIVITY_READY,
	ACTIVITY_DISK,
	ACTIVITY_CHILD,
	ACTIVITY_TIMER,
	ACTIVITY_ASLEEP,
	ACTIVITIES,
};

struct boot_cell {
	float time[ACTIVITIES]; /* as shares of the column */
};

/* Same-name siblings are one row. An initcall has no cells and no thread. */
struct boot_row {
	char *name;
	int depth;
	int64_t count, thread;
	int64_t from, to, work;
	struct boot_cell *cells;
};

/* The machine's load in one column. `bytes` is per second, and the rest are shares from 0 to 1. */
struct boot_load {
	double cpu, io_wait, disk, bytes;
};

struct boot_chart {
	struct grid grid;
	struct boot_load *loads;
	double most_bytes;
	bool has_disks;
	GArray *initcalls; /* of struct boot_row: only the slowest */
	GArray *processes; /* of struct boot_row: only those that are not idle */
	int64_t initcall_count, pruned;
};

/* Charts the threads and the host that `scan` selects. Free it with boot_chart_free(). */
struct boot_chart *boot_chart_new(struct store *store, const struct scan *scan, struct grid grid);
void boot_chart_free(struct boot_chart *chart);

/*
 * The activity that has most of a cell's work or, with no work, of its waiting. ACTIVITIES if
 * empty.
 */
enum activity boot_cell_leader(const struct boot_cell *cell);
double boot_cell_work(const struct boot_cell *cell);

/* boot_tree.c: fills in `processes` and `pruned`, and adds threads' disk waits to `io_wait`. */
void boot_chart_add_processes(struct boot_chart *chart, struct store *store,
			      const struct scan *scan);
