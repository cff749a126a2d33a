/* Exposes any table to SQLite, and passes constraints on times, threads and names to its scan. */
#pragma once

#include "query/table.h"

/*
 * Each table has two hidden columns for ttop's own use. ROW_POINTER gives the row as a pointer.
 * Comparing SCAN_POINTER with a pointer to a `struct scan` makes the table use that scan in place
 * of the connection's.
 */
#define ROW_POINTER "ttop_row"
#define SCAN_POINTER "ttop_scan"

/* `store`, `table` and `scan` must outlive the connection. */
bool vtab_register(sqlite3 *db, struct store *store, const struct table *table,
		   const struct scan *scan);
