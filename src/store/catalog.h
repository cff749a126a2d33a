/* A store's plain rows, as they were at one commit. It never changes, so threads may share it. */
#pragma once

#include "store/records.h"
#include "store/rows.h"

#include <sqlite3.h>

struct catalog {
	struct trace_row trace;
	uint64_t digest;
	GArray *rows[ROW_KINDS];
	GArray *chunks[SERIES_COUNT]; /* of struct chunk_row, by `first_ts` */
	GHashTable *by_tid;           /* a tid's threads, as a GArray of int64_t ids */
};

/* Fails with ERROR_CORRUPT if the rows do not match the store's seal. */
struct catalog *catalog_load(sqlite3 *db, const char *path, GError **error);

/* Whether the catalog is that of this store. One that is still being built has no seal to tell. */
bool catalog_belongs_to(const struct catalog *catalog, sqlite3 *db);
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);

static inline size_t catalog_count(const struct catalog *catalog, enum row_kind kind)
{
	return catalog->rows[kind]->len;
}

/* The row at `index` in id order, or NULL. Only CPUs and threads have ids that differ from it. */
static inline const void *catalog_row(const struct catalog *catalog, enum row_kind kind,
				      int64_t index)
{
	const GArray *rows = catalog->rows[kind];

	if (index < 0 || index >= rows->len)
		return NULL;
	return rows->data + (size_t)index * row_schemas[kind].width * sizeof(int64_t);
}

/* NULL for thread 0, and for threads that a later commit brought. */
static inline const struct thread_row *catalog_thread(const struct catalog *catalog, int64_t id)
{
	const GArray *rows = catalog->rows[ROWS_THREADS];

	return id < 1 || id > rows->len ? NULL : &g_array_index(rows, struct thread_row, id - 1);
}

/* The threads that ever had this tid, oldest first, as int64_t ids. NULL if there are none. */
const GArray *catalog_threads_with_tid(const struct catalog *catalog, int64_t tid);

static inline int64_t thread_tid_at(const struct thread_row *thread, int64_t ts)
{
	return ts < thread->retid_ts ? thread->former_tid : thread->tid;
}

/* When the thread ended, or how far the trace is indexed. */
static inline int64_t thread_end(const struct catalog *catalog, const struct thread_row *thread)
{
	return thread->flags & THREAD_DEAD ? thread->end : catalog->trace.until;
}

static inline int64_t time_on_cpu(const int64_t time[STATE_COUNT])
{
	return time[STATE_USER] + time[STATE_SYSCALL] + time[STATE_IRQ];
}
