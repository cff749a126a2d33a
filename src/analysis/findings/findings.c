#include "analysis/findings/findings.h"

#include "analysis/findings/by_cause.h"
#include "query/quantiles.h"

#define SAMPLES 8
#define SAMPLE_SIZE 2048
#define PROBLEM_SCORE (500 * MILLISECOND)

const char *const severity_names[] = { "problem", "note", NULL };

static const struct finder *const finders[] = {
	&finder_real_time,  &finder_late_wakeups,   &finder_idle_cpus,
	&finder_inversions, &finder_missed_periods, &finder_disk_sleeps,
	&finder_spawns,     &finder_polling,        &finder_losses,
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

		if (episode->head.dur < 0 || !thread ||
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

static int highest_first(const void *a, const void *b)
{
	return compare_ints(((const struct finding *)b)->score, ((const struct finding *)a)->score);
}

/* One delay can be found in several ways, and again in the thread that passed it on. */
static bool is_echo(const struct finding *finding, const struct finding *earlier)
{
	const struct head *own = &finding->worst.head, *other = &earlier->worst.head;
	int64_t shared = MIN(own->ts + own->dur, other->ts + other->dur) - MAX(own->ts, other->ts);
	bool is_relayed = earlier->worst.proof != EPISODE_LOCK &&
			  earlier->worst.proof != EPISODE_DISK_SLEEP &&
			  own->thread == earlier->part.longest.head.thread;

	return finding->kind <= FINDING_READY_WHILE_IDLE &&
	       earlier->kind <= FINDING_READY_WHILE_IDLE && shared > own->dur / 2 &&
	       (own->thread == other->thread || is_relayed);
}

static void rank(GArray *findings)
{
	guint kept = 0;

	g_array_sort(findings, highest_first);
	for (guint i = 0; i < findings->len; i++) {
		struct finding finding = g_array_index(findings, struct finding, i);
		bool is_new = true;

		for (guint j = 0; j < kept; j++)
			is_new &= !is_echo(&finding, &g_array_index(findings, struct finding, j));
		finding.worst.head.id = kept + 1;
		finding.severity =
			finding.score >= PROBLEM_SCORE ? SEVERITY_PROBLEM : SEVERITY_NOTE;
		if (is_new)
			g_array_index(findings, struct finding, kept++) = finding;
	}
	g_array_set_size(findings, kept);
}

GArray *findings_of(struct store *store, const struct scan *scan)
{
	struct search search = { store, scan, usual_latency(store, scan->progress),
				 g_array_new(FALSE, FALSE, sizeof(struct finding)) };
	struct folds folds[G_N_ELEMENTS(finders)] = { 0 };

	fold_episodes(&search, folds);
	for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
		if (finders[i]->find)
			finders[i]->find(&search);
		else
			search_keep(&search, &folds[i], finders[i]->order, finders[i]->judge);
	find_by_cause(&search);
	rank(search.findings);
	return search.findings;
}
