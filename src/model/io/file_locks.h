/*
 * Who holds each lock that flock(2) or fcntl(2) took. Of a shared lock, that is the last to take
 * it.
 */
#pragma once

#include "model/cpus.h"

/* It comes after files_tracker, and before file_changes_tracker. */
extern struct tracker file_locks_tracker;

struct file_lock {
	uint64_t key; /* 0 if the trace does not tell which file it is */
	int64_t name; /* the file's path, or its inode */
};

/* The lock that the thread's call is about. */
struct file_lock file_lock_wanted(const struct thread *thread);

/* A live thread, or NULL. */
struct thread *file_lock_holder(const struct machine *machine, uint64_t key);
