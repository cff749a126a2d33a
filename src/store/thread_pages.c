#include "store/thread_pages.h"

#include "base/bytes.h"

#define FULL_PAGE ((size_t)256 << 10)
#define WIDTH (sizeof(struct thread_row) / sizeof(int64_t))

struct copy {
	sqlite3_stmt *insert;
	struct bytes page;
	int64_t threads;
};

static bool write_page(struct copy *copy)
{
	sqlite3_bind_blob64(copy->insert, 1, copy->page.data, copy->page.len, SQLITE_STATIC);
	copy->page.len = 0;
	return sqlite3_step(copy->insert) == SQLITE_DONE &&
	       sqlite3_reset(copy->insert) == SQLITE_OK;
}

static bool add_thread(void *data, enum row_kind kind G_GNUC_UNUSED, const int64_t *row)
{
	struct copy *copy = data;

	for (size_t i = 0; i < WIDTH; i++)
		bytes_varint(&copy->page, to_code(row[i]));
	return ++copy->threads < MANY_THREADS || copy->page.len < FULL_PAGE || write_page(copy);
}

int thread_pages_write(sqlite3 *db, uint64_t *digest)
{
	struct copy copy = { 0 };
	int status = sqlite3_prepare_v2(db, "INSERT INTO thread_pages VALUES(NULL, ?)", -1,
					&copy.insert, NULL);

	if (status == SQLITE_OK)
		status = schema_read_rows(db, ROWS_THREADS, add_thread, &copy, digest);
	if (status == SQLITE_OK && copy.threads >= MANY_THREADS && !write_page(&copy))
		status = SQLITE_ERROR;
	sqlite3_finalize(copy.insert);
	bytes_clear(&copy.page);
	return status;
}

static bool read_page(struct scanner in, row_taker take, void *data, uint64_t *digest)
{
	int64_t row[WIDTH];

	while (scanner_left(&in)) {
		for (size_t i = 0; i < WIDTH; i++) {
			row[i] = from_code(scan_varint(&in));
			*digest = hash_step(*digest, (uint64_t)row[i]);
		}
		if (in.bad || !take(data, ROWS_THREADS, row))
			return false;
	}
	return true;
}

int thread_pages_read(sqlite3 *db, row_taker take, void *data, uint64_t *digest)
{
	sqlite3_stmt *select;
	int status = sqlite3_prepare_v2(db, "SELECT data FROM thread_pages ORDER BY id", -1,
					&select, NULL);

	while (status == SQLITE_OK && (status = sqlite3_step(select)) == SQLITE_ROW) {
		const void *page = sqlite3_column_blob(select, 0);

		status = read_page(scanner_over(page, (size_t)sqlite3_column_bytes(select, 0)),
				   take, data, digest)
				 ? SQLITE_OK
				 : SQLITE_CORRUPT;
	}
	sqlite3_finalize(select);
	return status == SQLITE_DONE ? SQLITE_OK : status;
}
