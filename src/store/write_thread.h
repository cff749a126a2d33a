/* The writer's second thread: it compresses and runs every SQLite statement, in order. */
#pragma once

#include "store/task.h"

typedef void (*commit_hook)(void *data);

struct scribe;

/* `path` must be empty. With a `hook`, called after each commit, others can read meanwhile. */
struct scribe *scribe_new(const char *path, commit_hook hook, void *hook_data, GError **error);

/* A buffer for a task, often one that an earlier task has finished with. */
struct bytes scribe_buffer(struct scribe *scribe);

/* Takes the task's data. Waits if the thread is far behind. */
void scribe_send(struct scribe *scribe, struct task task);

/* Whether a write has failed. Later tasks are dropped. */
bool scribe_failed(const struct scribe *scribe);

/* Seals and closes the store, and frees the scribe. */
bool scribe_finish(struct scribe *scribe, GError **error);
