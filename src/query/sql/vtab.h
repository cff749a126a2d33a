/* Shows any table to SQLite, with times, threads and names pushed down to its scan. */
#pragma once

#include "query/table.h"

/*
 * Each table has two hidden columns for ttop's own use: one gives the row as a pointer, and a
 * pointer to a `struct scan` that is compared with the other replaces the connection's scan.
 */
#define ROW_POINTER "ttop_row"
#define SCAN_POINTER "ttop_scan"

/* `store`, `table` and `scan` must outlive the connection. */
bool vtab_register(sqlite3 *db, struct store *store, const struct table *table,
		   const struct scan *scan);
