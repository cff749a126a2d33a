/*
 * A second copy of a finished store's threads, if there are many: thousands to a row, as varints.
 * It reads ten times as fast as the rows do.
 */
#pragma once

#include "store/schema.h"

#define MANY_THREADS 20000

/* As schema_read_rows() does for the threads, and makes the copy if it is due. */
int thread_pages_write(sqlite3 *db, uint64_t *digest);

/* As schema_read_rows() does for the threads, from the copy. */
int thread_pages_read(sqlite3 *db, row_taker take, void *data, uint64_t *digest);
