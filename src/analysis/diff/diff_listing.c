#include "analysis/diff/diff_listing.h"

#include "base/text.h"

const char *const diff_order_names[DIFF_ORDERS] = { "change", "aspect", "subject", "item",
						    "ratio" };

static bool mentions(const struct diff_row *row, const char *text)
{
	g_autofree char *words = diff_keywords(row);

	return text_contains(words, text);
}

/* What has none ranks below zero. */
static double ratio_of(const struct diff_row *row)
{
	return row->values[BEFORE] ? (double)row->values[AFTER] / (double)row->values[BEFORE] : -1;
}

static int compare_by(enum diff_order order, const struct diff_row *one,
		      const struct diff_row *other)
{
	switch (order) {
	case DIFF_BY_ASPECT:
		return strcmp(one->aspect, other->aspect);
	case DIFF_BY_SUBJECT:
		return strcmp(one->subject, other->subject);
	case DIFF_BY_ITEM:
		return strcmp(one->item, other->item);
	case DIFF_BY_RATIO:
		return (ratio_of(other) > ratio_of(one)) - (ratio_of(other) < ratio_of(one));
	default:
		return compare_ints(other->weight, one->weight);
	}
}

static int compare_rows(const void *a, const void *b, void *data)
{
	const struct diff_choice *choice = data;
	int order = compare_by(choice->order, *(void *const *)a, *(void *const *)b);

	return choice->is_reversed ? -order : order;
}

GPtrArray *diff_choose(const struct diff *diff, struct diff_choice choice)
{
	GPtrArray *rows = g_ptr_array_new();

	for (guint i = 0; i < diff->rows->len; i++) {
		struct diff_row *row = &g_array_index(diff->rows, struct diff_row, i);

		if (!choice.filter || mentions(row, choice.filter))
			g_ptr_array_add(rows, row);
	}
	g_ptr_array_sort_with_data(rows, compare_rows, &choice);
	return rows;
}

char *diff_keywords(const struct diff_row *row)
{
	return g_strjoin(" ", row->aspect, row->subject, row->item, diff_status(row), NULL);
}

static struct value text(const char *string)
{
	return (struct value){ string ? VALUE_TEXT : VALUE_NULL, .text = string };
}

static struct value number(int64_t integer)
{
	return (struct value){ integer == NONE ? VALUE_NULL : VALUE_INT, .integer = integer };
}

static void put_record(struct exporter *exporter, const struct diff_row *row)
{
	int64_t before = row->values[BEFORE], after = row->values[AFTER];
	const struct value values[] = {
		text(row->aspect),
		text(row->subject),
		text(row->item),
		text(row->unit == UNIT_DURATION ? "ns"
		     : row->unit == UNIT_BYTES  ? "bytes"
						: "count"),
		number(before),
		number(after),
		number(diff_change(row)),
		before ? (struct value){ VALUE_REAL, .real = (double)after / (double)before }
		       : number(NONE),
		text(diff_status(row)),
		number(row->weight),
		text(row->ancestry),
		number(row->threads[BEFORE]),
		number(row->threads[AFTER]),
		number(row->tids[BEFORE]),
		number(row->tids[AFTER]),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		exporter_value(exporter, values[i]);
}

void diff_export(const GPtrArray *rows, FILE *file, enum format format)
{
	static const char *const names[] = { "aspect",        "subject",    "item",
					     "unit",          "before",     "after",
					     "change",        "ratio",      "status",
					     "weight",        "ancestry",   "threads_before",
					     "threads_after", "tid_before", "tid_after" };
	struct exporter *exporter = exporter_new(file, format);

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		exporter_column(exporter, names[i], UNIT_TEXT);
	for (guint i = 0; i < rows->len && !exporter_failed(exporter); i++)
		put_record(exporter, rows->pdata[i]);
	exporter_finish(exporter, true);
}
