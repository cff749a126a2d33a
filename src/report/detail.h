/* What a thread or a CPU is doing at one instant, in words, and where to go from there. */
#pragma once

#include "analysis/off_cpu.h"
#include "query/threads.h"
#include "store/lane_reader.h"

/* Each appends to two lines: what is happening, and why. The text is as the trace had it. */
void describe_thread_at(struct store *store, const struct thread_entry *thread, int64_t ts,
			GString *what, GString *why);
void describe_cpu_at(struct store *store, int64_t cpu, int64_t ts, GString *what, GString *why);

/* The same for a lane of calls. */
void describe_call_at(struct store *store, int64_t lane, int64_t ts, GString *what, GString *why);

/* Appends the last of the program's own events within a range, if it has any there. */
void describe_marks(struct store *store, int64_t thread, int64_t from, int64_t to, GString *out);

/* Appends its program, its parents and its end. */
void describe_lineage(struct store *store, const struct thread_entry *thread, GString *out);

/* Another thread, and the time at which it mattered. `thread` is 0 if there is none. */
struct link {
	int64_t thread, ts;
};

/* Who ended the wait at `ts`, or else the last wait before it. */
struct link waker_at(struct store *store, int64_t thread, int64_t ts);

/* Who held the CPU for which the thread was ready at `ts`. */
struct link holder_at(struct store *store, int64_t thread, int64_t ts);

/* Appends "woken by a timer", or nothing if `info` names no source. */
void describe_wake(struct store *store, const struct interval_info *info, GString *out);
