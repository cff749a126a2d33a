/* One way of finding something. A new one is a file here, and a line in findings.c. */
#pragma once

#include "analysis/findings/findings.h"

struct search {
	struct store *store;
	const struct scan *scan;
	int64_t usual_latency; /* of a wake-up: what is late depends on the machine */
	GArray *findings;
};

/* Repeats of one thing. */
struct repeats {
	struct episode_record worst;
	int64_t count, total, values;
	int64_t from, to;
	bool has_several; /* threads */
};

/* It either folds episodes, with `key` and `report`, or has a `search` of its own. */
struct finder {
	/* The same for repeats, and 0 for an episode that is not wanted. */
	uint64_t (*key)(const struct search *search, const struct episode_record *episode,
			const struct thread_entry *thread);
	void (*report)(struct search *search, const struct repeats *repeats);
	bool weighs_total; /* and not the worst alone, to choose which folds to report */
	void (*search)(struct search *search);
};

extern const struct finder finder_real_time, finder_late_wakeups, finder_idle_cpus,
	finder_inversions, finder_missed_periods, finder_disk_sleeps, finder_convoys,
	finder_slow_disks, finder_fixed_sleeps, finder_spawns, finder_polling, finder_losses,
	finder_irq_off, finder_guests;

/* A key for threads of one name on one host. */
static inline uint64_t key_by_name(const struct thread_entry *thread)
{
	return hash_step(hash_step(1, thread->host), thread->name) | 1;
}

void repeats_add(struct repeats *repeats, const struct episode_record *episode);

/* Whether the user has asked about this thread, which may be NULL. */
bool search_covers(const struct search *search, const struct thread_entry *thread);

/* A score is a time, weighted by how much that kind of time hurts. */
struct finding finding_from(enum finding_kind kind, const struct repeats *repeats, double weight);

/* A summary that starts with a thread's name. */
GString *text_about(const struct search *search, int64_t thread);
void append_repeats(GString *text, const struct repeats *repeats);

/* Takes `summary`. */
void search_add(struct search *search, struct finding finding, GString *summary);
