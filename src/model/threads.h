/* Threads: who they are, and the lane of each. */
#pragma once

#include "model/world.h"

/* A live thread, or NULL. thread_find_any() also gives one that has just died. */
struct thread *thread_find(const struct machine *machine, int64_t tid);
struct thread *thread_find_any(const struct machine *machine, int64_t tid);

/* A new thread whose life starts at `ts`, in an unknown state. */
struct thread *thread_new(struct model *model, struct machine *machine, int64_t tid, int64_t ts);

/* The live thread with this tid. One that is met for the first time has been there all along. */
struct thread *thread_get(struct model *model, struct machine *machine, int64_t tid);

struct thread *thread_new_idle(struct model *model, struct machine *machine, int32_t cpu);

void thread_rename(struct model *model, struct thread *thread, struct slice name);

static inline void thread_name(struct model *model, struct thread *thread, struct slice name)
{
	size_t len = MIN(name.len, COMM_SIZE);

	if (len && (thread->comm[len] || memcmp(thread->comm, name.text, len) != 0))
		thread_rename(model, thread, name);
}

/* What was seen replaces what was inferred, never the reverse. */
void thread_set_pid(struct thread *thread, int64_t pid, enum evidence evidence);

/* Exec from a thread that does not lead its process: it takes the leader's tid. */
void thread_take_tid(struct thread *thread, int64_t tid, int64_t ts);

/* Ends the current interval at `ts`. The caller then sets `now`. */
static inline void thread_close_interval(struct model *model, struct thread *thread, int64_t ts)
{
	thread->is_dirty = true;
	writer_interval(model->writer, &thread->lane, &thread->now, ts);
}

/* The same, and starts one with `info`. */
static inline void thread_become(struct model *model, struct thread *thread, int64_t ts,
				 struct interval_info info)
{
	thread_close_interval(model, thread, ts);
	thread->now = info;
}

/* Stores what is known so far. If `is_final`, the lane ends at `ts`. */
void thread_save(struct model *model, struct thread *thread, int64_t ts, bool is_final);

/* At an exec or an exit: ends its calls and, if it leads a process, that one's memory. */
void thread_leave_program(struct model *model, struct thread *thread, int64_t ts);

/* Saves a thread that has died. It stays findable for a while, then is freed. */
void thread_finish(struct model *model, struct thread *thread, int64_t ts);

void thread_free(struct thread *thread);
