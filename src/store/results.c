#include "store/results.h"

#include "base/error.h"

static int64_t checksum(uint64_t key, size_t row_size, const void *data, size_t len)
{
	return (int64_t)(hash_bytes(hash_step(key, row_size), data, len) >> 1);
}

bool result_save(const char *path, const char *name, uint64_t key, const GArray *rows,
		 GError **error)
{
	const size_t row_size = g_array_get_element_size((GArray *)rows);
	struct bytes data = { 0 };
	sqlite3_stmt *insert = NULL;
	sqlite3 *db;

	bytes_varint(&data, rows->len);
	for (size_t at = 0; at < rows->len * row_size; at += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, rows->data + at, sizeof word);
		bytes_varint(&data, word);
	}

	bool good = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
		    sqlite3_exec(db, "PRAGMA synchronous = OFF; PRAGMA busy_timeout = 10000", NULL,
				 NULL, NULL) == SQLITE_OK &&
		    sqlite3_prepare_v2(db, "INSERT OR REPLACE INTO results VALUES(?, ?, ?)", -1,
				       &insert, NULL) == SQLITE_OK;

	if (good) {
		sqlite3_bind_text(insert, 1, name, -1, SQLITE_STATIC);
		sqlite3_bind_int64(insert, 2, checksum(key, row_size, data.data, data.len));
		sqlite3_bind_blob64(insert, 3, data.data, data.len, SQLITE_STATIC);
	}
	good = (good && sqlite3_step(insert) == SQLITE_DONE) ||
	       fail(error, ERROR_FAILED, "%s: cannot write the store: %s", path,
		    sqlite3_errmsg(db));
	sqlite3_finalize(insert);
	sqlite3_close(db);
	bytes_clear(&data);
	return good;
}

static GArray *decode(struct scanner in, size_t row_size)
{
	uint64_t count = scan_varint(&in);

	if (count > scanner_left(&in) / (row_size / sizeof(uint64_t)))
		return NULL;

	GArray *rows = g_array_set_size(g_array_new(FALSE, FALSE, (guint)row_size), (guint)count);

	for (size_t at = 0; at < count * row_size; at += sizeof(uint64_t)) {
		uint64_t word = scan_varint(&in);

		memcpy(rows->data + at, &word, sizeof word);
	}
	return rows;
}

GArray *result_load(struct store *store, const char *name, uint64_t key, size_t row_size)
{
	sqlite3_stmt *select;
	GArray *rows = NULL;

	if (sqlite3_prepare_v2(store_database(store),
			       "SELECT checksum, data FROM results WHERE name = ?", -1, &select,
			       NULL) != SQLITE_OK)
		return NULL;
	sqlite3_bind_text(select, 1, name, -1, SQLITE_STATIC);
	if (sqlite3_step(select) == SQLITE_ROW) {
		const void *data = sqlite3_column_blob(select, 1);
		struct scanner in = scanner_over(data, (size_t)sqlite3_column_bytes(select, 1));

		if (sqlite3_column_int64(select, 0) ==
		    checksum(key, row_size, in.at, scanner_left(&in)))
			rows = decode(in, row_size);
	}
	sqlite3_finalize(select);
	return rows;
}
