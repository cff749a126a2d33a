#include "query/column.h"

#include "base/text.h"
#include "base/units.h"

union real_bits {
	double real;
	int64_t cell;
};

int64_t real_cell(double real)
{
	return (union real_bits){ .real = real == 0 ? 0 : real }.cell;
}

static struct value text_value(const char *text)
{
	return (struct value){ text ? VALUE_TEXT : VALUE_NULL, .text = text };
}

static const char *label_at(const char *const *labels, int64_t index)
{
	for (; *labels && index > 0; index--)
		labels++;
	return index ? NULL : *labels;
}

struct value column_value(struct store *store, const struct column *column, const int64_t *row,
			  enum notation notation, GString *scratch)
{
	if (column->kind == CELL_TEXT) {
		g_string_truncate(scratch, 0);
		return text_value(column->render(store, row, notation, scratch) ? scratch->str
										: NULL);
	}
	int64_t cell = column_cell(store, column, row);

	if (cell == NONE)
		return text_value(NULL);
	switch (column->kind) {
	case CELL_REAL:
		return (struct value){ VALUE_REAL, .real = (union real_bits){ .cell = cell }.real };
	case CELL_STRING:
		return text_value(store_string(store, cell));
	case CELL_LABEL:
		return text_value(label_at(column->labels, cell));
	case CELL_POOLED:
		return g_array_index(column->pool, struct value, cell);
	default:
		return (struct value){ VALUE_INT, .integer = cell };
	}
}

static double as_real(struct value value)
{
	return value.type == VALUE_REAL ? value.real : (double)value.integer;
}

static int compare_values(struct value a, struct value b)
{
	if (a.type == VALUE_TEXT || b.type == VALUE_TEXT)
		return a.type == b.type ? strcmp(a.text, b.text) : compare_ints(a.type, b.type);
	if (a.type == VALUE_INT && b.type == VALUE_INT)
		return compare_ints(a.integer, b.integer);
	return (as_real(a) > as_real(b)) - (as_real(a) < as_real(b));
}

static int compare_by_value(struct store *store, const struct column *column, int direction,
			    const int64_t *a, const int64_t *b)
{
	g_autoptr(GString) left_text = column->kind == CELL_TEXT ? g_string_new(NULL) : NULL;
	g_autoptr(GString) right_text = column->kind == CELL_TEXT ? g_string_new(NULL) : NULL;
	struct value left = column_value(store, column, a, NOTATION_PLAIN, left_text);
	struct value right = column_value(store, column, b, NOTATION_PLAIN, right_text);

	if (!left.type || !right.type)
		return !left.type - !right.type;
	int order = compare_values(left, right);

	return direction * compare_ints(order, 0);
}

int column_compare(struct store *store, const struct column *column, bool descending,
		   const int64_t *a, const int64_t *b)
{
	int direction = descending ? -1 : 1;

	if (column->kind != CELL_TEXT) {
		int64_t left = column_cell(store, column, a), right = column_cell(store, column, b);

		if (left == right)
			return 0;
		if (column->kind == CELL_INT)
			return left == NONE || right == NONE
				       ? (left == NONE) - (right == NONE)
				       : direction * compare_ints(left, right);
		if (column->kind == CELL_REAL && left >= 0 && right >= 0)
			return direction * compare_ints(left, right); /* their bits order alike */
	}
	return compare_by_value(store, column, direction, a, b);
}

static void format_integer(GString *out, int64_t value, enum unit unit)
{
	switch (unit) {
	case UNIT_COUNT:
		g_string_append(out, format_count(value).text);
		break;
	case UNIT_TIME:
		g_string_append(out, format_time(value, 9, false).text);
		break;
	case UNIT_EPOCH:
		g_string_append_printf(out, "%s %s", format_date(value).text,
				       format_clock(value, 9).text);
		break;
	case UNIT_DURATION:
		g_string_append(out, format_duration(value).text);
		break;
	case UNIT_BYTES:
		g_string_append(out, format_bytes(value).text);
		break;
	default:
		if (unit == UNIT_RESULT && value > INT64_C(1) << 40)
			g_string_append_printf(out, "0x%" PRIx64, (uint64_t)value);
		else
			text_append_int(out, value);
	}
}

void value_format(GString *out, struct value value, enum unit unit)
{
	bool has_scale = unit == UNIT_DURATION || unit == UNIT_BYTES || unit == UNIT_TIME;

	if (value.type == VALUE_TEXT)
		text_append_safe(out, value.text, strlen(value.text));
	else if (value.type == VALUE_INT)
		format_integer(out, value.integer, unit);
	else if (value.type == VALUE_REAL && has_scale && ABS(value.real) < (double)FOREVER)
		format_integer(out, (int64_t)value.real, unit);
	else if (value.type == VALUE_REAL && unit == UNIT_PERCENT)
		g_string_append_printf(out, "%.1f%%", value.real);
	else if (value.type == VALUE_REAL)
		g_string_append_printf(out, ABS(value.real) >= 1e6 ? "%.0f" : "%.6g", value.real);
}

int64_t get_known_dur(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] < 0 ? NONE : row[slot];
}

int64_t get_thread(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] > 0 ? row[slot] : NONE;
}

int64_t get_tid(struct store *store, const int64_t *row, size_t slot)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[slot]);

	return thread ? thread_tid_at(store->catalog, thread, row[SLOT_TS]) : NONE;
}

int64_t get_pid(struct store *store, const int64_t *row, size_t slot)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[slot]);

	return thread && thread->pid != NO_PID ? thread->pid : NONE;
}

int64_t get_comm(struct store *store, const int64_t *row, size_t slot)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[slot]);

	return thread ? thread->name : 0;
}

static int64_t host_name(const struct store *store, int64_t id)
{
	const struct host_row *host = catalog_row(store->catalog, ROWS_HOSTS, id);

	return host ? host->name : 0;
}

int64_t get_cgroup(struct store *store, const int64_t *row, size_t slot)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[slot]);

	return thread ? thread_details(store->catalog, thread).cgroup : 0;
}

int64_t get_container(struct store *store, const int64_t *row, size_t slot)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[slot]);

	return thread ? thread_details(store->catalog, thread).container : 0;
}

int64_t get_thread_host(struct store *store, const int64_t *row, size_t slot)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[slot]);

	if (thread)
		return host_name(store, thread->host);
	return catalog_count(store->catalog, ROWS_HOSTS) == 1 ? host_name(store, 0) : 0;
}

int64_t get_cpu(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] < 0 ? NONE : cpu_number(row[slot]);
}

int64_t get_cpu_host(struct store *store, const int64_t *row, size_t slot)
{
	return row[slot] < 0 ? get_thread_host(store, row, SLOT_THREAD)
			     : host_name(store, cpu_host(row[slot]));
}

int64_t get_host(struct store *store, const int64_t *row, size_t slot)
{
	return host_name(store, row[slot]);
}

int64_t get_path(struct store *store, const int64_t *row, size_t slot)
{
	return catalog_name(store->catalog, row[slot]);
}
