#include "query/sql/plan.h"

bool is_ts(const struct table *table, const struct column *column)
{
	return column->slot == SLOT_TS && column->kind == CELL_INT && !column->get &&
	       !(table->flags & TABLE_TIMELESS);
}

bool names_thread(const struct table *table, const struct column *column)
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
int plan_choose(const struct shown_table *source, sqlite3_index_info *info)
{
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

void plan_read(struct plan *plan, const char *text, int argc, sqlite3_value **argv)
{
	char *rest;

	plan->text = text;
	plan->slots = g_ascii_strtoull(text, &rest, 10);
	g_array_set_size(plan->constraints, (guint)argc);
	for (int i = 0; i < argc; i++) {
		int column = (int)strtol(rest, &rest, 10);
		int op = (int)strtol(rest, &rest, 10);

		g_array_index(plan->constraints, struct constraint, i) =
			(struct constraint){ column, op, argv[i] };
	}
}

bool has_type_of(const struct column *column, sqlite3_value *value)
{
	return sqlite3_value_type(value) ==
	       (column->kind == CELL_STRING ? SQLITE_TEXT : SQLITE_INTEGER);
}

void narrow_times(struct scan *scan, int op, int64_t value)
{
	value = CLAMP(value, -FOREVER, FOREVER);
	if (op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE)
		scan->ts_from = MAX(scan->ts_from, value);
	if (op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE)
		scan->ts_to = MIN(scan->ts_to, value + 1);
}
