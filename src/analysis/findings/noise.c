/* What the kernel's latency tracers measured: timerlat, osnoise and hwlat. */
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"

/* Whoever runs these tracers has deadlines, so the bars are lower than for other delays. */
#define NOTE (100 * MICROSECOND)
#define PROBLEM MILLISECOND
#define WEIGHT 100

static uint64_t key(const struct search *search G_GNUC_UNUSED, const struct episode_record *episode,
		    const struct thread_entry *thread G_GNUC_UNUSED)
{
	if (episode->kind < EPISODE_TIMER_LATENCY || episode->kind > EPISODE_HARDWARE_LATENCY ||
	    episode->head.dur < (thresholds.real_time == NONE ? NOTE : thresholds.real_time))
		return 0;
	return hash_step(hash_step((uint64_t)episode->kind, (uint64_t)episode->peer),
			 (uint64_t)episode->object) |
	       1;
}

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	struct instance *worst = &finding->worst;

	finding->kind = FINDING_TIMER_LATENCY + worst->proof - EPISODE_TIMER_LATENCY;
	finding->severity = problem_if(worst->head.dur >= PROBLEM);
	finding->score = score_of_worst(finding, WEIGHT);
	worst->culprit = worst->peer;
	return true;
}

const struct finder finder_noise = { .key = key, .order = BY_WORST, .judge = judge };
