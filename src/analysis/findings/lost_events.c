/* Events that are missing, folded by kind: every other answer is the weaker for them. */
#include "analysis/findings/search.h"

/* Even the shortest loss ranks like a wait this long. */
#define LEAST_SCORE (200 * MILLISECOND)

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->kind = FINDING_LOST_EVENTS;
	finding->score = LEAST_SCORE + finding->worst.head.dur;
	return true;
}

static void find(struct search *search)
{
	const struct scan *scan = search->scan;
	const struct gap_row *gap;
	struct folds folds = { 0 };

	for (int64_t id = 0; (gap = catalog_row(search->store->catalog, ROWS_GAPS, id)); id++)
		if ((gap->kind == GAP_LOST || gap->kind == GAP_DAMAGED) && gap->ts < scan->to &&
		    gap->ts + gap->dur >= scan->from &&
		    (scan->host == ANY_HOST || scan->host == gap->host))
			folds_add(&folds, (uint64_t)gap->kind + 1,
				  &(struct instance){ { gap->ts, gap->dur, 0, 0 },
						      .proof = gap->kind,
						      .object = gap->detail,
						      .cpu = gap->cpu,
						      .figures = { MAX(gap->events, 0) } });
	search_keep(search, &folds, BY_WORST, judge);
}

const struct finder finder_lost_events = { .find = find };
