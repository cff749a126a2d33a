#include "report/contrast.h"

#include "analysis/cause.h"
#include "analysis/path_summary.h"
#include "analysis/requests.h"
#include "analysis/span_steps.h"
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
		if (row->cause)
			g_string_append_printf(text, " [%s]", cause_names[row->cause - 1]);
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

/* `text` names the chosen one, and is taken. */
static struct explanation_line add_heading(GArray *lines, const struct head *chosen,
					   const struct head *typical, GString *text)
{
	struct explanation_line whole = { LINE_HEADING, chosen->dur - typical->dur, *chosen, 0,
					  NO_CPU };

	g_string_append_printf(text, ", at %s, took %s, and the typical one %s. The difference:",
			       format_time(chosen->ts, 6, false).text,
			       format_duration(chosen->dur).text,
			       format_duration(typical->dur).text);
	explanation_add(lines, whole, text);
	return whole;
}

static GArray *add_typical(GArray *lines, const struct head *typical)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "The typical one is the median, at %s.",
			format_time(typical->ts, 6, false).text);
	explanation_add(lines, (struct explanation_line){ LINE_NOTE, NONE, *typical, 0, NO_CPU },
			text);
	return lines;
}

static GArray *compare(struct store *store, const struct head *chosen, const struct head *typical,
		       GString *text, struct progress *progress)
{
	GArray *lines = explanation_new();
	g_autoptr(GArray) parts =
		path_parts(store, chosen->thread, chosen->ts, chosen->ts + chosen->dur, progress);
	g_autoptr(GArray) usual = path_parts(store, typical->thread, typical->ts,
					     typical->ts + typical->dur, progress);
	g_autoptr(GArray) changes = changes_between(parts, chosen->thread, usual, typical->thread);

	list_changes(store, changes, add_heading(lines, chosen, typical, text), lines);
	return add_typical(lines, typical);
}

GArray *cycles_compare(struct store *store, const GArray *cycles, int64_t ts,
		       struct progress *progress)
{
	if (!cycles->len)
		return explanation_new();

	const struct head *chosen = &g_array_index(cycles, struct cycle, 0).head;
	GString *text = g_string_new(NULL);

	for (guint i = cycles->len; i--;)
		if (g_array_index(cycles, struct cycle, i).head.ts == ts)
			chosen = &g_array_index(cycles, struct cycle, i).head;
	g_string_printf(text, "%s of %s", chosen->id == 1 ? "The worst" : "This one",
			format_count(cycles->len).text);
	return compare(store, chosen, &g_array_index(cycles, struct cycle, cycles->len / 2).head,
		       text, progress);
}

GArray *requests_compare(struct store *store, const struct request_record *request,
			 struct progress *progress)
{
	g_autoptr(GArray) like = catalog_thread(store->catalog, request->head.thread)
					 ? requests_like(store, request, progress)
					 : NULL;

	if (!like || !like->len)
		return explanation_new();

	struct head chosen = request->head;
	GString *text = g_string_new(NULL);

	chosen.dur = dur_extent(chosen.dur);
	g_string_printf(text, "This request of %s",
			format_count(like->len + (request->outcome != OUTCOME_ANSWERED)).text);
	return compare(store, &chosen,
		       &g_array_index(like, struct request_record, like->len / 2).head, text,
		       progress);
}

static int64_t step_total_in(const GArray *steps, const struct span_step *wanted)
{
	for (guint i = 0; i < steps->len; i++) {
		const struct span_step *step = &g_array_index(steps, struct span_step, i);

		if (step->from == wanted->from && step->to == wanted->to)
			return step->total;
	}
	return 0;
}

static int most_added_first(const void *a, const void *b, void *usual)
{
	const struct span_step *left = a, *right = b;

	return compare_ints(right->total - step_total_in(usual, right),
			    left->total - step_total_in(usual, left));
}

static void list_steps(struct store *store, GArray *steps, GArray *usual,
		       struct explanation_line rest, GArray *lines)
{
	g_array_sort_with_data(steps, most_added_first, usual);
	for (guint i = 0; i < MIN(steps->len, LISTED); i++) {
		const struct span_step *step = &g_array_index(steps, struct span_step, i);
		int64_t usually = step_total_in(usual, step);

		if (step->total <= usually)
			break;

		GString *text = g_string_new(NULL);

		g_string_printf(text, "from %s to %s: ", store_string_or(store, step->from, "?"),
				store_string_or(store, step->to, "?"));
		if (usually)
			g_string_append_printf(text, "%s, against %s",
					       format_duration(step->total).text,
					       format_duration(usually).text);
		else
			g_string_append(text, "only in this one");
		explanation_add(lines,
				(struct explanation_line){ LINE_PART, step->total - usually,
							   step->longest, 0, NO_CPU },
				text);
		rest.amount -= step->total - usually;
	}
	rest.role = LINE_PART;
	if (rest.amount)
		explanation_add(lines, rest, g_string_new("smaller differences"));
}

GArray *spans_compare(struct store *store, const struct span_record *span,
		      struct progress *progress)
{
	struct span_record typical;
	int64_t count = span_typical(store, span, &typical, progress);

	if (!count)
		return explanation_new();

	struct head chosen = { span->head.ts, dur_extent(span->head.dur), span->head.thread, 0 };
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s, one of %s", store_string_or(store, span->name, "?"),
			format_count(count).text);
	if (store->catalog->trace.recorded & RECORDED_SWITCHES &&
	    catalog_thread(store->catalog, chosen.thread) &&
	    catalog_thread(store->catalog, typical.head.thread))
		return compare(store, &chosen, &typical.head, text, progress);

	GArray *lines = explanation_new();
	g_autoptr(GArray) steps = span_steps(store, span, progress);
	g_autoptr(GArray) usual = span_steps(store, &typical, progress);

	list_steps(store, steps, usual, add_heading(lines, &chosen, &typical.head, text), lines);
	return add_typical(lines, &typical.head);
}
