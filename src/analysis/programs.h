/* Where each program's time went. A program is the processes of one name on one machine. */
#pragma once

#include "query/table.h"

enum program_time {
	PROGRAM_RUNNING,
	PROGRAM_READY,
	PROGRAM_DISK,   /* in uninterruptible sleep */
	PROGRAM_LOCK,   /* as the causes claim it */
	PROGRAM_ANSWER, /* within its own requests to others */
	PROGRAM_TIMES,
};

struct program {
	int64_t thread;    /* the one with the most of these times */
	int64_t threads;   /* those that have any */
	int64_t is_kernel; /* it stands for all of the kernel's threads */
	int64_t time[PROGRAM_TIMES], total;
};

/*
 * An array of struct program for the scan's range, threads and host, by descending total. The
 * tracer is left out, and *tracer_time gets its time on a CPU.
 */
GArray *programs_of(struct store *store, const struct scan *scan, int64_t *tracer_time);
