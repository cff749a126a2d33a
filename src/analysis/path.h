/*
 * The critical path of a thread: at each moment, what it was really waiting for. Where it waits
 * for another thread, the path is that thread's own, and so on to any depth.
 */
#pragma once

#include "query/table.h"

enum path_state {
	PATH_RUNNING,
	PATH_PREEMPTED,
	PATH_INTERRUPTED,
	PATH_TIMER,
	PATH_DISK,
	PATH_NETWORK,
	PATH_BLOCKED,
	PATH_UNKNOWN,
	PATH_STATES,
};

extern const char *const path_state_names[];

struct path_row {
	struct head head;
	int64_t state, object, syscall, culprit, cpu, evidence;
	int64_t through;      /* the object on which the path came to this thread */
	int64_t late, sector; /* of a timer and of a disk request, or NONE */

	/* Of the row's own cause and those of the waits that led here, the one that wins. */
	int64_t cause, cause_culprit, cause_object, cause_evidence;
	int64_t victim; /* the thread whose time that cause claims */
};

struct path;

/* The rows tile [from, to) exactly. */
struct path *path_open(struct store *store, int64_t thread, int64_t from, int64_t to);

/* NULL at the end. A row is valid until the next call. */
const struct path_row *path_next(struct path *path);

void path_free(struct path *path);

/*
 * Sums of long waits that have been followed once, which a chain of processes would follow again.
 */
struct path_sums;

struct path_sums *path_sums_new(void);
void path_sums_free(struct path_sums *sums);

/*
 * The CPU time of other processes on a thread's path, but for waits that its own process ends.
 * Threads may share `sums`, which helps most if children come before their parents.
 */
int64_t path_delegated(struct store *store, const struct thread_entry *thread, int64_t from,
		       int64_t to, struct path_sums *sums);

/* The arguments of the critical_path table.  */
enum {
	PATH_OF_TID,
	PATH_FROM,
	PATH_TO,
	PATH_OF_HOST
};
