/* Which groupings of records are summed up while indexing. */
#pragma once

#include "store/records.h"

enum summary_id {
	SUMMARY_SYSCALLS,
	SUMMARY_TRANSFERS,
	SUMMARY_WAKEUPS,
	SUMMARY_IRQS,
	SUMMARY_KINDS,
};

#define MAX_SUMMARY_KEYS 4
#define MAX_SUMMARY_MEASURES 5

struct summary_kind {
	enum series series;
	size_t key_count, keys[MAX_SUMMARY_KEYS]; /* slots */
	size_t measure_count;
	/*
	 * The columns of the series' table that it measures. If there are none, it keeps only sums.
	 */
	const char *columns[MAX_SUMMARY_MEASURES];
};

static const struct summary_kind summary_kinds[SUMMARY_KINDS] = {
	[SUMMARY_SYSCALLS] = { SERIES_SYSCALLS,
			       1,
			       { SLOT(syscall_record, name) },
			       5,
			       { "dur", "failed", "on_cpu", "ready", "blocked" } },
	[SUMMARY_TRANSFERS] = { SERIES_SYSCALLS, 2, { SLOT_THREAD, SLOT(syscall_record, op) }, 1 },
	[SUMMARY_WAKEUPS] = { SERIES_WAKEUPS, 1, { SLOT_THREAD }, 1, { "dur" } },
	[SUMMARY_IRQS] = { SERIES_IRQS,
			   3,
			   { SLOT(irq_record, cpu), SLOT(irq_record, kind),
			     SLOT(irq_record, name) },
			   1,
			   { "dur" } },
};

static inline int64_t call_time_on_cpu(const struct syscall_record *call)
{
	return call->ready == NONE
		       ? NONE
		       : wrapping_sub(call->head.dur, wrapping_add(call->ready, call->blocked));
}

/* NONE unless it read or wrote. */
static inline int64_t call_bytes(const struct syscall_record *call)
{
	return (call->op != OP_READ && call->op != OP_WRITE) || call->ret < 0 ? NONE : call->ret;
}

/* Gives a record's measures, of which any may be NONE. False if the kind leaves the record out. */
static ALWAYS_INLINE bool summary_measure(enum summary_id kind, const int64_t *record,
					  int64_t *cells)
{
	const struct syscall_record *call = (const void *)record;

	if (kind == SUMMARY_TRANSFERS)
		return (cells[0] = call_bytes(call)) > 0;
	cells[0] = record[SLOT_DUR] < 0 ? NONE : record[SLOT_DUR];
	if (kind == SUMMARY_SYSCALLS) {
		cells[1] = call->error != 0;
		cells[2] = call_time_on_cpu(call);
		cells[3] = call->ready;
		cells[4] = call->blocked;
	}
	return true;
}

/* Whether a record stands for its group before another: it is longer, or as long and earlier. */
static inline bool outranks_member(int64_t value, int64_t ts, int64_t other_value, int64_t other_ts)
{
	return value > other_value || (value == other_value && ts < other_ts);
}
