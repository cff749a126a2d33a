#include "store/schema.h"

#include <fcntl.h>
#include <unistd.h>

/* Offsets in SQLite's file header. */
enum {
	USER_VERSION_AT = 60,
	APPLICATION_ID_AT = 68,
	HEADER_SIZE = 72
};

bool schema_create(sqlite3 *db)
{
	g_autoptr(GString) sql = g_string_new(NULL);

	g_string_printf(sql,
			"PRAGMA application_id = %d; PRAGMA user_version = %d;"
			"CREATE TABLE seal(digest INTEGER, threads INTEGER);"
			"CREATE TABLE strings(id INTEGER PRIMARY KEY, checksum INTEGER, text BLOB);"
			"CREATE TABLE blobs(id INTEGER PRIMARY KEY, data BLOB);"
			"CREATE TABLE results(name TEXT PRIMARY KEY, checksum INTEGER, data BLOB);"
			"CREATE TABLE thread_pages(id INTEGER PRIMARY KEY, data BLOB);"
			"CREATE TABLE lanes(lane INTEGER, start INTEGER, data BLOB);"
			"CREATE UNIQUE INDEX lanes_by_time ON lanes(lane, start);",
			STORE_APPLICATION_ID, STORE_VERSION);
	for (size_t i = 0; i < ROW_KINDS; i++)
		g_string_append_printf(sql, "CREATE TABLE %s(id INTEGER PRIMARY KEY%s%s);",
				       row_schemas[i].table, row_schemas[i].width > 1 ? ", " : "",
				       row_schemas[i].columns);
	return sqlite3_exec(db, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}

int schema_select_rows(sqlite3 *db, const char *sql, enum row_kind kind, row_taker take, void *data,
		       uint64_t *digest)
{
	sqlite3_stmt *select;
	int status = sqlite3_prepare_v2(db, sql, -1, &select, NULL);

	if (status != SQLITE_OK)
		return status;
	size_t width = take ? row_schemas[kind].width
			    : MIN((size_t)sqlite3_column_count(select), MAX_ROW_WIDTH);

	while ((status = sqlite3_step(select)) == SQLITE_ROW) {
		int64_t row[MAX_ROW_WIDTH];

		for (size_t i = 0; i < width; i++) {
			sqlite3_value *value = sqlite3_column_value(select, (int)i);

			row[i] = sqlite3_value_type(value) == SQLITE_NULL
					 ? NONE
					 : sqlite3_value_int64(value);
			*digest = hash_step(*digest, (uint64_t)row[i]);
		}
		if (take && !take(data, kind, row)) {
			status = SQLITE_CORRUPT;
			break;
		}
	}
	sqlite3_finalize(select);
	return status == SQLITE_DONE ? SQLITE_OK : status;
}

int schema_read_rows(sqlite3 *db, enum row_kind kind, row_taker take, void *data, uint64_t *digest)
{
	g_autofree char *sql =
		g_strdup_printf("SELECT * FROM %s ORDER BY id", row_schemas[kind].table);

	return schema_select_rows(db, sql, kind, take, data, digest);
}

int64_t schema_string_check(int64_t id, const void *text, size_t len)
{
	return (int64_t)(hash_bytes((uint64_t)id, text, len) >> 33);
}

static uint32_t load_be32(const uint8_t *at)
{
	return GUINT32_SWAP_LE_BE(load_le32(at));
}

enum file_kind schema_identify(const char *path, uint32_t *version)
{
	uint8_t header[HEADER_SIZE];
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool whole = fd >= 0 && read(fd, header, sizeof header) == sizeof header;

	if (fd >= 0)
		close(fd);
	if (!whole || memcmp(header, "SQLite format 3", 16) != 0 ||
	    load_be32(header + APPLICATION_ID_AT) != STORE_APPLICATION_ID)
		return FILE_OTHER;
	*version = load_be32(header + USER_VERSION_AT);
	return FILE_STORE;
}
