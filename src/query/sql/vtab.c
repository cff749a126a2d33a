#include "query/sql/vtab.h"

#include "query/sql/join_index.h"

/* A plan that is used this often is taken for the inner side of a join. */
#define LOOKUPS_BEFORE_INDEX 16

struct shown_table {
	struct store *store;
	const struct table *table;
	const struct scan *scan;
	int column_count, argument_count;
};

struct vtab {
	sqlite3_vtab base;
	struct shown_table source;
	GHashTable *lookups; /* a struct lookups for each plan */
};

struct lookups {
	int64_t count;
	struct join_index *index; /* or NULL */
};

struct vtab_cursor {
	sqlite3_vtab_cursor base;
	struct cursor *cursor;
	const int64_t *row;
	const struct join_index *index; /* if the rows come from `range`, and not from `cursor` */
	struct join_range range;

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

static void lookups_free(void *lookups)
{
	join_index_free(((struct lookups *)lookups)->index);
	g_free(lookups);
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
	vtab->lookups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, lookups_free);
	*out = &vtab->base;
	return sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
}

static int vtab_disconnect(sqlite3_vtab *vtab)
{
	g_hash_table_unref(((struct vtab *)vtab)->lookups);
	g_free(vtab);
	return SQLITE_OK;
}

static bool is_ts(const struct table *table, const struct column *column)
{
	return column->slot == SLOT_TS && column->kind == CELL_INT && !column->get &&
	       !(table->flags & TABLE_TIMELESS);
}

static bool names_thread(const struct table *table, const struct column *column)
{
	return column->slot == SLOT_THREAD &&
	       (g_str_equal(column->name, "tid") || column->get == get_thread) &&
	       !(table->flags & TABLE_THREADLESS);
}

/* Estimates the share of a scan's work that remains under a constraint: 1 if it does not help. */
static double share_left(const struct table *table, const struct column *column, int op)
{
	bool is_equal = op == SQLITE_INDEX_CONSTRAINT_EQ;
	bool is_floor = op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
	bool is_ceiling = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
	bool is_built = table->flags & TABLE_SMALL;

	if (is_ts(table, column) && (is_equal || is_floor || is_ceiling))
		return is_built ? 0.9 : is_equal ? 0.001 : 0.1;
	if (column->slot == SLOT_DUR && column->get == get_known_dur && is_floor)
		return 0.5;
	if (is_equal && names_thread(table, column))
		return is_built ? 0.01 : 0.3;
	return is_equal && (column->kind == CELL_STRING || column->kind == CELL_INT) ? 0.9 : 1;
}

static uint64_t slots_used(const struct shown_table *source, uint64_t columns)
{
	uint64_t slots = 0;

	for (int i = 0; i < source->column_count; i++)
		if (columns >> MIN(i, 63) & 1)
			slots |= column_slots(&source->table->columns[i]);
	return slots;
}

static bool takes_order(const struct shown_table *source, const sqlite3_index_info *info)
{
	int first = info->nOrderBy == 1 && !info->aOrderBy[0].desc ? info->aOrderBy[0].iColumn : -1;

	return !(source->table->flags & TABLE_RANKED) && first >= 0 &&
	       first < source->column_count && is_ts(source->table, &source->table->columns[first]);
}

#if SQLITE_VERSION_NUMBER >= 3038000
#define is_paging(op)                                                                              \
	((op) == SQLITE_INDEX_CONSTRAINT_LIMIT || (op) == SQLITE_INDEX_CONSTRAINT_OFFSET)
#define is_in_list(info, i) sqlite3_vtab_in(info, i, -1)
#else
/* These headers lack the numbers, but the library may be newer than they are. */
#define is_paging(op) ((op) == 73 || (op) == 74)
#define is_in_list(info, i) false
#endif

/* The plan is text: the slots that are used, then a column and an operator for each argument. */
static int vtab_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
	const struct shown_table *source = source_of(vtab);
	sqlite3_str *plan = sqlite3_str_new(NULL);
	double cost = source->table->flags & TABLE_SMALL ? 1e4 : 1e7;
	int used = 0;

	sqlite3_str_appendf(plan, "%llu", (unsigned long long)slots_used(source, info->colUsed));
	for (int i = 0; i < info->nConstraint; i++) {
		int column = info->aConstraint[i].iColumn, op = info->aConstraint[i].op;
		bool is_hidden = column >= source->column_count && op == SQLITE_INDEX_CONSTRAINT_EQ;
		bool is_plain = column >= 0 && column < source->column_count && !is_paging(op) &&
				g_ascii_strcasecmp(sqlite3_vtab_collation(info, i), "BINARY") == 0;
		double share =
			is_plain ? share_left(source->table, &source->table->columns[column], op)
				 : 1;

		if (is_hidden && !info->aConstraint[i].usable) {
			sqlite3_free(sqlite3_str_finish(plan));
			return SQLITE_CONSTRAINT;
		}
		/* An IN list would cost one scan for each of its values. */
		if (!is_hidden &&
		    (share == 1 || !info->aConstraint[i].usable || is_in_list(info, i)))
			continue;
		sqlite3_str_appendf(plan, " %d %d", column, op);
		info->aConstraintUsage[i] =
			(struct sqlite3_index_constraint_usage){ ++used, is_hidden };
		cost *= share;
	}
	info->orderByConsumed = takes_order(source, info);
	info->estimatedCost = cost;
	info->estimatedRows = (int64_t)cost + 1;
	info->idxStr = sqlite3_str_finish(plan);
	info->needToFreeIdxStr = true;
	return SQLITE_OK;
}

static int vtab_open(sqlite3_vtab *vtab G_GNUC_UNUSED, sqlite3_vtab_cursor **out)
{
	struct vtab_cursor *own = g_new0(struct vtab_cursor, 1);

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

static void narrow_times(struct scan *scan, int op, int64_t value)
{
	value = CLAMP(value, -FOREVER, FOREVER);
	if (op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE)
		scan->ts_from = MAX(scan->ts_from, value);
	if (op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE)
		scan->ts_to = MIN(scan->ts_to, value + 1);
}

/* SQLite checks each constraint again, so a scan may be wider than it, but never narrower. */
static void narrow(struct vtab_cursor *own, struct scan *scan, const struct column *column, int op,
		   sqlite3_value *value)
{
	const struct shown_table *source = source_of(own->base.pVtab);
	bool is_text = column->kind == CELL_STRING;

	if (sqlite3_value_type(value) != (is_text ? SQLITE_TEXT : SQLITE_INTEGER))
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

/* What a plan asks for, as an index can answer it. */
struct lookup {
	struct join_keys keys;
	uint64_t key;
	struct scan times;
};

/* False if the plan has an argument, or a value that SQLite would convert before comparing. */
static bool read_lookup(const struct shown_table *source, char *plan, int argc,
			sqlite3_value **argv, struct lookup *lookup)
{
	for (int i = 0; i < argc; i++) {
		int number = (int)strtol(plan, &plan, 10), op = (int)strtol(plan, &plan, 10);
		const struct column *column =
			number < source->column_count ? &source->table->columns[number] : NULL;
		bool is_text = column && column->kind == CELL_STRING;

		if (!column ||
		    sqlite3_value_type(argv[i]) != (is_text ? SQLITE_TEXT : SQLITE_INTEGER))
			return false;
		if (op != SQLITE_INDEX_CONSTRAINT_EQ) {
			if (is_ts(source->table, column))
				narrow_times(&lookup->times, op, sqlite3_value_int64(argv[i]));
		} else if (lookup->keys.count < MAX_JOIN_KEYS) {
			lookup->keys.columns[lookup->keys.count++] = column;
			lookup->key = join_key_step(
				lookup->key,
				is_text ? (struct value){ VALUE_TEXT,
							  .text = (const char *)sqlite3_value_text(
								  argv[i]) }
					: (struct value){ VALUE_INT, .integer = sqlite3_value_int64(
									     argv[i]) });
		}
	}
	return true;
}

static bool has_null(int argc, sqlite3_value **argv)
{
	for (int i = 0; i < argc; i++)
		if (sqlite3_value_type(argv[i]) == SQLITE_NULL)
			return true;
	return false;
}

/* Answers from an index, which it builds once the plan has been used often. False if it cannot. */
static bool look_up(struct vtab_cursor *own, const char *plan, int argc, sqlite3_value **argv)
{
	struct vtab *vtab = (struct vtab *)own->base.pVtab;
	const struct shown_table *source = &vtab->source;
	struct lookups *lookups = g_hash_table_lookup(vtab->lookups, plan);
	struct lookup lookup = { .times = { .ts_from = INT64_MIN, .ts_to = INT64_MAX } };
	struct scan scan = *source->scan;
	char *rest;

	if (!argc || source->table->flags & TABLE_RANKED)
		return false;
	if (!lookups)
		g_hash_table_insert(vtab->lookups, g_strdup(plan),
				    lookups = g_new0(struct lookups, 1));
	if (lookups->index && has_null(argc, argv)) {
		own->index = lookups->index;
		own->range = (struct join_range){ 0 };
		return true;
	}
	scan.slots |= g_ascii_strtoull(plan, &rest, 10) | slot_bit(SLOT_TS);
	if (!read_lookup(source, rest, argc, argv, &lookup))
		return false;
	if (++lookups->count == LOOKUPS_BEFORE_INDEX)
		lookups->index = join_index_new(source->store, source->table, &scan, &lookup.keys);
	own->index = lookups->index;
	if (own->index)
		own->range = join_index_find(own->index, lookup.key, lookup.times.ts_from,
					     lookup.times.ts_to);
	return own->index != NULL;
}

static int vtab_filter(sqlite3_vtab_cursor *base, int number G_GNUC_UNUSED, const char *plan,
		       int argc, sqlite3_value **argv)
{
	struct vtab_cursor *own = (struct vtab_cursor *)base;
	const struct shown_table *source = source_of(base->pVtab);
	struct scan scan = base_scan(source, argc, argv);
	GError *error = NULL;
	char *rest;

	reset(own);
	if (look_up(own, plan, argc, argv))
		return vtab_next(base);
	scan.slots |= g_ascii_strtoull(plan, &rest, 10);
	for (int i = 0; i < argc && !error; i++) {
		int column = (int)strtol(rest, &rest, 10), op = (int)strtol(rest, &rest, 10);

		if (column < source->column_count)
			narrow(own, &scan, &source->table->columns[column], op, argv[i]);
		else if (column < source->column_count + source->argument_count)
			take_argument(own, &scan, column - source->column_count, argv[i], &error);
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
