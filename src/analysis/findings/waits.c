/* Waits that should have been short: uninterruptible ones, and a real-time thread's for a lock. */
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"

#define INVERSION_WEIGHT 100

/* Blames what the wait mostly came down to, or else the thread that ended it. */
static void blame_wait(const struct search *search, struct finding *finding)
{
	struct instance *worst = &finding->worst;

	search_follow_path(search, finding);
	worst->culprit =
		finding->part.total && finding->part.longest.head.thread != worst->head.thread
			? part_culprit(&finding->part, worst->head.thread)
			: worst->peer;
}

static uint64_t inversion_key(const struct search *search, const struct episode_record *episode,
			      const struct thread_entry *thread)
{
	int64_t bar = thresholds.real_time != NONE
			      ? thresholds.real_time
			      : CLAMP(50 * search->usual_latency, MILLISECOND, 10 * MILLISECOND);

	return (episode->kind == EPISODE_LOCK || episode->kind == EPISODE_DISK_SLEEP) &&
			       is_real_time(episode->prio) && episode->value > episode->prio &&
			       episode->head.dur >= bar
		       ? key_by_name(thread)
		       : 0;
}

static bool judge_inversion(const struct search *search, struct finding *finding)
{
	bool is_kernel = catalog_thread(search->store->catalog, finding->worst.head.thread)->flags &
			 THREAD_KERNEL;

	finding->kind = FINDING_PRIORITY_INVERSION;
	finding->score =
		score_of_worst(finding, is_kernel ? INVERSION_WEIGHT / 10 : INVERSION_WEIGHT);
	blame_wait(search, finding);
	return true;
}

static uint64_t disk_sleep_key(const struct search *search G_GNUC_UNUSED,
			       const struct episode_record *episode,
			       const struct thread_entry *thread)
{
	return episode->kind == EPISODE_DISK_SLEEP && episode->head.dur >= thresholds.disk_sleep
		       ? key_by_name(thread)
		       : 0;
}

static bool judge_disk_sleep(const struct search *search, struct finding *finding)
{
	finding->kind = FINDING_LONG_DISK_SLEEP;
	finding->score = score_of_worst(finding, 2);
	finding->worst.cpu = NO_CPU;
	blame_wait(search, finding);
	return true;
}

const struct finder finder_inversions = { inversion_key, judge_inversion };
const struct finder finder_disk_sleeps = { disk_sleep_key, judge_disk_sleep };
