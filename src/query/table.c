#include "query/table.h"

#include "base/error.h"
#include "base/spelling.h"

struct scan scan_all(void)
{
	return (struct scan){
		.from = -FOREVER,
		.to = FOREVER,
		.ts_from = -FOREVER,
		.ts_to = FOREVER,
		.min_dur = NONE,
		.host = ANY_HOST,
		.slots = ALL_SLOTS,
		.arguments = { NONE, NONE, NONE, NONE, NONE },
	};
}

struct scan scan_within(const struct scan *scan)
{
	struct scan within = scan_all();

	within.from = scan->from;
	within.to = scan->to;
	within.progress = scan->progress;
	return within;
}

bool scan_wants(const struct scan *scan, const struct chunk *chunk)
{
	if (scan->summarised && chunk->stretch < scan->summarised->len &&
	    scan->summarised->data[chunk->stretch])
		return false;
	return chunk->end >= scan->from && chunk->last_ts >= scan->ts_from &&
	       chunk->first_ts < scan_ts_to(scan) &&
	       (chunk->series == SERIES_EVENTS ? 0 : chunk->longest) >=
		       MAX(scan->min_dur, scan->cutoff ? scan->cutoff->min_dur : NONE) &&
	       (!scan->threads || (chunk->threads & scan->threads->bits));
}

const struct table *table_named(const char *name)
{
	for (const struct table *const *table = unlisted_tables; *table; table++)
		if (g_str_equal((*table)->name, name))
			return *table;

	const struct table *table = table_find(name, NULL);

	g_assert(table);
	return table;
}

const struct table *table_find(const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (const struct table *const *table = tables; *table; table++) {
		if (g_str_equal((*table)->name, name))
			return *table;
		g_string_append_printf(names, " %s", (*table)->name);
	}
	g_autofree char *hint = spelling_hint(name, names->str + 1);

	fail(error, ERROR_USAGE, "no table is called '%s'%s; there are:%s", name, hint, names->str);
	return NULL;
}

const struct column *table_column(const struct table *table, const char *name, GError **error)
{
	for (const struct column *column = table->columns; column->name; column++)
		if (g_ascii_strcasecmp(column->name, name) == 0)
			return column;
	g_autoptr(GString) names = g_string_new(NULL);

	for (const struct column *column = table->columns; error && column->name; column++)
		g_string_append_printf(names, " %s", column->name);
	g_autofree char *hint = spelling_hint(name, names->str + (names->len > 0));

	fail(error, ERROR_USAGE, "%s has no column '%s'%s; it has:%s", table->name, name, hint,
	     names->str);
	return NULL;
}

size_t table_column_count(const struct table *table)
{
	size_t count = 0;

	while (table->columns[count].name)
		count++;
	return count;
}

/* Drops what does not apply to the table, and turns the host into a match. */
static struct scan fit_scan(const struct store *store, const struct table *table, struct scan scan)
{
	const struct host_row *host = catalog_row(store->catalog, ROWS_HOSTS, scan.host);
	const struct column *column = host ? table_column(table, "host", NULL) : NULL;

	if (table->flags & TABLE_THREADLESS)
		scan.threads = NULL;
	if (column && column->kind == CELL_STRING && scan.match_count < MAX_MATCHES &&
	    (!table->arguments || table->series))
		scan.matches[scan.match_count++] = (struct match){ column, host->name };
	for (size_t i = 0; i < scan.match_count; i++)
		scan.slots |= column_slots(scan.matches[i].column);
	scan.slots |= table->keeps_by;
	if (scan.threads)
		scan.slots |= slot_bit(SLOT_THREAD);
	return scan;
}

struct cursor *cursor_open(struct store *store, const struct table *table, const struct scan *scan,
			   GError **error)
{
	struct scan own = fit_scan(store, table, *scan);
	struct cursor *cursor = table->open(store, table, &own, error);

	if (cursor) {
		cursor->store = store;
		cursor->table = table;
		cursor->scan = own;
	}
	/* cppcheck-suppress returnDanglingLifetime ; `open` only reads the scan */
	return cursor;
}

static inline bool is_in_range(const struct scan *scan, const int64_t *row)
{
	int64_t ts = row[SLOT_TS];

	return ts < scan->to && ts < scan->ts_to && ts >= scan->ts_from &&
	       row[SLOT_DUR] >= scan->min_dur &&
	       (ts >= scan->from || ts + dur_extent(row[SLOT_DUR]) > scan->from);
}

static inline bool is_wanted(const struct cursor *cursor, const int64_t *row)
{
	const struct scan *scan = &cursor->scan;

	if (!(cursor->table->flags & TABLE_TIMELESS) && !is_in_range(scan, row))
		return false;
	if ((scan->threads && !thread_set_has(scan->threads, row[SLOT_THREAD])) ||
	    (cursor->table->keeps && !cursor->table->keeps(row)))
		return false;
	for (size_t i = 0; i < scan->match_count; i++)
		if (column_cell(cursor->store, scan->matches[i].column, row) !=
		    scan->matches[i].cell)
			return false;
	return true;
}

const int64_t *cursor_next(struct cursor *cursor)
{
	for (;;) {
		const int64_t *row =
			progress_cancelled(cursor->scan.progress) ? NULL : cursor->next(cursor);

		if (!row || cursor->is_filtered || is_wanted(cursor, row))
			return row;
	}
}

bool cursor_close(struct cursor *cursor, GError **error)
{
	g_autoptr(GError) cause = cursor->error;
	const struct store *store = cursor->store;
	bool cancelled = progress_cancelled(cursor->scan.progress);

	cursor->free(cursor);
	if (!store_check(store, error))
		return false;
	if (cancelled)
		return fail(error, ERROR_CANCELLED, "cancelled");
	if (!cause)
		return true;
	if (error && !*error)
		*error = g_steal_pointer(&cause);
	return false;
}

struct array_cursor {
	struct cursor cursor;
	GArray *rows;
	size_t at;
};

static const int64_t *array_next(struct cursor *cursor)
{
	struct array_cursor *own = (struct array_cursor *)cursor;

	if (own->at == own->rows->len)
		return NULL;
	return &g_array_index(own->rows, int64_t, own->at++ * cursor->table->width);
}

static void array_free(struct cursor *cursor)
{
	g_array_unref(((struct array_cursor *)cursor)->rows);
	g_free(cursor);
}

struct cursor *array_cursor(GArray *rows)
{
	struct array_cursor *own = g_new0(struct array_cursor, 1);

	*own = (struct array_cursor){ { array_next, array_free }, g_array_ref(rows), 0 };
	return &own->cursor;
}

int compare_heads(const void *a, const void *b)
{
	return compare_ints(((const struct head *)a)->ts, ((const struct head *)b)->ts);
}

/* The key under which the store caches a table's rows, or 0 if they are not to be cached. */
static uint64_t memo_key(const struct store *store, const struct table *table,
			 const struct scan *scan)
{
	const uint64_t traits[] = { (uintptr_t)table,     store->catalog->digest,
				    (uint64_t)scan->from, (uint64_t)scan->to,
				    scan->slots,          scan->ordered };

	if (!(table->flags & TABLE_COSTLY))
		return 0;
	return hash_bytes(scan->threads ? hash_bytes(1, scan->threads->has, scan->threads->size)
					: 0,
			  traits, sizeof traits) |
	       1;
}

struct cursor *open_built(struct store *store, const struct table *table, const struct scan *scan,
			  GError **error G_GNUC_UNUSED)
{
	uint64_t key = memo_key(store, table, scan);

	if (key && key == store->memo.key)
		return array_cursor(store->memo.rows);

	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, (guint)(table->width * sizeof(int64_t)));

	table->build(store, scan, rows);
	if (scan->ordered)
		g_array_sort(rows, compare_heads);
	if (key && !progress_cancelled(scan->progress)) {
		g_clear_pointer(&store->memo.rows, g_array_unref);
		store->memo.key = key;
		store->memo.rows = g_array_ref(rows);
	}
	return array_cursor(rows);
}
