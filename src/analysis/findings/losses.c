/* Events that are missing, folded by kind: every other answer is the weaker for them. */
#include "analysis/findings/finder.h"
#include "base/text.h"
#include "base/units.h"
#include "tables/list.h"

/* Even the shortest loss ranks like a wait this long. */
#define LEAST_SCORE (200 * MILLISECOND)

static void search_kind(struct survey *survey, enum gap_kind kind)
{
	const struct scan *scan = survey->scan;
	const struct gap_row *gap;
	struct fold fold = { 0 };

	for (int64_t id = 0; (gap = catalog_row(survey->store->catalog, ROWS_GAPS, id)); id++)
		if (gap->kind == kind && gap->ts < scan->to && gap->ts + gap->dur >= scan->from &&
		    (scan->host == ANY_HOST || scan->host == gap->host))
			fold_add(&fold, &(struct episode_record){ { gap->ts, gap->dur, 0, 0 },
								  MAX(gap->events, 0),
								  .cpu = gap->cpu,
								  .object = gap->detail });
	if (!fold.count)
		return;

	struct finding finding = finding_from(FINDING_LOST_EVENTS, &fold, 0);
	GString *text = g_string_new(NULL);

	if (kind == GAP_DAMAGED)
		g_string_printf(text, "The trace is damaged (%s)",
				store_string_or(survey->store, fold.worst.object, "?"));
	else
		g_string_printf(text, "%s%s were lost",
				fold.values ? format_count(fold.values).text : "Events",
				fold.values ? " events" : "");
	g_string_append_printf(text, " in %s place%s", format_count(fold.count).text,
			       text_plural(fold.count));
	if (fold.total)
		g_string_append_printf(text, ", so %s of the streams' time is in doubt",
				       format_duration(fold.total).text);
	g_string_append(text, kind == GAP_LOST ? "; record with a greater --subbuf-size" : "");
	finding.score = LEAST_SCORE + fold.worst.head.dur;
	survey_add(survey, finding, text);
}

static void search(struct survey *survey)
{
	search_kind(survey, GAP_LOST);
	search_kind(survey, GAP_DAMAGED);
}

const struct finder finder_losses = { .search = search };
