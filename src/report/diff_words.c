/* How the command and the view both put a difference. */
#include "analysis/diff/diff.h"

#include <stdio.h>

const char *diff_status(const struct diff_row *row)
{
	if (!row->threads[BEFORE] == !row->threads[AFTER])
		return NULL;
	return row->threads[AFTER] ? "new" : "gone";
}

bool diff_is_demoted(const struct diff_row *row)
{
	return row->unit == UNIT_DURATION && row->weight < ABS(diff_change(row)) / 2;
}

static struct short_text format_amount(int64_t amount, enum unit unit)
{
	if (amount && unit == UNIT_DURATION)
		return format_duration(amount);
	return amount && unit == UNIT_BYTES ? format_bytes(amount) : format_count(amount);
}

static struct short_text format_ratio(const struct diff_row *row)
{
	struct short_text out = { "-" };

	if (diff_status(row)) {
		g_strlcpy(out.text, diff_status(row), sizeof out.text);
	} else if (row->values[BEFORE]) {
		double ratio = (double)row->values[AFTER] / (double)row->values[BEFORE];

		snprintf(out.text, sizeof out.text,
			 ratio < 99.5    ? "%.2fx"
			 : ratio < 99999 ? "%.0fx"
					 : "%.0ex",
			 ratio);
	}
	return out;
}

struct diff_figures diff_figures(const struct diff_row *row)
{
	struct diff_figures figures = { format_amount(row->values[BEFORE], row->unit),
					format_amount(row->values[AFTER], row->unit),
					{ "" },
					format_ratio(row) };

	g_snprintf(figures.change.text, sizeof figures.change.text, "%s%s",
		   diff_change(row) > 0 ? "+" : "",
		   format_amount(diff_change(row), row->unit).text);
	return figures;
}

char *diff_subject(const struct diff_row *row)
{
	int64_t before = row->threads[BEFORE], after = row->threads[AFTER];

	if (before <= 1 && after <= 1)
		return g_strdup(row->subject);
	if (before == after || diff_status(row))
		return g_strdup_printf("%s (%" PRId64 ")", row->subject, MAX(before, after));
	return g_strdup_printf("%s (%" PRId64 " to %" PRId64 ")", row->subject, before, after);
}

const char *diff_none_text(const struct diff *diff)
{
	return diff->has_compared ? "Nothing changed."
				  : "These traces record nothing in common that can be compared.";
}
