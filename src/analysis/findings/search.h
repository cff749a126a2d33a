/* One search for findings, and what its finders share. */
#pragma once

#include "analysis/findings/folds.h"

struct search {
	struct store *store;
	const struct scan *scan;
	int64_t usual_latency; /* of a wake-up: what is late depends on the machine */
	GArray *findings;
};

/* A death, or a crash of the kernel, ranks above any delay. */
#define DEATH_SCORE (FOREVER / 2)

/* Finds one symptom. It either folds episodes, with `key` and `judge`, or has its own `find`. */
struct finder {
	/* The same for repeats, and 0 for an episode that is not wanted. */
	uint64_t (*key)(const struct search *search, const struct episode_record *episode,
			const struct thread_entry *thread);
	/* Completes a finding. False drops it. */
	bool (*judge)(const struct search *search, struct finding *finding);
	enum fold_order order;
	void (*find)(struct search *search);
};

extern const struct finder finder_real_time, finder_late_wakeups, finder_idle_cpus,
	finder_inversions, finder_missed_periods, finder_disk_sleeps, finder_spawns, finder_polling,
	finder_lost_events, finder_connects, finder_slow_requests, finder_slow_spans,
	finder_kernel_log, finder_noise;

/* A key for threads of one name on one host. */
static inline uint64_t key_by_name(const struct thread_entry *thread)
{
	return hash_step(hash_step(1, thread->host), thread->name) | 1;
}

/*
 * Whether the instance's victim has a real-time priority, and is not one of the kernel's threads.
 */
bool is_real_time_program(const struct search *search, const struct instance *instance);

/* Whether the user has asked about this thread, which may be 0. */
bool search_covers(const struct search *search, int64_t thread);

/*
 * Empties `folds`, and keeps the greatest few that `judge` accepts. Judging reads lanes, so the
 * rest never get that far.
 */
void search_keep(struct search *search, struct folds *folds, enum fold_order order,
		 bool (*judge)(const struct search *search, struct finding *finding));

/* The same for an array of findings that is in order already. */
void search_keep_first(struct search *search, GArray *found,
		       bool (*judge)(const struct search *search, struct finding *finding));

/*
 * For a cause that every busy machine has a little of: it must take a tenth of some second, unless
 * the user has set its threshold.
 */
bool judge_peak(const struct search *search, struct finding *finding);

/* A score is a time, weighted by how much that kind of time hurts. This one is of the worst. */
int64_t score_of_worst(const struct finding *finding, double weight);

/* Gives the finding the greatest part of its worst instance's path, and that part's cause. */
bool search_follow_path(const struct search *search, struct finding *finding);

static inline enum severity problem_if(bool is_problem)
{
	return is_problem ? SEVERITY_PROBLEM : SEVERITY_NOTE;
}
