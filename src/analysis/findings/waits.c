/* Waits that should have been short: uninterruptible ones, connects, and a real-time thread's. */
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"

#define INVERSION_WEIGHT 100
#define INVERSION_PROBLEM (10 * MILLISECOND)
#define SLEEP_PROBLEM SECOND
#define LEAST_CONNECTING (50 * MILLISECOND)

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
	finding->severity = problem_if(!is_kernel && finding->worst.head.dur >= INVERSION_PROBLEM);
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
	/* With no cause, a long wait for a disk is a wait for much data, as in a sync. */
	finding->severity = problem_if(finding->worst.head.dur >= SLEEP_PROBLEM &&
				       finding->part.longest.state != PATH_DISK);
	return true;
}

static uint64_t connect_key(const struct search *search G_GNUC_UNUSED,
			    const struct episode_record *episode, const struct thread_entry *thread)
{
	return episode->kind == EPISODE_CONNECT ? (uint64_t)thread->id : 0;
}

static bool judge_connects(const struct search *search, struct finding *finding)
{
	const struct catalog *catalog = search->store->catalog;
	struct instance *worst = &finding->worst;
	const struct thread_entry *thread = catalog_thread(catalog, worst->head.thread);

	search_follow_path(search, finding);
	finding->kind = FINDING_SLOW_CONNECT;
	finding->score = finding->total / 2;
	worst->cpu = NO_CPU;
	worst->figures[0] = thread_end(catalog, thread) - thread->ts;
	return finding->total >= MAX(LEAST_CONNECTING, worst->figures[0] / 4);
}

const struct finder finder_connects = { connect_key, judge_connects, BY_TOTAL };
const struct finder finder_inversions = { inversion_key, judge_inversion };
const struct finder finder_disk_sleeps = { disk_sleep_key, judge_disk_sleep };
