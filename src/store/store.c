#include "store/store.h"

#include "base/error.h"
#include "store/lane.h"
#include "store/record_codec.h"
#include "store/schema.h"

#include <zstd.h>

#define CACHED_BLOCKS 4
#define CACHED_EVENTS 8
#define MAX_BLOB_SIZE ((size_t)EVENT_MAX_SIZE * 4)

enum query {
	GET_STRING,
	FIND_STRING,
	LAST_STRING,
	GET_BLOB,
	LANE_AT,
	LANE_AFTER,
	QUERIES
};

static const char *const queries[QUERIES] = {
	[GET_STRING] = "SELECT checksum, text FROM strings WHERE id = ?",
	[FIND_STRING] = "SELECT id FROM strings WHERE text = ?",
	[LAST_STRING] = "SELECT max(id) FROM strings",
	[GET_BLOB] = "SELECT data FROM blobs WHERE id = ?",
	[LANE_AT] = "SELECT lane, start, data FROM lanes WHERE (lane, start) <= (?, ?)"
		    " ORDER BY lane DESC, start DESC LIMIT 1",
	[LANE_AFTER] = "SELECT lane, start, data FROM lanes WHERE (lane, start) > (?, ?)"
		       " ORDER BY lane, start LIMIT 1",
};

struct cached_block {
	int64_t id;
	uint64_t used;
	struct bytes data;
	struct block events;
};

/* Only the times of a block's events. */
struct cached_times {
	int64_t first; /* the number of the first */
	struct block events;
};

struct store_private {
	sqlite3 *db;
	sqlite3_stmt *statements[QUERIES];
	ZSTD_DCtx *zstd;
	struct bytes blob;
	GHashTable *strings, *string_ids, *classes;
	GStringChunk *texts;
	struct cached_block blocks[CACHED_BLOCKS];
	struct event events[CACHED_EVENTS];
	struct cached_times times[CACHED_BLOCKS]; /* the latest to be read first */
	struct bytes times_data;
	uint64_t block_reads, event_reads;
};

void store_damaged(struct store *store, const char *part)
{
	fail(&store->error, ERROR_CORRUPT, "%s: the store is damaged: cannot read %s", store->path,
	     part);
}

bool store_check(const struct store *store, GError **error)
{
	if (!store->error && g_atomic_int_get(&store->catalog->threads.is_damaged)) {
		if (error)
			g_clear_error(error);
		return fail(error, ERROR_CORRUPT, "%s: the store is damaged: its threads",
			    store->path);
	}
	if (!store->error)
		return true;
	if (error) {
		g_clear_error(error);
		*error = g_error_copy(store->error);
	}
	return false;
}

static bool open_database(struct store *store, GError **error)
{
	struct store_private *own = store->private;
	int status = sqlite3_open_v2(store->path, &own->db,
				     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);

	if (status != SQLITE_OK)
		return fail(error, ERROR_FAILED, "%s: %s", store->path, sqlite3_errstr(status));
	/* A store may come from anyone, so nothing in its schema may run. */
	sqlite3_db_config(own->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(own->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_busy_timeout(own->db, 10000);
	for (size_t i = 0; i < QUERIES && status == SQLITE_OK; i++)
		status = sqlite3_prepare_v2(own->db, queries[i], -1, &own->statements[i], NULL);
	return status == SQLITE_OK || fail(error, ERROR_CORRUPT, "%s: the store is damaged: %s",
					   store->path, sqlite3_errmsg(own->db));
}

/* Locking the file for each look-up costs as much as the look-up. Only a live store changes. */
static void keep_read_lock(sqlite3 *db)
{
	sqlite3_stmt *mode;

	if (sqlite3_prepare_v2(db, "PRAGMA journal_mode", -1, &mode, NULL) != SQLITE_OK)
		return;
	bool is_live = sqlite3_step(mode) != SQLITE_ROW ||
		       g_strcmp0((const char *)sqlite3_column_text(mode, 0), "wal") == 0;

	sqlite3_finalize(mode);
	if (!is_live)
		sqlite3_exec(db, "BEGIN; PRAGMA schema_version", NULL, NULL, NULL);
}

struct store *store_open(const char *path, struct catalog *catalog, GError **error)
{
	struct store *store = g_new0(struct store, 1);
	struct store_private *own = g_new0(struct store_private, 1);

	store->path = g_strdup(path);
	store->private = own;
	own->zstd = ZSTD_createDCtx();
	own->strings = g_hash_table_new(NULL, NULL);
	own->string_ids = g_hash_table_new(g_str_hash, g_str_equal);
	own->classes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)event_class_free);
	own->texts = g_string_chunk_new(4096);
	if (open_database(store, error))
		store->catalog = catalog ? catalog_ref(catalog) : store_load_catalog(store, error);
	if (!store->catalog || (catalog && !catalog_belongs_to(catalog, own->db))) {
		fail(error, ERROR_CORRUPT, "%s: the store was replaced while it was being opened",
		     path);
		g_clear_pointer(&store, store_close);
	} else if (store->catalog->trace.complete) {
		keep_read_lock(own->db);
	}
	return store;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	struct store_private *own = store->private;

	for (size_t i = 0; i < QUERIES; i++)
		sqlite3_finalize(own->statements[i]);
	sqlite3_close(own->db);
	for (size_t i = 0; i < CACHED_BLOCKS; i++) {
		bytes_clear(&own->blocks[i].data);
		block_clear(&own->blocks[i].events);
		block_clear(&own->times[i].events);
	}
	ZSTD_freeDCtx(own->zstd);
	bytes_clear(&own->blob);
	bytes_clear(&own->times_data);
	g_hash_table_unref(own->strings);
	g_hash_table_unref(own->string_ids);
	g_hash_table_unref(own->classes);
	g_string_chunk_free(own->texts);
	g_free(own);
	catalog_unref(store->catalog);
	g_clear_error(&store->error);
	g_clear_pointer(&store->memo.rows, g_array_unref);
	g_free(store->path);
	g_free(store);
}

sqlite3 *store_database(const struct store *store)
{
	return store->private->db;
}

struct catalog *store_load_catalog(struct store *store, GError **error)
{
	return catalog_load(store->private->db, store->path, error);
}

void store_set_catalog(struct store *store, struct catalog *catalog)
{
	if (catalog == store->catalog)
		return;
	catalog_unref(store->catalog);
	store->catalog = catalog_ref(catalog);
	g_hash_table_remove_all(store->private->string_ids);
}

/* Whether there is a row. The caller resets the statement either way. */
static bool step(struct store *store, sqlite3_stmt *statement)
{
	int status = sqlite3_step(statement);

	if (status != SQLITE_ROW && status != SQLITE_DONE)
		fail(&store->error, ERROR_CORRUPT, "%s: the store is damaged: %s", store->path,
		     sqlite3_errstr(status));
	return status == SQLITE_ROW;
}

static const char *load_string(struct store *store, int64_t id)
{
	sqlite3_stmt *select = store->private->statements[GET_STRING];
	const char *text = NULL;

	sqlite3_bind_int64(select, 1, id);
	if (step(store, select)) {
		const char *data = sqlite3_column_blob(select, 1);
		int len = sqlite3_column_bytes(select, 1);

		if (data &&
		    sqlite3_column_int64(select, 0) == schema_string_check(id, data, (size_t)len))
			text = g_string_chunk_insert_len(store->private->texts, data, len);
	}
	sqlite3_reset(select);
	if (!text)
		store_damaged(store, "a name");
	return text;
}

bool store_has_string(struct store *store, int64_t id)
{
	sqlite3_stmt *select = store->private->statements[GET_STRING];

	sqlite3_bind_int64(select, 1, id);

	bool found = step(store, select);

	sqlite3_reset(select);
	return found;
}

const char *store_string(struct store *store, int64_t id)
{
	if (id <= 0 || id > UINT32_MAX)
		return NULL;
	const char *text = g_hash_table_lookup(store->private->strings, GUINT_TO_POINTER(id));

	if (!text) {
		text = load_string(store, id);
		g_hash_table_insert(store->private->strings, GUINT_TO_POINTER(id), (char *)text);
	}
	return text;
}

const char *store_string_or(struct store *store, int64_t id, const char *fallback)
{
	const char *text = store_string(store, id);

	return text ? text : fallback;
}

const char *store_name_or(struct store *store, int64_t name, const char *fallback)
{
	return store_string_or(store, catalog_name(store->catalog, name), fallback);
}

int64_t store_find_string(struct store *store, const char *text)
{
	struct store_private *own = store->private;
	sqlite3_stmt *select = own->statements[FIND_STRING];
	void *known;

	if (g_hash_table_lookup_extended(own->string_ids, text, NULL, &known))
		return GPOINTER_TO_UINT(known);
	sqlite3_bind_blob64(select, 1, text, strlen(text), SQLITE_STATIC);
	int64_t id = step(store, select) ? sqlite3_column_int64(select, 0) : 0;

	sqlite3_reset(select);
	g_hash_table_insert(own->string_ids, g_string_chunk_insert(own->texts, text),
			    GUINT_TO_POINTER(id));
	return id;
}

int64_t store_last_string(struct store *store)
{
	sqlite3_stmt *select = store->private->statements[LAST_STRING];
	int64_t id = step(store, select) ? sqlite3_column_int64(select, 0) : 0;

	sqlite3_reset(select);
	return CLAMP(id, 0, INT32_MAX);
}

/*
 * A blob is one frame or more. With `times`, it is a block, and is unpacked only as far as those.
 */
static bool unpack(struct store *store, struct scanner packed, struct bytes *out,
		   struct block *times)
{
	out->len = 0;
	do {
		size_t len = ZSTD_findFrameCompressedSize(packed.at, scanner_left(&packed));
		const uint8_t *frame = scan_bytes(&packed, len);
		unsigned long long size = frame ? ZSTD_getFrameContentSize(frame, len) : ULLONG_MAX;

		if (size > MAX_BLOB_SIZE - out->len ||
		    ZSTD_decompressDCtx(store->private->zstd, bytes_reserve(out, (size_t)size),
					(size_t)size, frame, len) != size)
			return false;
		out->len += (size_t)size;
		if (times && block_decode_times(out->data, out->len, times))
			return true;
	} while (scanner_left(&packed));
	return !times;
}

static bool read_blob(struct store *store, int64_t id, struct bytes *out, struct block *times)
{
	sqlite3_stmt *select = store->private->statements[GET_BLOB];

	sqlite3_bind_int64(select, 1, id);
	bool good = step(store, select);

	if (good) {
		const void *packed = sqlite3_column_blob(select, 0);

		good = unpack(store, scanner_over(packed, (size_t)sqlite3_column_bytes(select, 0)),
			      out, times);
	}
	sqlite3_reset(select);
	if (!good)
		store_damaged(store, "a chunk");
	return good;
}

bool store_blob(struct store *store, int64_t id, struct scanner *data)
{
	struct bytes *blob = &store->private->blob;
	bool good = read_blob(store, id, blob, NULL);

	*data = scanner_over(blob->data, blob->len);
	return good;
}

static inline bool has_time(const struct cached_times *times, int64_t number)
{
	return (uint64_t)wrapping_sub(number, times->first) < times->events.count;
}

static NEVER_INLINE int64_t find_time(struct store *store, int64_t number)
{
	struct cached_times *all = store->private->times;

	for (size_t i = 1; i < CACHED_BLOCKS; i++)
		if (has_time(&all[i], number))
			return (int64_t)all[i].events.times[number - all[i].first];

	const struct chunk *chunk = store->error ? NULL : catalog_block_of(store->catalog, number);
	struct block oldest = all[CACHED_BLOCKS - 1].events;

	if (!chunk)
		return NONE;
	memmove(all + 1, all, (CACHED_BLOCKS - 1) * sizeof *all);
	*all = (struct cached_times){ chunk->first_id, oldest };
	if (read_blob(store, chunk->id, &store->private->times_data, &all->events) &&
	    has_time(all, number))
		return (int64_t)all->events.times[number - all->first];
	all->events.count = 0;
	store_damaged(store, "a block of events");
	return NONE;
}

static int64_t time_of_event(void *data, int64_t number)
{
	const struct cached_times *latest = ((struct store *)data)->private->times;

	return has_time(latest, number) ? (int64_t)latest->events.times[number - latest->first]
					: find_time(data, number);
}

bool store_records(struct store *store, const struct chunk *chunk, uint64_t slots, int64_t *records)
{
	struct scanner data;

	if (store_blob(store, chunk->id, &data) &&
	    records_decode((enum series)chunk->series, &data, slots, records, (size_t)chunk->count,
			   (struct event_times){ time_of_event, store }))
		return true;
	store_damaged(store, "a chunk of records");
	return false;
}

const struct event_class *store_class(struct store *store, uint32_t id)
{
	struct event_class *class =
		g_hash_table_lookup(store->private->classes, GUINT_TO_POINTER(id));
	const struct class_row *row = catalog_row(store->catalog, ROWS_CLASSES, id);
	struct scanner data;

	if (class || !row || !store_blob(store, row->blob, &data))
		return class;
	class = event_class_decode(data.at, (size_t)(data.end - data.at));
	if (class) {
		class->id = id;
		class->channel = (uint32_t)row->channel;
		g_hash_table_insert(store->private->classes, GUINT_TO_POINTER(id), class);
	}
	return class;
}

const struct block *store_block(struct store *store, const struct chunk *chunk)
{
	struct store_private *own = store->private;
	struct cached_block *block = own->blocks;

	for (size_t i = 0; i < CACHED_BLOCKS && block->id != chunk->id; i++)
		if (own->blocks[i].id == chunk->id || own->blocks[i].used < block->used)
			block = &own->blocks[i];
	block->used = ++own->block_reads;
	if (block->id == chunk->id)
		return &block->events;
	block->id = 0;
	if (!read_blob(store, chunk->id, &block->data, NULL) ||
	    !block_decode(block->data.data, block->data.len, &block->events) ||
	    block->events.count != chunk->count) {
		store_damaged(store, "a block of events");
		return NULL;
	}
	block->id = chunk->id;
	return &block->events;
}

const struct event *store_event(struct store *store, int64_t number)
{
	const struct chunk *chunk = catalog_block_of(store->catalog, number);
	const struct block *block = chunk ? store_block(store, chunk) : NULL;

	if (!block)
		return NULL;

	struct block_entry entry = block_at(block, (size_t)(number - chunk->first_id));
	struct event *event =
		&store->private->events[store->private->event_reads++ % CACHED_EVENTS];

	*event = entry.event;
	event->class = store_class(store, entry.class);
	if (event->class && event_is_valid(event))
		return event;
	store_damaged(store, "an event");
	return NULL;
}

/*
 * Copies the chunk on one side of `ts` if it is the lane's and `chunk` is given, or else checks it.
 * A damaged key misleads the search to a place right beside that key, so a chunk is truly absent
 * only if its neighbours are sound.
 */
static bool find_chunk(struct store *store, enum query side, int64_t lane, int64_t ts,
		       int64_t *start, struct bytes *chunk)
{
	sqlite3_stmt *select = store->private->statements[side];
	bool found = false;

	sqlite3_bind_int64(select, 1, lane);
	sqlite3_bind_int64(select, 2, ts);
	if (step(store, select)) {
		const void *data = sqlite3_column_blob(select, 2);
		size_t len = (size_t)sqlite3_column_bytes(select, 2);
		int64_t its_lane = sqlite3_column_int64(select, 0);
		int64_t its_start = sqlite3_column_int64(select, 1);

		found = chunk && its_lane == lane;
		if (found) {
			*start = its_start;
			chunk->len = 0;
			bytes_append(chunk, data, len);
		} else if (!lane_chunk_is_sound(its_lane, its_start, data, len)) {
			store_damaged(store, "a lane");
		}
	}
	sqlite3_reset(select);
	return found;
}

bool store_lane_chunk(struct store *store, int64_t lane, int64_t ts, int64_t *start,
		      struct bytes *chunk)
{
	return find_chunk(store, LANE_AT, lane, ts, start, chunk) ||
	       find_chunk(store, LANE_AFTER, lane, ts, start, chunk);
}

void store_check_lane_end(struct store *store, int64_t lane, int64_t ts)
{
	find_chunk(store, LANE_AFTER, lane, ts, NULL, NULL);
}

bool store_settle(const char *path, GError **error)
{
	sqlite3 *db;
	bool good = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
		    sqlite3_exec(db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = DELETE", NULL,
				 NULL, NULL) == SQLITE_OK;

	if (!good)
		fail(error, ERROR_FAILED, "%s: cannot finish the store: %s", path,
		     sqlite3_errmsg(db));
	sqlite3_close(db);
	return good;
}
