/* The writer's second thread: it compresses and runs every SQLite statement, in order. */
#pragma once

#include "store/records.h"
#include "store/rows.h"

enum task_kind {
	TASK_BATCH,   /* `data` is a run of entries: see enum entry_kind */
	TASK_BLOB,    /* `data` is to be compressed */
	TASK_EVENTS,  /* `data` is what block_stage() has gathered */
	TASK_RECORDS, /* `data` is an array of records */
	TASK_PACKED,  /* `data` is ready to be stored as a blob */
	TASK_COMMIT,
	TASK_FINISH,
};

/* In a batch, each entry is one of these bytes or a row_kind, then what the comment says. */
enum entry_kind {
	ENTRY_STRING = ROW_KINDS, /* id, counted(text) */
	ENTRY_LANE,               /* lane, start, counted(chunk) */
};

struct task {
	enum task_kind kind;
	enum series series;
	int64_t blob;
	struct bytes data;
	struct chunk_row row; /* the scribe's summary of records */
};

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
