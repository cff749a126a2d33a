/* The SQLite side of a store, shared by its writer and its reader. */
#pragma once

#include "store/rows.h"

#include <sqlite3.h>

#define STORE_APPLICATION_ID 0x74746f70 /* "ttop" */

/* Raise this whenever a store's layout or the model's answers change. */
#define STORE_VERSION 8

bool schema_create(sqlite3 *db);

/* False if the row makes no sense. */
typedef bool (*row_taker)(void *data, enum row_kind kind, const int64_t *row);

/* Folds every row of one kind into *digest, in id order, and passes it to `take` if given. */
int schema_read_rows(sqlite3 *db, enum row_kind kind, row_taker take, void *data, uint64_t *digest);

/* The same for the rows of any query. `kind` matters only to `take`. */
int schema_select_rows(sqlite3 *db, const char *sql, enum row_kind kind, row_taker take, void *data,
		       uint64_t *digest);

/* Guards a string against damage that SQLite would not notice. */
int64_t schema_string_check(int64_t id, const void *text, size_t len);

enum file_kind {
	FILE_OTHER,
	FILE_STORE,
};

/* Whether a file begins as a store does. If so, gives its version. */
enum file_kind schema_identify(const char *path, uint32_t *version);
