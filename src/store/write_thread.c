#include "store/write_thread.h"

#include "base/error.h"
#include "store/lane_sorter.h"
#include "store/schema.h"
#include "store/task_queue.h"
#include "store/thread_pages.h"

#include <stdatomic.h>

enum {
	INSERT_BLOB = ENTRY_LANE + 1,
	INSERTS
};

struct write_thread {
	char *path;
	sqlite3 *db;
	sqlite3_stmt *inserts[INSERTS];
	commit_hook hook;
	void *hook_data;
	GThread *thread;
	struct task_queue *queue;
	struct packer packer;
	struct lane_sorter lanes;
	atomic_bool failed;
	GError *error;
};

static bool check(struct write_thread *thread, bool good)
{
	int cause = sqlite3_system_errno(thread->db);

	if (good || thread->failed)
		return good;
	if (sqlite3_errcode(thread->db) == SQLITE_FULL)
		fail(&thread->error, ERROR_FAILED,
		     "%s: the disk is full; free some space, or choose a place with --store",
		     thread->path);
	else
		fail(&thread->error, ERROR_FAILED, "%s: cannot write the store: %s%s%s",
		     thread->path, sqlite3_errmsg(thread->db), cause ? ": " : "",
		     cause ? g_strerror(cause) : "");
	thread->failed = true;
	return false;
}

static bool execute(struct write_thread *thread, const char *sql)
{
	return check(thread, sqlite3_exec(thread->db, sql, NULL, NULL, NULL) == SQLITE_OK);
}

static void run(struct write_thread *thread, sqlite3_stmt *insert)
{
	check(thread, sqlite3_step(insert) == SQLITE_DONE);
	sqlite3_reset(insert);
}

static void bind_bytes(sqlite3_stmt *insert, int index, struct scanner data)
{
	sqlite3_bind_blob64(insert, index, data.at, (size_t)(data.end - data.at), SQLITE_STATIC);
}

static void write_row(struct write_thread *thread, enum row_kind kind, const void *data)
{
	sqlite3_stmt *insert = thread->inserts[kind];
	size_t width = row_schemas[kind].width;
	int64_t row[MAX_ROW_WIDTH];

	g_assert(data);
	memcpy(row, data, width * sizeof *row);
	for (size_t i = 0; i < width; i++)
		if (row[i] == NONE)
			sqlite3_bind_null(insert, (int)i + 1);
		else
			sqlite3_bind_int64(insert, (int)i + 1, row[i]);
	run(thread, insert);
}

static void write_keyed(struct write_thread *thread, enum entry_kind kind, int64_t id,
			int64_t number, struct scanner data)
{
	sqlite3_stmt *insert = thread->inserts[kind];

	sqlite3_bind_int64(insert, 1, id);
	sqlite3_bind_int64(insert, 2, number);
	bind_bytes(insert, 3, data);
	run(thread, insert);
}

static void write_lane(void *thread, int64_t lane, int64_t start, struct scanner chunk)
{
	if (!write_thread_failed(thread))
		write_keyed(thread, ENTRY_LANE, lane, start, chunk);
}

static void write_entry(struct write_thread *thread, uint8_t kind, struct scanner *in)
{
	int64_t id = (int64_t)scan_varint(in);
	int64_t start = kind == ENTRY_LANE ? (int64_t)scan_varint(in) : 0;
	struct scanner data = scan_counted(in);

	if (kind == ENTRY_STRING)
		write_keyed(thread, ENTRY_STRING, id,
			    schema_string_check(id, data.at, (size_t)(data.end - data.at)), data);
	else if (lane_sorter_add(&thread->lanes, id, start, data))
		lane_sorter_empty(&thread->lanes, write_lane, thread);
}

static void write_batch(struct write_thread *thread, struct scanner in)
{
	while (in.at < in.end && !thread->failed) {
		uint8_t kind = scan_byte(&in);

		if (kind < ROW_KINDS)
			write_row(thread, kind,
				  scan_bytes(&in, row_schemas[kind].width * sizeof(int64_t)));
		else
			write_entry(thread, kind, &in);
	}
}

static void seal(struct write_thread *thread)
{
	uint64_t digest = 0, threads = 0;

	/* The threads have a digest of their own, since a reader may leave them for later. */
	for (enum row_kind kind = 0; kind < ROW_KINDS; kind++)
		check(thread, (kind == ROWS_THREADS ? thread_pages_write(thread->db, &threads)
						    : schema_read_rows(thread->db, kind, NULL, NULL,
								       &digest)) == SQLITE_OK);
	g_autofree char *sql = g_strdup_printf(
		"INSERT INTO seal VALUES(%" PRId64 ", %" PRId64 "); COMMIT",
		(int64_t)(hash_step(digest, threads >> 1) >> 1), (int64_t)(threads >> 1));

	if (!thread->failed && execute(thread, sql) && thread->hook)
		execute(thread, "PRAGMA wal_checkpoint(PASSIVE)");
}

static void write_blob(struct write_thread *thread, const struct task *task)
{
	sqlite3_stmt *insert = thread->inserts[INSERT_BLOB];

	sqlite3_bind_int64(insert, 1, task->blob);
	bind_bytes(insert, 2, scanner_over(task->data.data, task->data.len));
	run(thread, insert);
}

static void write_summaries(struct write_thread *thread, const struct task *task)
{
	for (enum summary_id kind = 0; kind < SUMMARY_KINDS; kind++) {
		struct task summary = { TASK_BLOB, .blob = task->blob + kind };
		struct summary_row row;

		if (summariser_encode(task->summariser, kind, &summary.data, &row)) {
			row.id = summary.blob;
			packer_pack(&thread->packer, &summary);
			write_blob(thread, &summary);
			write_row(thread, ROWS_SUMMARIES, &row);
		}
		bytes_clear(&summary.data);
	}
}

static void perform(struct write_thread *thread, const struct task *task)
{
	if (task->kind == TASK_COMMIT || task->kind == TASK_FINISH)
		lane_sorter_empty(&thread->lanes, write_lane, thread);
	if (thread->failed)
		return;
	switch (task->kind) {
	case TASK_BATCH:
		write_batch(thread, scanner_over(task->data.data, task->data.len));
		break;
	case TASK_COMMIT:
		if (execute(thread, "COMMIT; BEGIN") && thread->hook)
			thread->hook(thread->hook_data);
		break;
	case TASK_FINISH:
		seal(thread);
		break;
	case TASK_SUMMARY:
		write_summaries(thread, task);
		break;
	default:
		write_blob(thread, task);
		if (task->row.count)
			write_row(thread, ROWS_CHUNKS, &task->row);
	}
}

static void *work(void *data)
{
	struct write_thread *thread = data;
	struct task task = { 0 };

	do {
		task = task_queue_receive(thread->queue, &thread->packer, &task.data);
		if (!thread->failed)
			perform(thread, &task);
		if (task.kind == TASK_SUMMARY)
			summariser_free(task.summariser);
	} while (task.kind != TASK_FINISH);
	return NULL;
}

struct bytes write_thread_buffer(struct write_thread *thread)
{
	return task_queue_buffer(thread->queue);
}

void write_thread_send(struct write_thread *thread, struct task task)
{
	task_queue_send(thread->queue, task);
}

bool write_thread_failed(const struct write_thread *thread)
{
	return thread->failed;
}

static bool prepare(struct write_thread *thread, size_t index, const char *table, size_t width)
{
	g_autoptr(GString) sql = g_string_new(NULL);

	g_string_printf(sql, "INSERT OR REPLACE INTO %s VALUES(?", table);
	for (size_t i = 1; i < width; i++)
		g_string_append(sql, ",?");
	g_string_append_c(sql, ')');
	return check(thread, sqlite3_prepare_v2(thread->db, sql->str, -1, &thread->inserts[index],
						NULL) == SQLITE_OK);
}

static bool open_database(struct write_thread *thread)
{
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;

	/* An unfinished store is never used again, so only live readers need a journal. */
	if (!check(thread, sqlite3_open_v2(thread->path, &thread->db, flags, NULL) == SQLITE_OK) ||
	    !execute(thread, "PRAGMA page_size = 8192; PRAGMA synchronous = OFF;"
			     "PRAGMA cache_size = -4096; PRAGMA busy_timeout = 10000") ||
	    !execute(thread,
		     thread->hook ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = OFF") ||
	    !execute(thread, "BEGIN") || !check(thread, schema_create(thread->db)))
		return false;
	for (size_t i = 0; i < ROW_KINDS; i++)
		prepare(thread, i, row_schemas[i].table, row_schemas[i].width);
	return prepare(thread, ENTRY_STRING, "strings", 3) &&
	       prepare(thread, ENTRY_LANE, "lanes", 3) &&
	       prepare(thread, INSERT_BLOB, "blobs", 2) && !thread->failed;
}

static bool write_thread_free(struct write_thread *thread, GError **error)
{
	bool good = !thread->failed;

	if (!good)
		g_propagate_error(error, thread->error);
	for (size_t i = 0; i < INSERTS; i++)
		sqlite3_finalize(thread->inserts[i]);
	sqlite3_close(thread->db);
	task_queue_free(thread->queue);
	packer_clear(&thread->packer);
	lane_sorter_clear(&thread->lanes);
	g_free(thread->path);
	g_free(thread);
	return good;
}

struct write_thread *write_thread_new(const char *path, commit_hook hook, void *hook_data,
				      GError **error)
{
	struct write_thread *thread = g_new0(struct write_thread, 1);

	thread->path = g_strdup(path);
	thread->hook = hook;
	thread->hook_data = hook_data;
	thread->queue = task_queue_new();
	packer_init(&thread->packer);
	if (!open_database(thread)) {
		write_thread_free(thread, error);
		return NULL;
	}
	thread->thread = g_thread_new("write", work, thread);
	return thread;
}

bool write_thread_finish(struct write_thread *thread, GError **error)
{
	write_thread_send(thread, (struct task){ .kind = TASK_FINISH });
	g_thread_join(thread->thread);
	return write_thread_free(thread, error);
}
