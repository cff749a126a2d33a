/* The writer's second thread: it compresses and runs every SQLite statement, in order. */
#pragma once

#include "store/task.h"

typedef void (*commit_hook)(void *data);

struct write_thread;

/* `path` must be empty. With a `hook`, called after each commit, others can read meanwhile. */
struct write_thread *write_thread_new(const char *path, commit_hook hook, void *hook_data,
				      GError **error);

/* A buffer for a task, often one that an earlier task has finished with. */
struct bytes write_thread_buffer(struct write_thread *thread);

/* Takes the task's data. Waits if the thread is far behind. */
void write_thread_send(struct write_thread *thread, struct task task);

/* Whether a write has failed. Later tasks are dropped. */
bool write_thread_failed(const struct write_thread *thread);

/* Seals and closes the store, and frees the thread. */
bool write_thread_finish(struct write_thread *thread, GError **error);
