/* The kernel events that the generator writes, with LTTng's names and fields. */
#pragma once

#include "tests/support/recorder.h"

/* A syscall's exit follows its entry. */
enum class_id {
	DUMP_THREAD,
	SWITCH,
	WAKING,
	WAKEUP,
	WAKEUP_NEW,
	FORK,
	EXEC,
	EXIT,
	TIMER_VECTOR_ENTRY,
	TIMER_VECTOR_EXIT,
	HRTIMER_ENTRY,
	HRTIMER_EXIT,
	HANDLER_ENTRY,
	HANDLER_EXIT,
	SOFTIRQ_RAISE,
	SOFTIRQ_ENTRY,
	SOFTIRQ_EXIT,
	BLOCK_ISSUE,
	BLOCK_COMPLETE,
	READ_ENTRY,
	READ_EXIT,
	WRITE_ENTRY,
	WRITE_EXIT,
	OPENAT_ENTRY,
	OPENAT_EXIT,
	CLOSE_ENTRY,
	CLOSE_EXIT,
	FUTEX_ENTRY,
	FUTEX_EXIT,
	FSYNC_ENTRY,
	FSYNC_EXIT,
	NANOSLEEP_ENTRY,
	NANOSLEEP_EXIT,
	CLONE_ENTRY,
	CLONE_EXIT,
	EXECVE_ENTRY,
	EXECVE_EXIT,
	EXIT_GROUP_ENTRY,
	CLASSES
};

/* An event's integer fields in order, and its text fields in order. */
struct payload {
	enum class_id class;
	int64_t numbers[7];
	const char *texts[2];
};

/* Call it before declaring anything else, since the ids must be those above. */
void events_declare(struct recorder *recorder);
void events_write(struct recorder *recorder, int cpu, int64_t ts, const struct payload *payload);
