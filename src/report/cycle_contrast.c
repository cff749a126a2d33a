#include "report/cycle_contrast.h"

#include "analysis/path_summary.h"
#include "base/units.h"
#include "report/part_words.h"

#define LISTED 8

struct change {
	const struct part *part;
	int64_t now, usually, subject;
};

static int64_t total_in(const GArray *parts, uint64_t key)
{
	for (guint i = 0; i < parts->len; i++)
		if (g_array_index(parts, struct part, i).key == key)
			return g_array_index(parts, struct part, i).total;
	return 0;
}

static int greatest_first(const void *a, const void *b)
{
	const struct change *left = a, *right = b;

	return compare_ints(ABS(right->now - right->usually), ABS(left->now - left->usually));
}

static GArray *changes_between(const GArray *parts, int64_t thread, const GArray *usual,
			       int64_t usual_thread)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));

	for (guint i = 0; i < parts->len; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);

		g_array_append_vals(
			changes,
			&(struct change){ part, part->total, total_in(usual, part->key), thread },
			1);
	}
	for (guint i = 0; i < usual->len; i++) {
		const struct part *part = &g_array_index(usual, struct part, i);

		if (!total_in(parts, part->key))
			g_array_append_vals(
				changes, &(struct change){ part, 0, part->total, usual_thread }, 1);
	}
	g_array_sort(changes, greatest_first);
	return changes;
}

static void list_changes(struct store *store, const GArray *changes, struct explanation_line rest,
			 GArray *lines)
{
	for (guint i = 0; i < MIN(changes->len, LISTED); i++) {
		const struct change *change = &g_array_index(changes, struct change, i);
		const struct path_row *row = &change->part->longest;

		if (change->now == change->usually)
			break;

		GString *text = g_string_new(NULL);

		part_describe(text, store, change->part, change->subject, 0);
		if (change->now && change->usually)
			g_string_append_printf(text, ": %s, against %s",
					       format_duration(change->now).text,
					       format_duration(change->usually).text);
		else
			g_string_append(text, change->now ? ": only in this one"
							  : ": only in the typical one");
		explanation_add(lines,
				(struct explanation_line){ LINE_PART, change->now - change->usually,
							   row->head, row->culprit, row->cpu },
				text);
		rest.amount -= change->now - change->usually;
	}
	rest.role = LINE_PART;
	if (rest.amount)
		explanation_add(lines, rest, g_string_new("smaller differences"));
}

GArray *cycles_compare(struct store *store, const GArray *cycles, int64_t ts,
		       struct progress *progress)
{
	GArray *lines = explanation_new();

	if (!cycles->len)
		return lines;

	const struct head *chosen = &g_array_index(cycles, struct cycle, 0).head;
	const struct head *typical = &g_array_index(cycles, struct cycle, cycles->len / 2).head;

	for (guint i = cycles->len; i--;)
		chosen = g_array_index(cycles, struct cycle, i).head.ts == ts
				 ? &g_array_index(cycles, struct cycle, i).head
				 : chosen;

	g_autoptr(GArray) parts =
		path_parts(store, chosen->thread, chosen->ts, chosen->ts + chosen->dur, progress);
	g_autoptr(GArray) usual = path_parts(store, typical->thread, typical->ts,
					     typical->ts + typical->dur, progress);
	g_autoptr(GArray) changes = changes_between(parts, chosen->thread, usual, typical->thread);
	struct explanation_line whole = { LINE_HEADING, chosen->dur - typical->dur, *chosen, 0,
					  NO_CPU };
	GString *text = g_string_new(chosen->id == 1 ? "The worst" : "This one");

	g_string_append_printf(
		text, " of %s, at %s, took %s, and the typical one %s. The difference:",
		format_count(cycles->len).text, format_time(chosen->ts, 6, false).text,
		format_duration(chosen->dur).text, format_duration(typical->dur).text);
	explanation_add(lines, whole, text);
	list_changes(store, changes, whole, lines);
	text = g_string_new(NULL);
	g_string_printf(text, "The typical one is the median, at %s.",
			format_time(typical->ts, 6, false).text);
	explanation_add(lines, (struct explanation_line){ LINE_NOTE, NONE, *typical, 0, NO_CPU },
			text);
	return lines;
}
