#include "store/catalog.h"

#include "base/error.h"
#include "event/block.h"
#include "store/legacy.h"
#include "store/thread_pages.h"

static void cache_clear(struct catalog_cache *cache)
{
	if (cache->data)
		cache->free(cache->data);
	g_mutex_clear(&cache->lock);
}

static void catalog_clear(void *data)
{
	struct catalog *catalog = data;

	for (size_t i = 0; i < ROW_KINDS; i++)
		g_array_unref(catalog->rows[i]);
	for (size_t i = 0; i < SERIES_COUNT; i++)
		g_ptr_array_unref(catalog->chunks[i]);
	thread_list_clear(&catalog->threads.list);
	sqlite3_close(catalog->threads.db);
	g_mutex_clear(&catalog->threads.lock);
	cache_clear(&catalog->stored_clues);
	cache_clear(&catalog->all_clues);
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
		catalog->rows[i] = g_array_new(
			FALSE, FALSE,
			(guint)(i == ROWS_CHUNKS ? sizeof(struct chunk)
						 : row_schemas[i].width * sizeof(int64_t)));
	for (size_t i = 0; i < SERIES_COUNT; i++)
		catalog->chunks[i] = g_ptr_array_new();
	thread_list_init(&catalog->threads.list);
	g_mutex_init(&catalog->threads.lock);
	g_mutex_init(&catalog->stored_clues.lock);
	g_mutex_init(&catalog->all_clues.lock);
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

static bool take_chunk(GArray *chunks, const struct chunk_row *row)
{
	bool is_block = row->series == SERIES_EVENTS;
	struct chunk chunk = { row->first_ts,
			       row->last_ts,
			       row->end,
			       row->threads,
			       { is_block ? row->first_id : row->longest },
			       (uint32_t)row->id,
			       (unsigned)row->count & 0xffffff,
			       (uint8_t)row->series,
			       (uint32_t)row->stretch };

	g_array_append_val(chunks, chunk);
	return row->series >= 0 && row->series < SERIES_COUNT && row->count >= 1 &&
	       row->count <= (is_block ? BLOCK_MAX_EVENTS : CHUNK_RECORDS);
}

static bool take_row(void *data, enum row_kind kind, const int64_t *row)
{
	struct catalog *catalog = data;

	if (kind == ROWS_THREADS)
		return thread_list_add(&catalog->threads.list, (const struct thread_row *)row);
	if (kind == ROWS_CHUNKS)
		return take_chunk(catalog->rows[kind], (const struct chunk_row *)row);
	g_array_append_vals(catalog->rows[kind], row, 1);
	return true;
}

/* The digest of a finished store's threads, if there are many. Else NONE. */
static int64_t digest_of_many(sqlite3 *db)
{
	g_autofree char *sql =
		g_strdup_printf("SELECT threads FROM seal WHERE (SELECT max(id) FROM %s) >= %d",
				row_schemas[ROWS_THREADS].table, MANY_THREADS);
	sqlite3_stmt *select;
	int64_t digest = sqlite3_prepare_v2(db, sql, -1, &select, NULL) == SQLITE_OK &&
					 sqlite3_step(select) == SQLITE_ROW
				 ? sqlite3_column_int64(select, 0)
				 : NONE;

	sqlite3_finalize(select);
	return digest;
}

/* The catalog gets a connection of its own, since the file may be gone or replaced by then. */
static bool put_off_threads(sqlite3 *db, struct late_threads *threads)
{
	threads->digest = digest_of_many(db);
	if (threads->digest == NONE ||
	    sqlite3_open_v2(sqlite3_db_filename(db, "main"), &threads->db, SQLITE_OPEN_READONLY,
			    NULL) != SQLITE_OK)
		return false;
	sqlite3_db_config(threads->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(threads->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	threads->is_pending = digest_of_many(threads->db) == threads->digest;
	if (!threads->is_pending)
		g_clear_pointer(&threads->db, sqlite3_close);
	return threads->is_pending;
}

void catalog_read_threads(const struct catalog *catalog)
{
	struct late_threads *threads = (struct late_threads *)&catalog->threads;
	uint64_t digest = 0;

	g_mutex_lock(&threads->lock);
	if (threads->is_pending) {
		if (thread_pages_read(threads->db, take_row, (void *)catalog, &digest) !=
			    SQLITE_OK ||
		    (int64_t)(digest >> 1) != threads->digest) {
			thread_list_clear(&threads->list);
			thread_list_init(&threads->list);
			g_atomic_int_set(&threads->is_damaged, true);
		}
		thread_list_seal(&threads->list);
		g_clear_pointer(&threads->db, sqlite3_close);
		g_atomic_int_set(&threads->is_pending, false);
	}
	g_mutex_unlock(&threads->lock);
}

static int read_current_rows(sqlite3 *db, struct catalog *catalog)
{
	bool is_put_off = put_off_threads(db, &catalog->threads);
	uint64_t threads = 0;
	int status = SQLITE_OK;

	for (enum row_kind kind = 0; kind < ROW_KINDS && status == SQLITE_OK; kind++)
		if (kind != ROWS_THREADS || !is_put_off)
			status = schema_read_rows(db, kind, take_row, catalog,
						  kind == ROWS_THREADS ? &threads
								       : &catalog->digest);
	catalog->digest = hash_step(catalog->digest,
				    is_put_off ? (uint64_t)catalog->threads.digest : threads >> 1);
	return status;
}

/* One transaction, so that all rows are of the same commit. */
static int read_rows(sqlite3 *db, struct catalog *catalog)
{
	int status = sqlite3_exec(db, "BEGIN", NULL, NULL, NULL);
	bool is_older = legacy_is_older(db);

	if (is_older && !legacy_is_sealed(db, &catalog->digest))
		status = SQLITE_CORRUPT;
	for (enum row_kind kind = 0; is_older && kind < ROW_KINDS && status == SQLITE_OK; kind++)
		status = legacy_read_rows(db, kind, take_row, catalog);
	if (!is_older && status == SQLITE_OK)
		status = read_current_rows(db, catalog);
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
	const struct chunk *left = *(void *const *)a, *right = *(void *const *)b;

	return left->first_ts != right->first_ts ? compare_ints(left->first_ts, right->first_ts)
						 : compare_ints(left->id, right->id);
}

static void index_chunks(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog_count(catalog, ROWS_CHUNKS); i++) {
		const struct chunk *chunk =
			&g_array_index(catalog->rows[ROWS_CHUNKS], struct chunk, i);

		g_ptr_array_add(catalog->chunks[chunk->series], (void *)chunk);
		if (chunk->series == SERIES_SYSCALLS)
			g_ptr_array_add(catalog->chunks[SERIES_FILE_OPS], (void *)chunk);
	}
	for (size_t i = 0; i < SERIES_COUNT; i++)
		g_ptr_array_sort(catalog->chunks[i], compare_chunks);
}

static int compare_number(const void *key, const void *member)
{
	const struct chunk *chunk = *(void *const *)member;
	int64_t number = *(const int64_t *)key;

	return number < chunk->first_id ? -1
					: wrapping_sub(number, chunk->first_id) >= chunk->count;
}

const struct chunk *catalog_block_of(const struct catalog *catalog, int64_t number)
{
	const GPtrArray *chunks = catalog->chunks[SERIES_EVENTS];
	void *const *found = chunks->len ? bsearch(&number, chunks->pdata, chunks->len,
						   sizeof *found, compare_number)
					 : NULL;

	return found ? *found : NULL;
}

struct catalog *catalog_load(sqlite3 *db, const char *path, GError **error)
{
	struct catalog *catalog = catalog_new();
	int status = read_rows(db, catalog);

	if (status == SQLITE_OK) {
		thread_list_seal(&catalog->threads.list);
		index_chunks(catalog);
		return catalog;
	}
	fail(error, ERROR_CORRUPT, "%s: the store is damaged: %s", path, sqlite3_errstr(status));
	catalog_unref(catalog);
	return NULL;
}
