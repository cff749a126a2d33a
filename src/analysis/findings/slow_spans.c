/* Spans that took far longer than others like them. */
#include "analysis/findings/search.h"
#include "base/quantiles.h"

#define LEAST_EXCESS (MILLISECOND / 2)
/* With fewer of one name, as with initcalls, a span is set against all of its kind. */
#define ENOUGH 10
/* An outlier is this many times as far above the median as the 90th percentile is. */
#define SPREADS 10
#define MAX_GROUPS 4096
/* A span is what the program's own authors chose to measure, so it says more than most notes. */
#define WEIGHT 8

/* The durations of the spans that share a name or a kind. */
struct group {
	struct quantiles durations;
	int64_t median, bar;
};

static void group_free(void *group)
{
	quantiles_clear(&((struct group *)group)->durations);
	g_free(group);
}

/* The outer call of a recursion is long because of all the calls within it. */
static bool is_comparable(const struct span_record *span)
{
	return span->head.dur >= 0 && span->evidence != EVIDENCE_UNKNOWN &&
	       !(span->flags & SPAN_RECURSES);
}

static void add(GHashTable *groups, int64_t string, int64_t dur)
{
	struct group *group = g_hash_table_lookup(groups, GSIZE_TO_POINTER(string));

	if (!group && g_hash_table_size(groups) < MAX_GROUPS)
		g_hash_table_insert(groups, GSIZE_TO_POINTER(string),
				    group = g_new0(struct group, 1));
	if (group)
		quantiles_add(&group->durations, dur);
}

static GHashTable *measure(const struct search *search)
{
	GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, group_free);
	struct scan scan = scan_all();

	scan.progress = search->scan->progress;

	struct cursor *cursor = cursor_open(search->store, table_named("spans"), &scan, NULL);

	for (const struct span_record *span; (span = (const void *)cursor_next(cursor));) {
		if (is_comparable(span))
			add(groups, span->kind, span->head.dur);
		if (is_comparable(span) && span->name != span->kind)
			add(groups, span->name, span->head.dur);
	}
	cursor_close(cursor, NULL);
	return groups;
}

/* NULL if it has too few members. */
static const struct group *group_of(GHashTable *groups, int64_t string)
{
	struct group *group = g_hash_table_lookup(groups, GSIZE_TO_POINTER(string));

	if (!group || group->durations.count < ENOUGH)
		return NULL;
	if (!group->bar) {
		group->median = CLAMP(quantiles_at(&group->durations, 50), 0, FOREVER / 2);

		int64_t spread = CLAMP(quantiles_at(&group->durations, 90) - group->median, 0,
				       FOREVER / 2 / SPREADS);

		group->bar =
			group->median + MAX(MAX(LEAST_EXCESS, group->median / 2), SPREADS * spread);
	}
	return group;
}

static bool is_wanted(const struct search *search, const struct span_record *span)
{
	const struct scan *scan = search->scan;

	if (!is_comparable(span))
		return false;
	return span->head.thread
		       ? search_covers(search, span->head.thread)
		       : !scan->threads && (scan->host == ANY_HOST || scan->host == span->host);
}

static bool judge(const struct search *search, struct finding *finding)
{
	struct instance *worst = &finding->worst;

	if (!worst->head.thread || !search_follow_path(search, finding)) {
		finding->part = (struct part){ 0 };
		worst->evidence = worst->head.thread ? EVIDENCE_SEEN : EVIDENCE_INFERRED;
	}
	finding->kind = FINDING_SLOW_SPAN;
	finding->score = MIN(worst->head.dur - worst->figures[0], FOREVER / WEIGHT) * WEIGHT;
	worst->culprit = finding->part.total ? part_culprit(&finding->part, worst->head.thread) : 0;
	return true;
}

static void find(struct search *search)
{
	if (!(search->store->catalog->trace.recorded & RECORDED_SPANS))
		return;

	g_autoptr(GHashTable) groups = measure(search);
	struct scan scan = scan_within(search->scan);
	struct folds folds = { 0 };

	scan.min_dur = LEAST_EXCESS;

	struct cursor *cursor = cursor_open(search->store, table_named("spans"), &scan, NULL);

	for (const struct span_record *span; (span = (const void *)cursor_next(cursor));) {
		const struct group *group = group_of(groups, span->name);

		group = group ? group : group_of(groups, span->kind);
		if (group && span->head.dur >= group->bar && is_wanted(search, span))
			folds_add(&folds, hash_step(1, (uint64_t)span->name) | 1,
				  &(struct instance){
					  span->head, .object = span->name, .cpu = span->cpu,
					  .prio = NONE,
					  .figures = { group->median, group->durations.count } });
	}
	cursor_close(cursor, NULL);
	search_keep(search, &folds, BY_WORST, judge);
}

const struct finder finder_slow_spans = { .find = find };
