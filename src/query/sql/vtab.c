#include "query/sql/vtab.h"

#include "query/sql/join_lookup.h"

struct vtab {
	sqlite3_vtab base;
	struct shown_table source;
	GHashTable *lookups;
};

struct vtab_cursor {
	sqlite3_vtab_cursor base;
	struct cursor *cursor;
	const int64_t *row;
	const struct join_index *index; /* if the rows come from `range`, and not from `cursor` */
	struct join_range range;

	struct plan plan;
	struct thread_set *threads;
	GString *scratch;
	sqlite3_value *arguments[MAX_ARGUMENTS];
};

/* The hidden columns follow the table's own: the arguments, then these. */
enum {
	ROW_COLUMN,
	SCAN_COLUMN
};

static const struct shown_table *source_of(const sqlite3_vtab *vtab)
{
	return &((const struct vtab *)vtab)->source;
}

static const char *sql_type(const struct column *column)
{
	if (column->kind == CELL_POOLED)
		return "";
	if (column->kind == CELL_INT || column->kind == CELL_REAL)
		return column->kind == CELL_INT ? "INTEGER" : "REAL";
	return "TEXT";
}

static int vtab_connect(sqlite3 *db, void *data, int argc G_GNUC_UNUSED,
			const char *const *argv G_GNUC_UNUSED, sqlite3_vtab **out,
			char **message G_GNUC_UNUSED)
{
	const struct shown_table *source = data;
	sqlite3_str *sql = sqlite3_str_new(db);

	sqlite3_str_appendall(sql, "CREATE TABLE x(");
	for (const struct column *column = source->table->columns; column->name; column++)
		sqlite3_str_appendf(sql, "\"%w\" %s, ", column->name, sql_type(column));
	for (int i = 0; i < source->argument_count; i++)
		sqlite3_str_appendf(sql, "%s HIDDEN, ", source->table->arguments[i]);
	sqlite3_str_appendall(sql, ROW_POINTER " HIDDEN, " SCAN_POINTER " HIDDEN)");
	int status = sqlite3_declare_vtab(db, sqlite3_str_value(sql));

	sqlite3_free(sqlite3_str_finish(sql));
	if (status != SQLITE_OK)
		return status;
	struct vtab *vtab = g_new0(struct vtab, 1);

	vtab->source = *source;
	vtab->lookups = join_lookups_new();
	*out = &vtab->base;
	return sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
}

static int vtab_disconnect(sqlite3_vtab *vtab)
{
	g_hash_table_unref(((struct vtab *)vtab)->lookups);
	g_free(vtab);
	return SQLITE_OK;
}

static int vtab_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
	return plan_choose(source_of(vtab), info);
}

static int vtab_open(sqlite3_vtab *vtab G_GNUC_UNUSED, sqlite3_vtab_cursor **out)
{
	struct vtab_cursor *own = g_new0(struct vtab_cursor, 1);

	own->plan.constraints = g_array_new(FALSE, FALSE, sizeof(struct constraint));
	own->scratch = g_string_new(NULL);
	*out = &own->base;
	return SQLITE_OK;
}

static int report(struct vtab_cursor *own, GError *error)
{
	if (!error)
		return SQLITE_OK;
	sqlite3_free(own->base.pVtab->zErrMsg);
	own->base.pVtab->zErrMsg = sqlite3_mprintf("%s", error->message);
	g_error_free(error);
	return SQLITE_ERROR;
}

static void reset(struct vtab_cursor *own)
{
	if (own->cursor)
		cursor_close(g_steal_pointer(&own->cursor), NULL);
	g_clear_pointer(&own->threads, thread_set_unref);
	for (size_t i = 0; i < MAX_ARGUMENTS; i++)
		g_clear_pointer(&own->arguments[i], sqlite3_value_free);
	own->row = NULL;
	own->index = NULL;
}

static int vtab_close(sqlite3_vtab_cursor *base)
{
	struct vtab_cursor *own = (struct vtab_cursor *)base;

	reset(own);
	g_array_unref(own->plan.constraints);
	g_string_free(own->scratch, TRUE);
	g_free(own);
	return SQLITE_OK;
}

static int vtab_next(sqlite3_vtab_cursor *base)
{
	struct vtab_cursor *own = (struct vtab_cursor *)base;
	GError *error = NULL;

	own->row = own->index ? join_index_next(own->index, &own->range) : cursor_next(own->cursor);
	if (!own->row && own->cursor)
		cursor_close(g_steal_pointer(&own->cursor), &error);
	return report(own, error);
}

/* SQLite checks each constraint again, so a scan may be wider than it, but never narrower. */
static void narrow(struct vtab_cursor *own, struct scan *scan, const struct column *column, int op,
		   sqlite3_value *value)
{
	const struct shown_table *source = source_of(own->base.pVtab);
	bool is_text = column->kind == CELL_STRING;

	if (!has_type_of(column, value))
		return;
	int64_t cell =
		is_text ? store_find_string(source->store, (const char *)sqlite3_value_text(value))
			: sqlite3_value_int64(value);

	if (is_ts(source->table, column)) {
		narrow_times(scan, op, cell);
	} else if (op != SQLITE_INDEX_CONSTRAINT_EQ) {
		scan->min_dur = MAX(scan->min_dur, cell);
	} else if (names_thread(source->table, column) && !scan->threads) {
		own->threads = column->get != get_thread
				       ? thread_set_with_tid(source->store->catalog, cell)
				       : thread_set_new(source->store->catalog);
		thread_set_add(own->threads, column->get != get_thread ? 0 : cell);
		scan->threads = own->threads;
	} else if (scan->match_count < MAX_MATCHES - 1) {
		scan->matches[scan->match_count++] = (struct match){ column, cell };
	}
}

static bool take_argument(struct vtab_cursor *own, struct scan *scan, int index,
			  sqlite3_value *value, GError **error)
{
	const struct shown_table *source = source_of(own->base.pVtab);

	sqlite3_value_free(own->arguments[index]);
	own->arguments[index] = sqlite3_value_dup(value);
	if (sqlite3_value_type(value) == SQLITE_NULL)
		return true;
	if (g_str_has_suffix(source->table->arguments[index], "host"))
		return resolve_host(source->store, (const char *)sqlite3_value_text(value),
				    &scan->arguments[index], error);
	if (g_str_has_suffix(source->table->arguments[index], "_name"))
		scan->arguments[index] =
			g_quark_from_string((const char *)sqlite3_value_text(value));
	else
		scan->arguments[index] = CLAMP(sqlite3_value_int64(value), -FOREVER, FOREVER);
	return true;
}

static struct scan base_scan(const struct shown_table *source, int argc, sqlite3_value **argv)
{
	for (int i = 0; i < argc; i++) {
		const struct scan *given = sqlite3_value_pointer(argv[i], SCAN_POINTER);

		if (given)
			return *given;
	}
	return *source->scan;
}

static int vtab_filter(sqlite3_vtab_cursor *base, int number G_GNUC_UNUSED, const char *plan,
		       int argc, sqlite3_value **argv)
{
	struct vtab_cursor *own = (struct vtab_cursor *)base;
	const struct vtab *vtab = (const struct vtab *)base->pVtab;
	const struct shown_table *source = &vtab->source;
	GError *error = NULL;

	reset(own);
	plan_read(&own->plan, plan, argc, argv);
	own->index = join_look_up(vtab->lookups, source, &own->plan, &own->range);
	if (own->index)
		return vtab_next(base);

	struct scan scan = base_scan(source, argc, argv);

	scan.slots |= own->plan.slots;
	for (guint i = 0; i < own->plan.constraints->len && !error; i++) {
		const struct constraint *constraint = plan_constraint(&own->plan, i);
		int argument = constraint->column - source->column_count;

		if (argument < 0)
			narrow(own, &scan, &source->table->columns[constraint->column],
			       constraint->op, constraint->value);
		else if (argument < source->argument_count)
			take_argument(own, &scan, argument, constraint->value, &error);
	}
	own->cursor = error ? NULL : cursor_open(source->store, source->table, &scan, &error);
	return own->cursor ? vtab_next(base) : report(own, error);
}

static int vtab_eof(sqlite3_vtab_cursor *base)
{
	return !((struct vtab_cursor *)base)->row;
}

static int vtab_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int index)
{
	struct vtab_cursor *own = (struct vtab_cursor *)base;
	const struct shown_table *source = source_of(base->pVtab);
	int hidden = index - source->column_count;

	if (hidden >= 0) {
		if (hidden < source->argument_count && own->arguments[hidden])
			sqlite3_result_value(result, own->arguments[hidden]);
		else if (hidden - source->argument_count == ROW_COLUMN)
			sqlite3_result_pointer(result, (void *)own->row, ROW_POINTER, NULL);
		return SQLITE_OK;
	}
	const struct column *column = &source->table->columns[index];
	struct value value =
		column_value(source->store, column, own->row, NOTATION_JSON, own->scratch);

	if (value.type == VALUE_INT)
		sqlite3_result_int64(result, value.integer);
	else if (value.type == VALUE_REAL)
		sqlite3_result_double(result, value.real);
	else if (value.type == VALUE_TEXT)
		sqlite3_result_text(result, value.text, -1,
				    column->kind == CELL_TEXT ? SQLITE_TRANSIENT : SQLITE_STATIC);
	return SQLITE_OK;
}

/* SQLite uses the rowid to drop duplicates when it joins the scans for the sides of an OR. */
static int vtab_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
	const int64_t *row = ((struct vtab_cursor *)base)->row;

	*id = (int64_t)(hash_step(hash_step(0, (uint64_t)row[SLOT_TS]), (uint64_t)row[SLOT_ID]) >>
			1);
	return SQLITE_OK;
}

static const sqlite3_module module = {
	.xCreate = vtab_connect,
	.xConnect = vtab_connect,
	.xBestIndex = vtab_best_index,
	.xDisconnect = vtab_disconnect,
	.xDestroy = vtab_disconnect,
	.xOpen = vtab_open,
	.xClose = vtab_close,
	.xFilter = vtab_filter,
	.xNext = vtab_next,
	.xEof = vtab_eof,
	.xColumn = vtab_column,
	.xRowid = vtab_rowid,
};

bool vtab_register(sqlite3 *db, struct store *store, const struct table *table,
		   const struct scan *scan)
{
	struct shown_table *source = g_new0(struct shown_table, 1);
	char *create = sqlite3_mprintf("CREATE VIRTUAL TABLE \"%w\" USING \"%w\"", table->name,
				       table->name);

	*source = (struct shown_table){ store, table, scan, (int)table_column_count(table),
					table->arguments
						? (int)g_strv_length((char **)table->arguments)
						: 0 };
	bool good =
		sqlite3_create_module_v2(db, table->name, &module, source, g_free) == SQLITE_OK &&
		sqlite3_exec(db, create, NULL, NULL, NULL) == SQLITE_OK;

	sqlite3_free(create);
	return good;
}
