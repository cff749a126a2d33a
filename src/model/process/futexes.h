/*
 * What each futex is used for. The kernel does not know: a mutex, a condition variable and a
 * barrier all wait and wake alike. But the threads that wait for a lock also release it.
 */
#pragma once

#include "model/cpus.h"

/* glibc's locks and condition variables have two futexes side by side. */
#define FUTEX_PAIR_BITS 3

extern struct tracker futexes_tracker;

struct futex_use {
	bool takes_turns; /* threads that have waited on it also wake it */
	bool is_lock;     /* nearly all of its wakes are such, and its value does not count up */
};

/* Of the futex that `user` waits on or wakes in its current call. */
struct futex_use futex_use_of(const struct thread *user);

/* The last to use the futex that the thread waits on, of those that are at work; or 0. */
uint32_t futex_likely_holder(const struct thread *waiter);

/* Whether `thread` has waited on or woken that futex. It may be true by chance. */
bool futex_is_known_to(const struct thread *user, const struct thread *thread);

/* Whether its call waits without a time-out, in the way that only the C library's mutexes do. */
bool futex_is_mutex_wait(const struct thread *thread);

static inline bool knows_process(const struct thread *thread)
{
	return thread->row.pid_evidence == EVIDENCE_SEEN || thread->has_sure_pid;
}

/* Whether two threads may share a process's memory, if one uses a private futex. */
static inline bool may_share_memory(const struct thread *a, const struct thread *b)
{
	return in_same_process(a, b) || !knows_process(a) || !knows_process(b);
}
