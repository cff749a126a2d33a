/* A store's plain rows, as they were at one commit. It never changes, so threads may share it. */
#pragma once

#include "store/records.h"
#include "store/rows.h"

#include "store/lane.h"
#include "store/thread_list.h"
#include <sqlite3.h>

/* A struct chunk_row in less memory. */
struct chunk {
	int64_t first_ts, last_ts, end, threads;
	union {
		int64_t first_id; /* of a block of events */
		int64_t longest;  /* of records */
	};
	uint32_t id;
	unsigned count : 24, series : 8;
	uint32_t stretch;
};

struct catalog {
	struct trace_row trace;
	uint64_t digest;
	GArray *rows[ROW_KINDS]; /* but for the threads; chunks are struct chunk */

	/*
	 * Many threads take long to read, so that waits for the first use: see catalog_threads().
	 */
	struct late_threads {
		struct thread_list list;
		int is_pending, is_damaged; /* atomic */
		GMutex lock;
		sqlite3 *db;
		int64_t digest;
	} threads;
	GPtrArray *chunks[SERIES_COUNT]; /* each series' struct chunk, by `first_ts` */

	/*
	 * What the analysis works out once for the catalog. Only this part changes, under `lock`.
	 */
	struct catalog_cache {
		GMutex lock;
		void *data;
		GDestroyNotify free;
	} stored_clues, all_clues;
};

/* Fails with ERROR_CORRUPT if the rows do not match the store's seal. */
struct catalog *catalog_load(sqlite3 *db, const char *path, GError **error);

/* Whether the catalog is that of this store. One that is still being built has no seal to tell. */
bool catalog_belongs_to(const struct catalog *catalog, sqlite3 *db);
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);

/* The block that holds the event with this number, or NULL. */
const struct chunk *catalog_block_of(const struct catalog *catalog, int64_t number);

void catalog_read_threads(const struct catalog *catalog);

static inline const struct thread_list *catalog_threads(const struct catalog *catalog)
{
	if (G_UNLIKELY(__atomic_load_n(&catalog->threads.is_pending, __ATOMIC_ACQUIRE)))
		catalog_read_threads(catalog);
	return &catalog->threads.list;
}

static inline size_t catalog_count(const struct catalog *catalog, enum row_kind kind)
{
	return kind == ROWS_THREADS ? catalog_threads(catalog)->entries->len
				    : catalog->rows[kind]->len;
}

/*
 * The row at `index` in id order, or NULL. Only CPUs have ids that differ from it. Not for threads
 * or chunks.
 */
static inline const void *catalog_row(const struct catalog *catalog, enum row_kind kind,
				      int64_t index)
{
	const GArray *rows = catalog->rows[kind];

	if (index < 0 || index >= rows->len)
		return NULL;
	return rows->data + (size_t)index * row_schemas[kind].width * sizeof(int64_t);
}

/* The string for what may be a late name. */
static inline int64_t catalog_name(const struct catalog *catalog, int64_t name)
{
	const struct late_name_row *late =
		name < 0 ? catalog_row(catalog, ROWS_LATE_NAMES, ~name) : NULL;

	return late ? late->name : MAX(name, 0);
}

static inline const struct site_row *catalog_site(const struct catalog *catalog, int64_t id)
{
	return catalog_row(catalog, ROWS_SITES, wrapping_sub(id, 1));
}

/* NULL for thread 0, and for threads that a later commit brought. */
static inline const struct thread_entry *catalog_thread(const struct catalog *catalog, int64_t id)
{
	const GArray *rows = catalog_threads(catalog)->entries;

	return id < 1 || id > rows->len ? NULL : &g_array_index(rows, struct thread_entry, id - 1);
}

static inline struct thread_row thread_details(const struct catalog *catalog,
					       const struct thread_entry *thread)
{
	return thread_list_row(catalog_threads(catalog), thread);
}

static inline int64_t thread_tid_at(const struct catalog *catalog,
				    const struct thread_entry *thread, int64_t ts)
{
	if (G_LIKELY(!(thread->flags & ENTRY_HAS_FORMER_TID)))
		return thread->tid;

	struct thread_row row = thread_details(catalog, thread);

	return ts < row.retid_ts ? row.former_tid : row.tid;
}

/* The depths at which a thread has lanes of calls. */
struct depths {
	int64_t first, end;
};

static inline struct depths thread_call_depths(const struct catalog *catalog,
					       const struct thread_entry *thread)
{
	struct thread_row row = thread_details(catalog, thread);

	return (struct depths){ -CLAMP(row.outer_calls, 0, -MARKS_DEPTH - 1),
				CLAMP(row.inner_calls, 0, MARKS_DEPTH + CALL_LANES) };
}

/* When the thread ended, or how far the trace is indexed. */
static inline int64_t thread_end(const struct catalog *catalog, const struct thread_entry *thread)
{
	return thread->flags & THREAD_DEAD ? thread->end : catalog->trace.until;
}

static inline bool is_cut(const struct catalog *catalog)
{
	return catalog->trace.recorded & RECORDED_CUT;
}

/* Whether what ends at this time was only cut off there, and went on in the whole trace. */
static inline bool outlasts_cut(const struct catalog *catalog, int64_t end)
{
	return is_cut(catalog) && end >= catalog->trace.until;
}

static inline int64_t time_on_cpu(const int64_t time[STATE_COUNT])
{
	return time[STATE_USER] + time[STATE_SYSCALL] + time[STATE_IRQ];
}
