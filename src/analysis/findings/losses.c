/* Events that are missing, folded by kind: every other answer is the weaker for them. */
#include "analysis/findings/finder.h"
#include "base/text.h"
#include "base/units.h"
#include "query/table.h"

/* Even the shortest loss ranks like a wait this long. */
#define LEAST_SCORE (200 * MILLISECOND)

static void search_kind(struct search *search, enum gap_kind kind)
{
	const struct scan *scan = search->scan;
	const struct gap_row *gap;
	struct repeats repeats = { 0 };

	for (int64_t id = 0; (gap = catalog_row(search->store->catalog, ROWS_GAPS, id)); id++)
		if (gap->kind == kind && gap->ts < scan->to && gap->ts + gap->dur >= scan->from &&
		    (scan->host == ANY_HOST || scan->host == gap->host))
			repeats_add(&repeats, &(struct episode_record){ { gap->ts, gap->dur, 0, 0 },
									MAX(gap->events, 0),
									.cpu = gap->cpu,
									.object = gap->detail });
	if (!repeats.count)
		return;

	struct finding finding = finding_from(FINDING_LOST_EVENTS, &repeats, 0);
	GString *text = g_string_new(NULL);

	if (kind == GAP_DAMAGED)
		g_string_printf(text, "The trace is damaged (%s)",
				store_string_or(search->store, repeats.worst.object, "?"));
	else
		g_string_printf(text, "%s%s were lost",
				repeats.values ? format_count(repeats.values).text : "Events",
				repeats.values ? " events" : "");
	g_string_append_printf(text, " in %s place%s", format_count(repeats.count).text,
			       text_plural(repeats.count));
	if (repeats.total)
		g_string_append_printf(text, ", so %s of the streams' time is in doubt",
				       format_duration(repeats.total).text);
	g_string_append(text, kind == GAP_LOST ? "; record with a greater --subbuf-size" : "");
	finding.score = LEAST_SCORE + repeats.worst.head.dur;
	search_add(search, finding, text);
}

static void find(struct search *search)
{
	search_kind(search, GAP_LOST);
	search_kind(search, GAP_DAMAGED);
}

const struct finder finder_losses = { .search = find };
