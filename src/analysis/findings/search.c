#include "analysis/findings/search.h"

#include "analysis/thresholds.h"
#include "analysis/tree.h"

#define MOST_KEPT 5
#define MOST_JUDGED 40

bool is_real_time_program(const struct search *search, const struct instance *instance)
{
	const struct thread_entry *victim =
		catalog_thread(search->store->catalog, instance->head.thread);

	return victim && is_real_time(instance->prio) && !(victim->flags & THREAD_KERNEL);
}

bool search_covers(const struct search *search, int64_t thread)
{
	const struct thread_entry *entry = catalog_thread(search->store->catalog, thread);
	const struct scan *scan = search->scan;

	return entry && (scan->host == ANY_HOST || entry->host == scan->host) &&
	       (!scan->threads || thread_set_has(scan->threads, thread));
}

void search_keep_first(struct search *search, GArray *found,
		       bool (*judge)(const struct search *search, struct finding *finding))
{
	guint enough = search->findings->len + MOST_KEPT;

	for (guint i = 0; i < MIN(found->len, MOST_JUDGED) && search->findings->len < enough; i++) {
		struct finding *finding = &g_array_index(found, struct finding, i);
		const struct thread_entry *victim =
			catalog_thread(search->store->catalog, finding->worst.head.thread);

		if (!(victim && is_tracer(search->store, victim)) && judge(search, finding))
			g_array_append_vals(search->findings, finding, 1);
	}
}

void search_keep(struct search *search, struct folds *folds, enum fold_order order,
		 bool (*judge)(const struct search *search, struct finding *finding))
{
	g_autoptr(GArray) found = folds_finish(folds, order);

	search_keep_first(search, found, judge);
}

bool judge_peak(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	uint8_t cause = (uint8_t)finding->worst.cause;

	return finding->peak >= SECOND / 10 || cause_threshold(cause) != causes[cause]->threshold;
}

int64_t score_of_worst(const struct finding *finding, double weight)
{
	double bonus = 1 + (double)g_bit_storage((gulong)finding->count - 1) / 16;

	return (int64_t)MIN(weight * bonus * (double)finding->worst.head.dur, (double)FOREVER);
}

bool search_follow_path(const struct search *search, struct finding *finding)
{
	const struct head *head = &finding->worst.head;
	g_autoptr(GArray) parts = path_parts(search->store, head->thread, head->ts,
					     head->ts + head->dur, search->scan->progress);

	if (!parts->len)
		return false;
	finding->part = g_array_index(parts, struct part, 0);
	finding->worst.cause = finding->part.longest.cause;
	finding->worst.evidence =
		MAX(finding->part.longest.evidence, finding->part.longest.cause_evidence);
	return finding->part.longest.state != PATH_UNKNOWN;
}
