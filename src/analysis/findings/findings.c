#include "analysis/findings/findings.h"

#include "analysis/findings/by_cause.h"
#include "analysis/findings/roots.h"
#include "base/quantiles.h"

#define SAMPLES 8
#define SAMPLE_SIZE 2048

const char *const severity_names[] = { "problem", "note", NULL };

static const struct finder *const finders[] = {
	&finder_real_time,      &finder_late_wakeups, &finder_idle_cpus,     &finder_inversions,
	&finder_missed_periods, &finder_disk_sleeps,  &finder_spawns,        &finder_polling,
	&finder_lost_events,    &finder_connects,     &finder_slow_requests, &finder_kernel_log,
	&finder_noise,          &finder_slow_spans,
};

/* From a few stretches spread over the trace. */
static int64_t usual_latency(struct store *store, struct progress *progress)
{
	struct quantiles latencies = { 0 };
	int64_t step = store->catalog->trace.until / SAMPLES + 1;

	for (int i = 0; i < SAMPLES; i++) {
		struct scan scan = scan_all();
		const int64_t *row;

		scan.ts_from = step * i;
		scan.ts_to = step * (i + 1);
		scan.min_dur = 0;
		scan.slots = 0;
		scan.progress = progress;

		struct cursor *cursor = cursor_open(store, table_named("wakeups"), &scan, NULL);

		for (int count = 0; count < SAMPLE_SIZE && (row = cursor_next(cursor)); count++)
			quantiles_add(&latencies, row[SLOT_DUR]);
		cursor_close(cursor, NULL);
	}

	/* In a handful of wake-ups, the late one may be the median. */
	int64_t usual = latencies.count < 8 ? 0 : quantiles_at(&latencies, 50);

	quantiles_clear(&latencies);
	return usual;
}

static void fold_episodes(const struct search *search, struct folds *folds)
{
	struct scan scan = scan_within(search->scan);
	struct cursor *cursor = cursor_open(search->store, table_named("episodes"), &scan, NULL);

	for (const struct episode_record *episode; (episode = (const void *)cursor_next(cursor));) {
		const struct thread_entry *thread =
			catalog_thread(search->store->catalog, episode->head.thread);

		if (episode->head.dur < 0 || !thread || episode->kind >= EPISODE_HUNG_TASK ||
		    !(search_covers(search, thread->id) || search_covers(search, episode->peer)))
			continue;

		struct instance instance = instance_of_episode(episode);

		for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
			uint64_t key =
				finders[i]->key ? finders[i]->key(search, episode, thread) : 0;

			if (key)
				folds_add(&folds[i], key, &instance);
		}
	}
	cursor_close(cursor, NULL);
}

GArray *findings_of(struct store *store, const struct scan *scan)
{
	struct search search = { store, scan, usual_latency(store, scan->progress),
				 g_array_new(FALSE, FALSE, sizeof(struct finding)) };
	struct folds folds[G_N_ELEMENTS(finders)] = { 0 };

	/* Where the clock is a counter, nothing can be said to have taken long. */
	if (store->catalog->trace.recorded & RECORDED_NO_TIMES &&
	    store->catalog->trace.recorded &
		    (RECORDED_SWITCHES | RECORDED_SYSCALLS | RECORDED_CALLS | RECORDED_DISK)) {
		finder_lost_events.find(&search);
		finder_kernel_log.find(&search);
		findings_rank(&search);
		return search.findings;
	}
	fold_episodes(&search, folds);
	for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
		if (finders[i]->find)
			finders[i]->find(&search);
		else
			search_keep(&search, &folds[i], finders[i]->order, finders[i]->judge);
	find_by_cause(&search);
	findings_rank(&search);
	return search.findings;
}
