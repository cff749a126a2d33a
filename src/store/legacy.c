#include "store/legacy.h"

#include "store/records.h"

G_STATIC_ASSERT(SERIES_EVENTS == 0);

static int64_t ask_number(sqlite3 *db, const char *sql)
{
	sqlite3_stmt *select;
	bool good = sqlite3_prepare_v2(db, sql, -1, &select, NULL) == SQLITE_OK &&
		    sqlite3_step(select) == SQLITE_ROW;
	int64_t number = good ? sqlite3_column_int64(select, 0) : NONE;

	sqlite3_finalize(select);
	return number;
}

bool legacy_is_older(sqlite3 *db)
{
	int64_t version = ask_number(db, "PRAGMA user_version");

	return version != NONE && version < STORE_VERSION;
}

/* The seal covers the tables from `trace` on, in the order in which they were made. */
static bool has_column(sqlite3 *db, const char *table, const char *column)
{
	g_autofree char *sql = g_strdup_printf(
		"SELECT count(*) FROM pragma_table_info('%s') WHERE name = '%s'", table, column);

	return ask_number(db, sql) > 0;
}

bool legacy_is_sealed(sqlite3 *db, uint64_t *digest)
{
	/* From format 7 on, the threads have a digest of their own. */
	bool is_split = has_column(db, "seal", "threads");
	uint64_t threads = 0;
	sqlite3_stmt *names;
	int status = sqlite3_prepare_v2(db,
					"SELECT name FROM sqlite_schema WHERE type = 'table' AND "
					"rowid >= (SELECT rowid FROM sqlite_schema "
					"WHERE name = 'trace') ORDER BY rowid",
					-1, &names, NULL);

	while (status == SQLITE_OK && sqlite3_step(names) == SQLITE_ROW) {
		char *sql = sqlite3_mprintf("SELECT * FROM \"%w\" ORDER BY id",
					    sqlite3_column_text(names, 0));

		bool is_apart = is_split && g_strcmp0((const char *)sqlite3_column_text(names, 0),
						      row_schemas[ROWS_THREADS].table) == 0;

		status = schema_select_rows(db, sql, ROW_KINDS, NULL, NULL,
					    is_apart ? &threads : digest);
		sqlite3_free(sql);
	}
	sqlite3_finalize(names);
	if (is_split)
		*digest = hash_step(*digest, threads >> 1);
	/* No format has the number 0, but one flipped bit can make it of another. */
	return status == SQLITE_OK && ask_number(db, "PRAGMA user_version") > 0 &&
	       ask_number(db, "SELECT digest FROM seal") == (int64_t)(*digest >> 1);
}

int legacy_read_rows(sqlite3 *db, enum row_kind kind, row_taker take, void *data)
{
	const struct row_schema *schema = &row_schemas[kind];
	g_auto(GStrv) columns = g_strsplit(schema->columns, ",", -1);
	g_autoptr(GString) sql = g_string_new("SELECT id");
	uint64_t unused = 0;

	if (kind == ROWS_SUMMARIES || !has_column(db, schema->table, "id"))
		return SQLITE_OK;
	for (char **column = columns; *column; column++)
		g_string_append_printf(sql, ", %s",
				       has_column(db, schema->table, g_strstrip(*column)) ? *column
											  : "0");
	g_string_append_printf(sql, " FROM %s%s ORDER BY id", schema->table,
			       kind == ROWS_CHUNKS ? " WHERE series = 0" : "");
	return schema_select_rows(db, sql->str, kind, take, data, &unused);
}
