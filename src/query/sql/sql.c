#include "query/sql/sql.h"

#include "base/error.h"
#include "base/spelling.h"
#include "query/sql/views.h"
#include "query/sql/vtab.h"

#define STEPS_PER_CHECK 10000
#define MAX_MEMORY_MIB 512
#define MAX_VALUE_MIB 128

struct statement {
	sqlite3 *db;
	sqlite3_stmt *prepared;
	struct store *store;
	struct scan scan;
	int status;
};

static int authorize(void *data G_GNUC_UNUSED, int action, const char *first, const char *second,
		     const char *database G_GNUC_UNUSED, const char *view G_GNUC_UNUSED)
{
	switch (action) {
	case SQLITE_SELECT:
	case SQLITE_READ:
	case SQLITE_RECURSIVE:
		return SQLITE_OK;
	case SQLITE_FUNCTION:
		return g_str_equal(second, "load_extension") ||
				       g_str_equal(second, "fts3_tokenizer")
			       ? SQLITE_DENY
			       : SQLITE_OK;
	case SQLITE_PRAGMA:
		return g_ascii_strncasecmp(first, "table_", 6) == 0 ? SQLITE_OK : SQLITE_DENY;
	case SQLITE_UPDATE:
		/* SQLite asks this when a table such as json_each is first used. */
		return g_str_equal(first, "sqlite_master") ? SQLITE_OK : SQLITE_DENY;
	default:
		return SQLITE_DENY;
	}
}

static int check_cancelled(void *progress)
{
	return progress_cancelled(progress);
}

static bool connect(struct statement *statement, const struct table *extra)
{
	if (sqlite3_open_v2(":memory:", &statement->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
			    NULL) != SQLITE_OK)
		return false;
	sqlite3 *db = statement->db;

	for (const struct table *const *table = tables; *table; table++)
		if ((!extra || !g_str_equal(extra->name, (*table)->name)) &&
		    !vtab_register(db, statement->store, *table, &statement->scan))
			return false;
	if (extra && !vtab_register(db, statement->store, extra, &statement->scan))
		return false;
	sql_add_functions(db);
	views_define(db);
	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_VALUE_MIB << 20);
	sqlite3_hard_heap_limit64((int64_t)MAX_MEMORY_MIB << 20);
	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
	/* Otherwise a misspelt column in double quotes would silently be a string. */
	sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	sqlite3_set_authorizer(db, authorize, NULL);
	sqlite3_progress_handler(db, STEPS_PER_CHECK, check_cancelled, statement->scan.progress);
	return true;
}

static void statement_free(struct statement *statement)
{
	sqlite3_finalize(statement->prepared);
	sqlite3_close(statement->db);
	g_free(statement);
}

/* For a table or a column that SQLite does not know. The caller frees it. */
static char *hint_for(const char *message, const char *text)
{
	bool is_table = g_str_has_prefix(message, "no such table: ");
	const char *name = strrchr(message, strchr(message, '.') ? '.' : ' ');
	g_autoptr(GString) names = g_string_new(NULL);

	if (!is_table && !g_str_has_prefix(message, "no such column: "))
		return g_strdup("");
	for (const struct table *const *table = tables; *table; table++) {
		if (is_table)
			g_string_append_printf(names, "%s ", (*table)->name);
		for (const struct column *column = (*table)->columns;
		     !is_table && column->name && strstr(text, (*table)->name); column++)
			if (!g_str_equal(column->name, name + 1))
				g_string_append_printf(names, "%s ", column->name);
	}
	return spelling_hint(name + 1, names->str);
}

static bool compile(struct statement *statement, const char *text, GError **error)
{
	sqlite3_stmt *second = NULL;
	const char *rest;
	int status = sqlite3_prepare_v2(statement->db, text, -1, &statement->prepared, &rest);

	if (status == SQLITE_AUTH ||
	    (statement->prepared && !sqlite3_stmt_readonly(statement->prepared)))
		return fail(error, ERROR_FAILED, "SQL: only reading is allowed");
	if (status != SQLITE_OK) {
		g_autofree char *hint = hint_for(sqlite3_errmsg(statement->db), text);

		return fail(error, ERROR_FAILED, "SQL: %s%s", sqlite3_errmsg(statement->db), hint);
	}
	if (!statement->prepared)
		return fail(error, ERROR_USAGE, "SQL: the query is empty");
	bool is_alone =
		sqlite3_prepare_v2(statement->db, rest, -1, &second, NULL) == SQLITE_OK && !second;

	sqlite3_finalize(second);
	return is_alone || fail(error, ERROR_FAILED, "SQL: give one statement at a time");
}

static struct statement *prepare(struct store *store, const struct scan *scan,
				 const struct table *extra, const char *text, GError **error)
{
	struct statement *statement = g_new0(struct statement, 1);

	statement->store = store;
	statement->scan = *scan;
	statement->scan.ordered = true;
	statement->scan.slots = slot_bit(SLOT_ID);
	statement->status = SQLITE_ROW;
	if (!connect(statement, extra))
		fail(error, ERROR_FAILED, "SQL: %s", sqlite3_errmsg(statement->db));
	else if (compile(statement, text, error))
		return statement;
	statement_free(statement);
	return NULL;
}

struct statement *sql_prepare(struct store *store, const struct scan *scan, const char *text,
			      GError **error)
{
	return prepare(store, scan, NULL, text, error);
}

bool sql_step(struct statement *statement)
{
	if (statement->status == SQLITE_ROW)
		statement->status = sqlite3_step(statement->prepared);
	return statement->status == SQLITE_ROW;
}

bool sql_finish(struct statement *statement, GError **error)
{
	bool good = store_check(statement->store, error);

	if (good && progress_cancelled(statement->scan.progress))
		good = fail(error, ERROR_CANCELLED, "cancelled");
	if (good && statement->status == SQLITE_NOMEM)
		good = fail(error, ERROR_LIMIT,
			    "SQL: the query needs more than the limit of %d MiB of memory",
			    MAX_MEMORY_MIB);
	if (good && statement->status == SQLITE_TOOBIG)
		good = fail(error, ERROR_LIMIT, "SQL: a value is longer than the limit of %d MiB",
			    MAX_VALUE_MIB);
	if (good && statement->status != SQLITE_ROW && statement->status != SQLITE_DONE)
		good = fail(error, ERROR_FAILED, "SQL: %s", sqlite3_errmsg(statement->db));
	statement_free(statement);
	return good;
}

size_t sql_column_count(const struct statement *statement)
{
	return (size_t)sqlite3_column_count(statement->prepared);
}

const char *sql_column_name(const struct statement *statement, size_t index)
{
	return sqlite3_column_name(statement->prepared, (int)index);
}

/* The column that a result is named after: "dur" for "dur", "max(dur)" or "sum(s.dur)". */
static char *measured_name(const char *name)
{
	static const char *const keepers[] = { "sum(",   "avg(",    "min(",       "max(",
					       "total(", "median(", "percentile(" };

	for (size_t i = 0; i < G_N_ELEMENTS(keepers); i++) {
		if (g_ascii_strncasecmp(name, keepers[i], strlen(keepers[i])) != 0 ||
		    strchr(name, ')') != name + strlen(name) - 1)
			continue;
		const char *inner = name + strlen(keepers[i]);

		if (inner[1] == '.')
			inner += 2;
		return g_strndup(inner, strcspn(inner, ",)"));
	}
	return g_strdup(name);
}

enum unit sql_column_unit(const struct statement *statement, size_t index)
{
	g_autofree char *name = measured_name(sql_column_name(statement, index));
	const struct column *first = NULL;

	for (const struct table *const *table = tables; *table; table++) {
		const struct column *column = table_column(*table, name, NULL);

		if (column && first && column->unit != first->unit)
			return UNIT_NUMBER;
		first = first ? first : column;
	}
	return first && first->unit != UNIT_TEXT ? first->unit : UNIT_NUMBER;
}

struct value sql_value(const struct statement *statement, size_t index)
{
	sqlite3_stmt *prepared = statement->prepared;
	int at = (int)index;

	switch (sqlite3_column_type(prepared, at)) {
	case SQLITE_NULL:
		return (struct value){ VALUE_NULL };
	case SQLITE_INTEGER:
		return (struct value){ VALUE_INT, .integer = sqlite3_column_int64(prepared, at) };
	case SQLITE_FLOAT:
		return (struct value){ VALUE_REAL, .real = sqlite3_column_double(prepared, at) };
	default: {
		const char *text = (const char *)sqlite3_column_text(prepared, at);

		return (struct value){ VALUE_TEXT, .text = text ? text : "" };
	}
	}
}

struct where_cursor {
	struct cursor cursor;
	struct statement *statement;
};

static const int64_t *where_next(struct cursor *cursor)
{
	struct where_cursor *own = (struct where_cursor *)cursor;

	while (own->statement && sql_step(own->statement)) {
		const int64_t *row = sqlite3_value_pointer(
			sqlite3_column_value(own->statement->prepared, 0), ROW_POINTER);

		if (row)
			return row;
	}
	if (own->statement)
		sql_finish(g_steal_pointer(&own->statement), &cursor->error);
	return NULL;
}

static void where_free(struct cursor *cursor)
{
	struct where_cursor *own = (struct where_cursor *)cursor;

	if (own->statement)
		statement_free(own->statement);
	g_free(own);
}

struct cursor *sql_open_where(struct store *store, const struct table *table,
			      const struct scan *scan, const char *where, GError **error)
{
	/*
	 * A unary plus hides an OR from the planner, which would scan once per side and lose the
	 * order.
	 */
	bool has_or = g_regex_match_simple("\\bor\\b", where, G_REGEX_CASELESS | G_REGEX_RAW, 0);
	g_autofree char *text = g_strdup_printf(
		"SELECT " ROW_POINTER " FROM \"%s\" WHERE " SCAN_POINTER " = ?1 AND %s(%s\n)",
		table->name, has_or ? "+" : "", where);
	struct scan others = scan_all();

	others.progress = scan->progress;
	struct statement *statement = prepare(store, &others, table, text, error);

	if (!statement)
		return NULL;
	struct where_cursor *own = g_new0(struct where_cursor, 1);

	*own = (struct where_cursor){ { where_next, where_free, store, table, *scan, true },
				      statement };
	sqlite3_bind_pointer(statement->prepared, 1, &own->cursor.scan, SCAN_POINTER, NULL);
	return &own->cursor;
}
