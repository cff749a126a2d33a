#include "store/catalog.h"

#include "base/error.h"
#include "store/schema.h"

static void catalog_clear(void *data)
{
	struct catalog *catalog = data;

	for (size_t i = 0; i < ROW_KINDS; i++)
		g_array_unref(catalog->rows[i]);
	for (size_t i = 0; i < SERIES_COUNT; i++)
		g_array_unref(catalog->chunks[i]);
	g_hash_table_unref(catalog->by_tid);
}

struct catalog *catalog_ref(struct catalog *catalog)
{
	return g_atomic_rc_box_acquire(catalog);
}

void catalog_unref(struct catalog *catalog)
{
	if (catalog)
		g_atomic_rc_box_release_full(catalog, catalog_clear);
}

static struct catalog *catalog_new(void)
{
	struct catalog *catalog = g_atomic_rc_box_new0(struct catalog);

	for (size_t i = 0; i < ROW_KINDS; i++)
		catalog->rows[i] =
			g_array_new(FALSE, FALSE, (guint)(row_schemas[i].width * sizeof(int64_t)));
	for (size_t i = 0; i < SERIES_COUNT; i++)
		catalog->chunks[i] = g_array_new(FALSE, FALSE, sizeof(struct chunk_row));
	catalog->by_tid = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
						(GDestroyNotify)g_array_unref);
	return catalog;
}

bool catalog_belongs_to(const struct catalog *catalog, sqlite3 *db)
{
	sqlite3_stmt *select;

	if (!catalog->trace.complete)
		return true;
	bool good =
		sqlite3_prepare_v2(db, "SELECT digest FROM seal", -1, &select, NULL) == SQLITE_OK &&
		sqlite3_step(select) == SQLITE_ROW &&
		sqlite3_column_int64(select, 0) == (int64_t)(catalog->digest >> 1);

	sqlite3_finalize(select);
	return good;
}

static bool is_time(int64_t ns)
{
	return ns >= 0 && ns <= FOREVER;
}

/* One transaction, so that all rows are of the same commit. */
static int read_rows(sqlite3 *db, struct catalog *catalog)
{

	int status = sqlite3_exec(db, "BEGIN", NULL, NULL, NULL);

	for (enum row_kind kind = 0; kind < ROW_KINDS && status == SQLITE_OK; kind++)
		status = schema_read_rows(db, kind, catalog->rows[kind], &catalog->digest);
	if (status == SQLITE_OK && catalog_count(catalog, ROWS_TRACE) != 1)
		status = SQLITE_CORRUPT;
	if (status == SQLITE_OK) {
		catalog->trace = g_array_index(catalog->rows[ROWS_TRACE], struct trace_row, 0);
		if (!is_time(catalog->trace.until) || !catalog_belongs_to(catalog, db))
			status = SQLITE_CORRUPT;
	}
	sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
	return status;
}

static int compare_chunks(const void *a, const void *b)
{
	const struct chunk_row *left = a, *right = b;

	return left->first_ts != right->first_ts ? compare_ints(left->first_ts, right->first_ts)
						 : compare_ints(left->id, right->id);
}

static bool index_chunks(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog_count(catalog, ROWS_CHUNKS); i++) {
		const struct chunk_row *chunk = catalog_row(catalog, ROWS_CHUNKS, (int64_t)i);

		if (chunk->series < 0 || chunk->series >= SERIES_COUNT || chunk->count < 1 ||
		    (chunk->series != SERIES_EVENTS && chunk->count > CHUNK_RECORDS))
			return false;
		g_array_append_vals(catalog->chunks[chunk->series], chunk, 1);
		if (chunk->series == SERIES_SYSCALLS)
			g_array_append_vals(catalog->chunks[SERIES_FILE_OPS], chunk, 1);
	}
	for (size_t i = 0; i < SERIES_COUNT; i++)
		g_array_sort(catalog->chunks[i], compare_chunks);
	return true;
}

static void add_tid(struct catalog *catalog, int64_t *tid, int64_t thread)
{
	GArray *ids = g_hash_table_lookup(catalog->by_tid, tid);

	if (!ids) {
		ids = g_array_new(FALSE, FALSE, sizeof thread);
		g_hash_table_insert(catalog->by_tid, tid, ids);
	}
	g_array_append_val(ids, thread);
}

static bool index_threads(struct catalog *catalog)
{
	for (guint i = 0; i < catalog->rows[ROWS_THREADS]->len; i++) {
		struct thread_row *thread =
			&g_array_index(catalog->rows[ROWS_THREADS], struct thread_row, i);

		if (thread->id != i + 1 || thread->parent >= thread->id || !is_time(thread->ts) ||
		    !is_time(thread->end))
			return false;
		add_tid(catalog, &thread->tid, thread->id);
		if (thread->former_tid != NONE)
			add_tid(catalog, &thread->former_tid, thread->id);
	}
	return true;
}

struct catalog *catalog_load(sqlite3 *db, const char *path, GError **error)
{
	struct catalog *catalog = catalog_new();
	int status = read_rows(db, catalog);

	if (status == SQLITE_OK && index_chunks(catalog) && index_threads(catalog))
		return catalog;
	fail(error, ERROR_CORRUPT, "%s: the store is damaged: %s", path,
	     sqlite3_errstr(status == SQLITE_OK ? SQLITE_CORRUPT : status));
	catalog_unref(catalog);
	return NULL;
}

const GArray *catalog_threads_with_tid(const struct catalog *catalog, int64_t tid)
{
	return g_hash_table_lookup(catalog->by_tid, &tid);
}
