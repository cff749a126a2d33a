#include "store/write_thread.h"

#include "base/error.h"
#include "store/lane_sorter.h"
#include "store/packer.h"
#include "store/schema.h"

#include <stdatomic.h>

#define QUEUE_SIZE 16

/* Waking the thread costs the sender as much as a small task does, so tasks gather first. */
#define WAKE_AT 3

enum {
	INSERT_BLOB = ENTRY_LANE + 1,
	INSERTS
};

struct scribe {
	char *path;
	sqlite3 *db;
	sqlite3_stmt *inserts[INSERTS];
	commit_hook hook;
	void *hook_data;
	GThread *thread;
	struct packer own, senders; /* both threads may compress */
	struct lane_pile lanes;
	atomic_bool failed;
	GError *error;

	GMutex lock; /* guards what follows */
	GCond changed;
	struct task queue[QUEUE_SIZE];
	size_t first, waiting;
	struct bytes spare[QUEUE_SIZE];
	size_t spares;
};

static bool check(struct scribe *scribe, bool good)
{
	int cause = sqlite3_system_errno(scribe->db);

	if (good || scribe->failed)
		return good;
	if (sqlite3_errcode(scribe->db) == SQLITE_FULL)
		fail(&scribe->error, ERROR_FAILED,
		     "%s: the disk is full; free some space, or choose a place with --store",
		     scribe->path);
	else
		fail(&scribe->error, ERROR_FAILED, "%s: cannot write the store: %s%s%s",
		     scribe->path, sqlite3_errmsg(scribe->db), cause ? ": " : "",
		     cause ? g_strerror(cause) : "");
	scribe->failed = true;
	return false;
}

static bool execute(struct scribe *scribe, const char *sql)
{
	return check(scribe, sqlite3_exec(scribe->db, sql, NULL, NULL, NULL) == SQLITE_OK);
}

static void run(struct scribe *scribe, sqlite3_stmt *insert)
{
	check(scribe, sqlite3_step(insert) == SQLITE_DONE);
	sqlite3_reset(insert);
}

static void bind_bytes(sqlite3_stmt *insert, int index, struct scanner data)
{
	sqlite3_bind_blob64(insert, index, data.at, (size_t)(data.end - data.at), SQLITE_STATIC);
}

static void write_row(struct scribe *scribe, enum row_kind kind, const void *data)
{
	sqlite3_stmt *insert = scribe->inserts[kind];
	size_t width = row_schemas[kind].width;
	int64_t row[MAX_ROW_WIDTH];

	g_assert(data);
	memcpy(row, data, width * sizeof *row);
	for (size_t i = 0; i < width; i++)
		if (row[i] == NONE)
			sqlite3_bind_null(insert, (int)i + 1);
		else
			sqlite3_bind_int64(insert, (int)i + 1, row[i]);
	run(scribe, insert);
}

static void write_keyed(struct scribe *scribe, enum entry_kind kind, int64_t id, int64_t number,
			struct scanner data)
{
	sqlite3_stmt *insert = scribe->inserts[kind];

	sqlite3_bind_int64(insert, 1, id);
	sqlite3_bind_int64(insert, 2, number);
	bind_bytes(insert, 3, data);
	run(scribe, insert);
}

static void write_lane(void *scribe, int64_t lane, int64_t start, struct scanner chunk)
{
	if (!scribe_failed(scribe))
		write_keyed(scribe, ENTRY_LANE, lane, start, chunk);
}

static void write_entry(struct scribe *scribe, uint8_t kind, struct scanner *in)
{
	int64_t id = (int64_t)scan_varint(in);
	int64_t start = kind == ENTRY_LANE ? (int64_t)scan_varint(in) : 0;
	struct scanner data = scan_counted(in);

	if (kind == ENTRY_STRING)
		write_keyed(scribe, ENTRY_STRING, id,
			    schema_string_check(id, data.at, (size_t)(data.end - data.at)), data);
	else if (lane_pile_add(&scribe->lanes, id, start, data))
		lane_pile_empty(&scribe->lanes, write_lane, scribe);
}

static void write_batch(struct scribe *scribe, struct scanner in)
{
	while (in.at < in.end && !scribe->failed) {
		uint8_t kind = scan_byte(&in);

		if (kind < ROW_KINDS)
			write_row(scribe, kind,
				  scan_bytes(&in, row_schemas[kind].width * sizeof(int64_t)));
		else
			write_entry(scribe, kind, &in);
	}
}

static void seal(struct scribe *scribe)
{
	uint64_t digest = 0;

	for (enum row_kind kind = 0; kind < ROW_KINDS; kind++)
		check(scribe, schema_read_rows(scribe->db, kind, NULL, NULL, &digest) == SQLITE_OK);
	g_autofree char *sql = g_strdup_printf("INSERT INTO seal VALUES(%" PRId64 "); COMMIT",
					       (int64_t)(digest >> 1));

	if (!scribe->failed && execute(scribe, sql) && scribe->hook)
		execute(scribe, "PRAGMA wal_checkpoint(PASSIVE)");
}

static void perform(struct scribe *scribe, struct task *task)
{
	packer_pack(&scribe->own, task);
	if (task->kind == TASK_COMMIT || task->kind == TASK_FINISH)
		lane_pile_empty(&scribe->lanes, write_lane, scribe);
	if (scribe->failed)
		return;
	switch (task->kind) {
	case TASK_BATCH:
		write_batch(scribe, scanner_over(task->data.data, task->data.len));
		break;
	case TASK_COMMIT:
		if (execute(scribe, "COMMIT; BEGIN") && scribe->hook)
			scribe->hook(scribe->hook_data);
		break;
	case TASK_FINISH:
		seal(scribe);
		break;
	default:
		sqlite3_bind_int64(scribe->inserts[INSERT_BLOB], 1, task->blob);
		bind_bytes(scribe->inserts[INSERT_BLOB], 2,
			   scanner_over(task->data.data, task->data.len));
		run(scribe, scribe->inserts[INSERT_BLOB]);
		if (task->row.count)
			write_row(scribe, ROWS_CHUNKS, &task->row);
	}
}

/* Hands back the last task's buffer, and waits for the next task. */
static struct task receive(struct scribe *scribe, struct bytes *used)
{
	g_mutex_lock(&scribe->lock);
	if (used->data && scribe->spares < QUEUE_SIZE)
		scribe->spare[scribe->spares++] = (struct bytes){ used->data, 0, used->capacity };
	else
		bytes_clear(used);
	while (!scribe->waiting)
		g_cond_wait(&scribe->changed, &scribe->lock);
	struct task task = scribe->queue[scribe->first];

	scribe->first = (scribe->first + 1) % QUEUE_SIZE;
	if (scribe->waiting-- == QUEUE_SIZE)
		g_cond_signal(&scribe->changed);
	g_mutex_unlock(&scribe->lock);
	return task;
}

static void *work(void *data)
{
	struct scribe *scribe = data;
	struct task task = { 0 };

	do {
		task = receive(scribe, &task.data);
		if (!scribe->failed)
			perform(scribe, &task);
	} while (task.kind != TASK_FINISH);
	return NULL;
}

struct bytes scribe_buffer(struct scribe *scribe)
{
	g_mutex_lock(&scribe->lock);
	struct bytes buffer =
		scribe->spares ? scribe->spare[--scribe->spares] : (struct bytes){ 0 };

	g_mutex_unlock(&scribe->lock);
	return buffer;
}

void scribe_send(struct scribe *scribe, struct task task)
{
	g_mutex_lock(&scribe->lock);
	if (scribe->waiting > QUEUE_SIZE / 2) {
		/* The thread is behind, so this core is better spent helping than waiting. */
		g_mutex_unlock(&scribe->lock);
		packer_pack(&scribe->senders, &task);
		g_mutex_lock(&scribe->lock);
	}
	while (scribe->waiting == QUEUE_SIZE)
		g_cond_wait(&scribe->changed, &scribe->lock);
	scribe->queue[(scribe->first + scribe->waiting++) % QUEUE_SIZE] = task;
	if (scribe->waiting == WAKE_AT || task.kind == TASK_COMMIT || task.kind == TASK_FINISH)
		g_cond_signal(&scribe->changed);
	g_mutex_unlock(&scribe->lock);
}

bool scribe_failed(const struct scribe *scribe)
{
	return scribe->failed;
}

static bool prepare(struct scribe *scribe, size_t index, const char *table, size_t width)
{
	g_autoptr(GString) sql = g_string_new(NULL);

	g_string_printf(sql, "INSERT OR REPLACE INTO %s VALUES(?", table);
	for (size_t i = 1; i < width; i++)
		g_string_append(sql, ",?");
	g_string_append_c(sql, ')');
	return check(scribe, sqlite3_prepare_v2(scribe->db, sql->str, -1, &scribe->inserts[index],
						NULL) == SQLITE_OK);
}

static bool open_database(struct scribe *scribe)
{
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;

	/* An unfinished store is never used again, so only live readers need a journal. */
	if (!check(scribe, sqlite3_open_v2(scribe->path, &scribe->db, flags, NULL) == SQLITE_OK) ||
	    !execute(scribe, "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;"
			     "PRAGMA cache_size = -4096; PRAGMA busy_timeout = 10000") ||
	    !execute(scribe,
		     scribe->hook ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = OFF") ||
	    !execute(scribe, "BEGIN") || !check(scribe, schema_create(scribe->db)))
		return false;
	for (size_t i = 0; i < ROW_KINDS; i++)
		prepare(scribe, i, row_schemas[i].table, row_schemas[i].width);
	return prepare(scribe, ENTRY_STRING, "strings", 3) &&
	       prepare(scribe, ENTRY_LANE, "lanes", 3) &&
	       prepare(scribe, INSERT_BLOB, "blobs", 2) && !scribe->failed;
}

static bool scribe_free(struct scribe *scribe, GError **error)
{
	bool good = !scribe->failed;

	if (!good)
		g_propagate_error(error, scribe->error);
	for (size_t i = 0; i < INSERTS; i++)
		sqlite3_finalize(scribe->inserts[i]);
	sqlite3_close(scribe->db);
	for (size_t i = 0; i < scribe->spares; i++)
		bytes_clear(&scribe->spare[i]);
	packer_clear(&scribe->own);
	packer_clear(&scribe->senders);
	lane_pile_clear(&scribe->lanes);
	g_mutex_clear(&scribe->lock);
	g_cond_clear(&scribe->changed);
	g_free(scribe->path);
	g_free(scribe);
	return good;
}

struct scribe *scribe_new(const char *path, commit_hook hook, void *hook_data, GError **error)
{
	struct scribe *scribe = g_new0(struct scribe, 1);

	scribe->path = g_strdup(path);
	scribe->hook = hook;
	scribe->hook_data = hook_data;
	g_mutex_init(&scribe->lock);
	g_cond_init(&scribe->changed);
	packer_init(&scribe->own);
	packer_init(&scribe->senders);
	if (!open_database(scribe)) {
		scribe_free(scribe, error);
		return NULL;
	}
	scribe->thread = g_thread_new("scribe", work, scribe);
	return scribe;
}

bool scribe_finish(struct scribe *scribe, GError **error)
{
	scribe_send(scribe, (struct task){ .kind = TASK_FINISH });
	g_thread_join(scribe->thread);
	return scribe_free(scribe, error);
}
