/* What stands out in a trace, ranked. */
#pragma once

#include "query/table.h"

enum finding_kind {
	FINDING_LATE_WAKEUP,
	FINDING_RT_STARVED,
	FINDING_PRIORITY_INVERSION,
	FINDING_MISSED_PERIOD,
	FINDING_READY_WHILE_IDLE,
	FINDING_LONG_DISK_SLEEP,
	FINDING_LOCK_CONVOY,
	FINDING_SLOW_DISK,
	FINDING_FIXED_SLEEP,
	FINDING_SERIAL_SPAWNS,
	FINDING_THREAD_CHURN,
	FINDING_BUSY_POLLING,
	FINDING_LOST_EVENTS,
	FINDING_IRQ_OFF,
	FINDING_VCPU_PREEMPTED,
};

extern const char *const finding_kind_names[];

/* The head is that of the worst of its repeats, and its id is its rank, from 1. */
struct finding {
	struct head head;
	int64_t kind, culprit, cpu;
	int64_t count, total;
	int64_t score;
	int64_t relay;   /* the thread whose delay was passed on to this one, if any */
	int64_t summary; /* a GQuark, so that any thread can read it */
};

/* An array of struct finding, for the scan's range, threads and host. */
GArray *findings_of(struct store *store, const struct scan *scan);

/* What to say when there are none. The caller frees it. */
char *findings_none_text(const struct catalog *catalog);
