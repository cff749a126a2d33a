/*
 * SQL over the tables. It runs on a connection of its own, in memory, that holds nothing but the
 * virtual tables: it cannot reach the store's file, and it may not write, attach or load.
 */
#pragma once

#include "query/rowset.h"

struct statement;

/* Every table is narrowed by `scan`, whose progress can cancel the statement. */
struct statement *sql_prepare(struct store *store, const struct scan *scan, const char *text,
			      GError **error);

/* False at the end, or after an error that sql_finish() reports. */
bool sql_step(struct statement *statement);
bool sql_finish(struct statement *statement, GError **error);

size_t sql_column_count(const struct statement *statement);
const char *sql_column_name(const struct statement *statement, size_t index);

/* The unit of the table columns of that name, if they agree. */
enum unit sql_column_unit(const struct statement *statement, size_t index);

/* Valid until the next step. */
struct value sql_value(const struct statement *statement, size_t index);

/* At most `limit` rows of a result, with heads filled from its ts, dur, thread or tid columns. */
struct rowset *sql_collect(struct store *store, const struct scan *scan, const char *text,
			   size_t limit, GError **error);

/* The rows of a scan for which an SQL condition holds. */
struct cursor *sql_open_where(struct store *store, const struct table *table,
			      const struct scan *scan, const char *where, GError **error);

/* Adds percentile(x, p), median(x) and address(x). */
void sql_add_functions(sqlite3 *db);
