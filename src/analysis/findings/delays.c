/* Threads that were ready, or due, and did not run; and cycles that overran. */
#include "analysis/findings/search.h"
#include "analysis/off_cpu.h"
#include "analysis/priority.h"
#include "analysis/thresholds.h"

#define REAL_TIME_WEIGHT 100
/* A delay this long is a problem, for a real-time program and for any thread. */
#define REAL_TIME_PROBLEM (10 * MILLISECOND)
#define PROBLEM (250 * MILLISECOND)

static bool is_delay(const struct episode_record *episode)
{
	return episode->kind == EPISODE_LATE || episode->kind == EPISODE_PREEMPTED;
}

static double weight_of(const struct search *search, const struct instance *episode)
{
	bool is_kernel =
		catalog_thread(search->store->catalog, episode->head.thread)->flags & THREAD_KERNEL;

	if (is_real_time(episode->prio))
		return is_kernel ? REAL_TIME_WEIGHT / 10 : REAL_TIME_WEIGHT;
	return is_kernel ? 2 : 4;
}

/* What counts as late, for a thread of this priority on this machine. */
static int64_t bar_for(const struct search *search, int64_t prio)
{
	int64_t chosen = is_real_time(prio) ? thresholds.real_time : thresholds.late_wakeup;

	if (chosen != NONE)
		return chosen;
	return is_real_time(prio)
		       ? MIN(50 * search->usual_latency, 10 * MILLISECOND)
		       : CLAMP(200 * search->usual_latency, 2 * MILLISECOND, 25 * MILLISECOND);
}

/* Shorter episodes are only stored for the sake of a threshold, which need not be this one's. */
static bool is_long_enough(const struct episode_record *episode)
{
	return episode->head.dur >= MILLISECOND ||
	       (is_real_time(episode->prio) ? thresholds.real_time : thresholds.late_wakeup) !=
		       NONE;
}

/*
 * The kernel's daemons do not mind a late timer, and a thread that was made nice is meant to wait.
 */
static bool is_late(const struct search *search, const struct episode_record *episode,
		    const struct thread_entry *thread)
{
	return episode->prio <= NORMAL_PRIO && is_long_enough(episode) &&
	       episode->head.dur - (thread->flags & THREAD_KERNEL ? episode->value : 0) >=
		       bar_for(search, episode->prio);
}

static uint64_t real_time_key(const struct search *search, const struct episode_record *episode,
			      const struct thread_entry *thread)
{
	return is_delay(episode) && is_real_time(episode->prio) && is_late(search, episode, thread)
		       ? key_by_name(thread)
		       : 0;
}

static uint64_t late_key(const struct search *search, const struct episode_record *episode,
			 const struct thread_entry *thread)
{
	return episode->kind == EPISODE_LATE && !is_real_time(episode->prio) &&
			       is_late(search, episode, thread)
		       ? key_by_name(thread)
		       : 0;
}

static uint64_t idle_key(const struct search *search G_GNUC_UNUSED,
			 const struct episode_record *episode, const struct thread_entry *thread)
{
	return is_delay(episode) && !is_real_time(episode->prio) &&
			       episode->head.dur - episode->value >= thresholds.ready_while_idle &&
			       !(thread->flags & THREAD_KERNEL)
		       ? key_by_name(thread)
		       : 0;
}

static bool is_problem(const struct search *search, const struct finding *finding)
{
	const struct instance *worst = &finding->worst;
	bool is_miss = finding->kind == FINDING_MISSED_PERIOD;

	if (is_real_time_program(search, worst))
		return is_miss || worst->head.dur >= REAL_TIME_PROBLEM;
	return !is_miss && worst->prio <= NORMAL_PRIO && worst->head.dur >= PROBLEM;
}

/* Blames the greatest part of the path. False if that is not known. */
static bool blame_path(const struct search *search, struct finding *finding, enum finding_kind kind,
		       double weight)
{
	struct instance *worst = &finding->worst;
	const struct path_row *row = &finding->part.longest;

	if (!search_follow_path(search, finding))
		return false;
	finding->kind = kind;
	finding->severity = problem_if(is_problem(search, finding));
	finding->score = score_of_worst(finding, weight);
	worst->culprit = part_culprit(&finding->part, worst->head.thread);
	worst->cpu = row->cpu == NO_CPU ? worst->cpu : row->cpu;
	return true;
}

static bool judge_delay(const struct search *search, struct finding *finding)
{
	struct instance *worst = &finding->worst;
	const struct head *head = &worst->head;
	bool is_urgent = is_real_time(worst->prio);
	struct off_cpu off_cpu;

	if (!blame_path(search, finding, is_urgent ? FINDING_RT_STARVED : FINDING_LATE_WAKEUP,
			weight_of(search, worst)) ||
	    !off_cpu_at(search->store, head->thread, head->ts + head->dur - 1, &off_cpu))
		return false;
	worst->peer = off_cpu.wait.peer;
	if (is_urgent && worst->culprit &&
	    priority_at(search->store, worst->culprit, finding->part.longest.head.ts).now >
		    worst->prio)
		finding->kind = FINDING_PRIORITY_INVERSION;
	return true;
}

/* It weighs a little more than a late wake-up, of which it says more. */
static bool judge_idle(const struct search *search, struct finding *finding)
{
	if (!blame_path(search, finding, FINDING_READY_WHILE_IDLE,
			weight_of(search, &finding->worst) + 1) ||
	    finding->part.total < thresholds.ready_while_idle)
		return false;

	g_autoptr(GArray) idle = part_idle_cpus(search->store, &finding->part);

	return idle->len > 0;
}

static uint64_t miss_key(const struct search *search, const struct episode_record *episode,
			 const struct thread_entry *thread)
{
	return episode->kind == EPISODE_MISS && is_long_enough(episode) &&
			       episode->head.dur >= bar_for(search, episode->prio)
		       ? key_by_name(thread)
		       : 0;
}

static bool judge_miss(const struct search *search, struct finding *finding)
{
	return blame_path(search, finding, FINDING_MISSED_PERIOD,
			  weight_of(search, &finding->worst) / 2);
}

const struct finder finder_real_time = { real_time_key, judge_delay };
const struct finder finder_late_wakeups = { late_key, judge_delay };
const struct finder finder_idle_cpus = { idle_key, judge_idle };
const struct finder finder_missed_periods = { miss_key, judge_miss };
