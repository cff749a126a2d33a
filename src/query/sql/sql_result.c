/* Holds an SQL result as a table, so that the browser can treat it like any other. */
#include "base/intmap.h"
#include "query/sql/sql.h"

struct collector {
	struct store *store;
	struct statement *statement;
	struct rowset *result;
	struct intmap numbers; /* so that equal numbers get equal cells, as grouping needs */
};

static bool has_column(const struct rowset *result, const char *name)
{
	return table_column(&result->table, name, NULL) != NULL;
}

static void add_columns(const struct collector *collector)
{
	for (size_t i = 0; i < sql_column_count(collector->statement); i++) {
		const char *title = sql_column_name(collector->statement, i);
		g_autofree char *name = has_column(collector->result, title)
						? g_strdup_printf("%s_%zu", title, i + 1)
						: g_strdup(title);

		rowset_add_column(collector->result,
				  (struct column){ name, CELL_POOLED,
						   sql_column_unit(collector->statement, i),
						   HEAD_WIDTH + i, RANK_ESSENTIAL, "" });
	}
}

static int64_t pool(struct collector *collector, struct value value)
{
	if (value.type != VALUE_INT)
		return rowset_pool(collector->result, value);
	int64_t cell = (int64_t)intmap_get(&collector->numbers, (uint64_t)value.integer) - 1;

	if (cell < 0) {
		cell = rowset_pool(collector->result, value);
		intmap_set(&collector->numbers, (uint64_t)value.integer, (uint64_t)cell + 1);
	}
	return cell;
}

static int64_t number_in(const struct collector *collector, const int64_t *row, const char *name,
			 int64_t absent)
{
	const struct column *column = table_column(&collector->result->table, name, NULL);
	struct value value =
		column ? column_value(collector->store, column, row, NOTATION_JSON, NULL)
		       : (struct value){ 0 };

	return value.type == VALUE_INT && value.integer >= 0 ? MIN(value.integer, FOREVER) : absent;
}

static void add_row(struct collector *collector)
{
	int64_t *row = rowset_add_row(collector->result);

	for (size_t i = 0; i < sql_column_count(collector->statement); i++)
		row[HEAD_WIDTH + i] = pool(collector, sql_value(collector->statement, i));
	row[SLOT_TS] = number_in(collector, row, "ts", 0);
	row[SLOT_DUR] = number_in(collector, row, "dur", INSTANT);
	const struct thread_entry *thread =
		find_thread(collector->store->catalog, ANY_HOST,
			    number_in(collector, row, "tid", NONE), row[SLOT_TS]);

	row[SLOT_THREAD] = number_in(collector, row, "thread", thread ? thread->id : 0);
}

/* A column that holds only integers becomes a plain one, which can be measured. */
static void unpool_integers(struct rowset *result, struct column *column)
{
	const struct value *values = (const void *)result->pool->data;

	for (guint i = 0; i < result->rows->len; i++) {
		int64_t cell = rowset_row(result, i)[column->slot];

		if (cell != NONE &&
		    (values[cell].type != VALUE_INT || values[cell].integer == NONE)) {
			column->unit = values[cell].type == VALUE_TEXT ? UNIT_TEXT : column->unit;
			return;
		}
	}
	for (guint i = 0; i < result->rows->len; i++) {
		int64_t *cell = &rowset_row(result, i)[column->slot];

		*cell = *cell == NONE ? NONE : values[*cell].integer;
	}
	column->kind = CELL_INT;
	column->measure = column->unit == UNIT_DURATION || column->unit == UNIT_BYTES
				  ? MEASURE_SUM
				  : MEASURE_NONE;
}

struct rowset *sql_collect(struct store *store, const struct scan *scan, const char *text,
			   size_t limit, GError **error)
{
	struct collector collector = { store, sql_prepare(store, scan, text, error) };

	if (!collector.statement)
		return NULL;
	size_t count = sql_column_count(collector.statement);
	struct rowset *result = collector.result = rowset_new("result", HEAD_WIDTH + count, 0);

	add_columns(&collector);
	while (result->rows->len < limit && sql_step(collector.statement))
		add_row(&collector);
	intmap_clear(&collector.numbers);
	for (size_t i = 0; i < count; i++)
		unpool_integers(result, &g_array_index(result->columns, struct column, i));
	result->table.flags |=
		(has_column(result, "ts") ? 0 : TABLE_TIMELESS) |
		(has_column(result, "tid") || has_column(result, "thread") ? 0 : TABLE_THREADLESS);
	/* A hidden column keeps the order that the query gave. */
	rowset_add_column(result,
			  (struct column){ "#", CELL_INT, UNIT_NUMBER, SLOT_ID, RANK_HIDDEN, "" });
	if (!sql_finish(collector.statement, error))
		g_clear_pointer(&result, rowset_unref);
	return result;
}
