#include "report/diff_words.h"

#include "analysis/cause.h"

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

char *diff_keywords(const struct diff_row *row)
{
	return g_strjoin(" ", row->aspect, row->subject, row->item, diff_status(row), NULL);
}

char *diff_summary(const struct diff *diff)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s before, %s after", format_duration(diff->lengths[BEFORE]).text,
			format_duration(diff->lengths[AFTER]).text);
	if (diff->path_threads[AFTER])
		g_string_append_printf(text, "; path of %s, then %s", diff->path_threads[BEFORE],
				       diff->path_threads[AFTER]);
	return g_string_free(text, FALSE);
}

static char *not_recorded_text(const char *side, unsigned aspects)
{
	static const char *const names[ASPECTS] = {
		[ASPECT_CPU] = "CPU and ready time", [ASPECT_SYSCALLS] = "syscalls",
		[ASPECT_CALLS] = "function calls",   [ASPECT_FILES] = "file I/O",
		[ASPECT_DISK] = "disk requests",     [ASPECT_WAKEUPS] = "wake-ups",
	};
	g_autoptr(GString) list = g_string_new(NULL);

	for (unsigned aspect = 0; aspect < ASPECTS; aspect++)
		if (aspects & 1U << aspect)
			g_string_append_printf(list, "%s%s", list->len ? ", " : "", names[aspect]);
	return g_strdup_printf("Not compared, since %s has no events for them: %s.", side,
			       list->str);
}

char *diff_note_text(const struct diff *diff, guint index)
{
	const struct diff_note *note = &g_array_index(diff->notes, struct diff_note, index);
	const char *side = note->side == BEFORE ? "BEFORE" : "AFTER";

	switch (note->kind) {
	case DIFF_NOT_RECORDED:
		return not_recorded_text(side, note->aspects);
	case DIFF_NO_STATE_DUMP:
		return g_strdup_printf("%s has no state dump to give ancestries, so threads may "
				       "show as new and gone.",
				       side);
	case DIFF_LOST_EVENTS:
		return g_strdup_printf("%s is missing events, so its figures may be too low.",
				       side);
	case DIFF_OUTSIDE_RANGE:
		return g_strdup_printf("The range lies outside %s.", side);
	default:
		return g_strdup_printf("The critical path of %s is not compared: %s.",
				       diff->path_threads[BEFORE],
				       note->kind == DIFF_NO_PATH_THREAD
					       ? "no thread of AFTER has its name and ancestry"
					       : "both traces need switches and wake-ups");
	}
}

const char *diff_none_text(const struct diff *diff)
{
	return diff->has_compared ? "Nothing changed."
				  : "These traces record nothing in common that can be compared.";
}

static void append_causes(GString *out, uint64_t set, const char *lead)
{
	for (unsigned cause = 1, count = 0; cause <= cause_count; cause++)
		if (set & UINT64_C(1) << cause)
			g_string_append_printf(out, "%s%s", count++ ? ", " : lead,
					       cause_names[cause - 1]);
}

static void append_change(GString *out, const struct diff_row *row)
{
	struct diff_figures figures = diff_figures(row);

	if (g_str_equal(row->aspect, "cause"))
		g_string_append_printf(out, "the time that %s lost to %s", row->subject, row->item);
	else if (g_str_equal(row->aspect, "path"))
		g_string_append_printf(out, "the %s time of %s on its path", row->item,
				       row->subject);
	else
		g_string_append_printf(out, "%s of %s (%s)", row->item, row->subject, row->aspect);
	g_string_append_printf(out, " went from %s to %s", figures.before.text, figures.after.text);
}

/* A new problem's cause says most. Else it is the largest part of the path, or else any row. */
static const struct diff_row *leading_row(const struct diff *diff, bool wants_path)
{
	uint64_t changed = diff->problems[BEFORE] ^ diff->problems[AFTER];
	const struct diff_row *found = NULL;

	for (guint i = 0; i < diff->rows->len; i++) {
		const struct diff_row *row = &g_array_index(diff->rows, struct diff_row, i);
		bool is_path = g_str_equal(row->aspect, "path");

		if (g_str_equal(row->aspect, "cause") &&
		    changed & UINT64_C(1) << cause_named(row->item))
			return row;
		if (!found && is_path == wants_path &&
		    !(is_path && g_str_equal(row->item, "whole")))
			found = row;
	}
	return found;
}

GPtrArray *diff_headlines(const struct diff *diff)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	bool has_lives = diff->path_threads[AFTER] && diff->path_lengths[BEFORE] != NONE &&
			 diff->path_lengths[AFTER] != NONE;
	const struct diff_row *row = leading_row(diff, has_lives);
	g_autoptr(GString) text = g_string_new(NULL);

	if (has_lives)
		g_string_printf(text, "%s took %s, where it took %s before. ",
				diff->path_threads[AFTER],
				format_duration(diff->path_lengths[AFTER]).text,
				format_duration(diff->path_lengths[BEFORE]).text);
	if (row) {
		append_change(g_string_append(text, "Most of all, "), row);
		g_ptr_array_add(lines, g_strconcat(text->str, ".", NULL));
	}
	append_causes(g_string_truncate(text, 0), diff->problems[AFTER] & ~diff->problems[BEFORE],
		      "New problems: ");
	append_causes(text, diff->problems[BEFORE] & ~diff->problems[AFTER],
		      text->len ? ". Gone: " : "Problems that are gone: ");
	append_causes(text, diff->problems[BEFORE] & diff->problems[AFTER],
		      text->len ? ". Still there: " : "Problems in both: ");
	if (text->len)
		g_ptr_array_add(lines, g_strconcat(text->str, ".", NULL));
	return lines;
}
