/* The constraints of a query that a table's scan takes. SQLite keeps each plan as text. */
#pragma once

#include "query/table.h"

struct shown_table {
	struct store *store;
	const struct table *table;
	const struct scan *scan;
	int column_count, argument_count;
};

struct constraint {
	int column, op;
	sqlite3_value *value; /* SQLite's, until the filter call returns */
};

struct plan {
	const char *text;
	uint64_t slots;      /* those that the query reads */
	GArray *constraints; /* the caller's */
};

/* SQLite's xBestIndex. */
int plan_choose(const struct shown_table *source, sqlite3_index_info *info);

/* Fills `plan` from the text that plan_choose() wrote, and from its constraints' values. */
void plan_read(struct plan *plan, const char *text, int argc, sqlite3_value **argv);

static inline const struct constraint *plan_constraint(const struct plan *plan, guint index)
{
	return &g_array_index(plan->constraints, struct constraint, index);
}

/* Whether the value has the column's own type, so that SQLite compares it without converting. */
bool has_type_of(const struct column *column, sqlite3_value *value);

bool is_ts(const struct table *table, const struct column *column);
bool names_thread(const struct table *table, const struct column *column);

/* Narrows the scan by a comparison of ts with `value`. */
void narrow_times(struct scan *scan, int op, int64_t value);
