/*
 * Runs the indexer in a child process. A damaged trace can make libbabeltrace2 loop or abort, and
 * that must cost the user a message, not the terminal.
 */
#pragma once

#include "index/indexer.h"

enum child_state {
	CHILD_RUNNING,
	CHILD_DONE,
	CHILD_FAILED
};

struct child;

/* Call this before starting any thread. With `live`, others may read the store as it grows. */
struct child *child_start(struct index_order order, bool live, GError **error);

typedef bool (*child_task)(const struct index_order *order, void *data, GError **error);

/* The same with `task` in place of index_traces(). It may call the order's `on_commit` itself. */
struct child *child_start_task(struct index_order order, child_task task, void *data,
			       GError **error);

/* Becomes readable at each commit, and when the child ends. */
int child_fd(const struct child *child);

/* Never waits. Call it at least every second: it is also the watchdog. */
enum child_state child_poll(struct child *child, GError **error);

int child_permille(const struct child *child);
int child_commits(const struct child *child);

/* How far the trace is indexed by the latest commit, or by one that is being written. */
int64_t child_until(const struct child *child);

/* Makes a live child wait, or go on. It still makes its first commit. */
void child_pause(struct child *child, bool is_paused);

/* Kills the child if it still runs. */
void child_free(struct child *child);
