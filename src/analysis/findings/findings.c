#include "analysis/findings/findings.h"

#include "analysis/findings/finder.h"
#include "analysis/tree.h"
#include "base/intmap.h"
#include "base/units.h"
#include "query/quantiles.h"
#include "tables/list.h"

#define PER_FINDER 5
#define MAX_FOLDS 8192
#define SAMPLES 8
#define SAMPLE_SIZE 2048

const char *const finding_kind_names[] = {
	"late_wakeup",      "rt_starved",      "priority_inversion", "missed_period",
	"ready_while_idle", "long_disk_sleep", "lock_convoy",        "slow_disk",
	"fixed_sleep",      "serial_spawns",   "thread_churn",       "busy_polling",
	"lost_events",      "irq_off",         "vcpu_preempted",     NULL,
};

static const struct finder *const finders[] = {
	&finder_real_time,      &finder_late_wakeups, &finder_idle_cpus, &finder_inversions,
	&finder_missed_periods, &finder_disk_sleeps,  &finder_convoys,   &finder_slow_disks,
	&finder_fixed_sleeps,   &finder_spawns,       &finder_polling,   &finder_losses,
	&finder_irq_off,        &finder_guests,
};

struct folder {
	GArray *folds;
	struct intmap places;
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

		struct cursor *cursor = cursor_open(store, &table_wakeups, &scan, NULL);

		for (int count = 0; count < SAMPLE_SIZE && (row = cursor_next(cursor)); count++)
			quantiles_add(&latencies, row[SLOT_DUR]);
		cursor_close(cursor, NULL);
	}

	/* In a handful of wake-ups, the late one may be the median. */
	int64_t usual = latencies.count < 8 ? 0 : quantiles_at(&latencies, 50);

	quantiles_clear(&latencies);
	return usual;
}

bool survey_covers(const struct survey *survey, const struct thread_entry *thread)
{
	const struct scan *scan = survey->scan;

	return thread && (scan->host == ANY_HOST || thread->host == scan->host) &&
	       (!scan->threads || thread_set_has(scan->threads, thread->id));
}

void fold_add(struct fold *fold, const struct episode_record *episode)
{
	const struct head *head = &episode->head;

	fold->has_several |= fold->count && head->thread != fold->worst.head.thread;
	fold->from = fold->count ? MIN(fold->from, head->ts) : head->ts;
	fold->to = MAX(fold->to, head->ts + head->dur);
	if (!fold->count++ || head->dur > fold->worst.head.dur)
		fold->worst = *episode;
	fold->total += head->dur;
	fold->values = wrapping_add(fold->values, episode->value);
}

static void add_to_folder(struct folder *folder, uint64_t key, const struct episode_record *episode)
{
	uint64_t place = intmap_get(&folder->places, key);

	if (!place && folder->folds->len == MAX_FOLDS)
		return;
	if (!place) {
		place = folder->folds->len + 1;
		g_array_set_size(folder->folds, (guint)place);
		intmap_set(&folder->places, key, place);
	}
	fold_add(&g_array_index(folder->folds, struct fold, place - 1), episode);
}

static void fold_episodes(const struct survey *survey, struct folder *folders)
{
	struct scan scan = scan_within(survey->scan);
	struct cursor *cursor = cursor_open(survey->store, &table_episodes, &scan, NULL);

	for (const struct episode_record *episode; (episode = (const void *)cursor_next(cursor));) {
		const struct thread_entry *thread =
			catalog_thread(survey->store->catalog, episode->head.thread);

		if (episode->head.dur < 0 || !thread ||
		    !(survey_covers(survey, thread) ||
		      survey_covers(survey, catalog_thread(survey->store->catalog, episode->peer))))
			continue;
		for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
			uint64_t key =
				finders[i]->key ? finders[i]->key(survey, episode, thread) : 0;

			if (key)
				add_to_folder(&folders[i], key, episode);
		}
	}
	cursor_close(cursor, NULL);
}

static int worst_first(const void *a, const void *b, void *finder)
{
	const struct fold *left = a, *right = b;

	return ((const struct finder *)finder)->weighs_total
		       ? compare_ints(right->total, left->total)
		       : compare_ints(right->worst.head.dur, left->worst.head.dur);
}

/* Putting one into words reads lanes, so only the worst few get that far. */
static void report_folds(struct survey *survey, const struct finder *finder, GArray *folds)
{
	guint enough = survey->findings->len + PER_FINDER;

	g_array_sort_with_data(folds, worst_first, (void *)finder);
	for (guint i = 0; i < MIN(folds->len, PER_FINDER * 8) && survey->findings->len < enough;
	     i++) {
		const struct fold *fold = &g_array_index(folds, struct fold, i);

		if (!is_tracer(survey->store,
			       catalog_thread(survey->store->catalog, fold->worst.head.thread)))
			finder->report(survey, fold);
	}
}

struct finding finding_from(enum finding_kind kind, const struct fold *fold, double weight)
{
	double repeats = 1 + (double)g_bit_storage((gulong)fold->count - 1) / 16;

	return (struct finding){ fold->worst.head,
				 kind,
				 0,
				 fold->worst.cpu,
				 fold->count,
				 fold->total,
				 (int64_t)MIN(weight * repeats * (double)fold->worst.head.dur,
					      (double)FOREVER) };
}

void append_repeats(GString *text, const struct fold *fold)
{
	if (fold->count > 1)
		g_string_append_printf(text, "; the worst of %s, %s in all",
				       format_count(fold->count).text,
				       format_duration(fold->total).text);
}

GString *text_about(const struct survey *survey, int64_t thread)
{
	GString *text = g_string_new(NULL);

	thread_describe(text, survey->store, thread);
	return text;
}

void survey_add(struct survey *survey, struct finding finding, GString *summary)
{
	finding.summary = g_quark_from_string(summary->str);
	g_string_free(summary, TRUE);
	g_array_append_val(survey->findings, finding);
}

static int highest_first(const void *a, const void *b)
{
	return compare_ints(((const struct finding *)b)->score, ((const struct finding *)a)->score);
}

/* One delay can be found in several ways, and again in the thread that passed it on. */
static bool is_echo(const struct finding *finding, const struct finding *earlier)
{
	int64_t shared =
		MIN(finding->head.ts + finding->head.dur, earlier->head.ts + earlier->head.dur) -
		MAX(finding->head.ts, earlier->head.ts);

	return finding->kind <= FINDING_READY_WHILE_IDLE &&
	       earlier->kind <= FINDING_READY_WHILE_IDLE && shared > finding->head.dur / 2 &&
	       (finding->head.thread == earlier->head.thread ||
		finding->head.thread == earlier->relay);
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
		finding.head.id = kept + 1;
		if (is_new)
			g_array_index(findings, struct finding, kept++) = finding;
	}
	g_array_set_size(findings, kept);
}

GArray *findings_of(struct store *store, const struct scan *scan)
{
	struct survey survey = { store, scan, usual_latency(store, scan->progress),
				 g_array_new(FALSE, FALSE, sizeof(struct finding)) };
	struct folder folders[G_N_ELEMENTS(finders)];

	for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
		folders[i] = (struct folder){ g_array_new(FALSE, TRUE, sizeof(struct fold)) };
	fold_episodes(&survey, folders);
	for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
		if (finders[i]->search)
			finders[i]->search(&survey);
		else
			report_folds(&survey, finders[i], folders[i].folds);
		g_array_unref(folders[i].folds);
		intmap_clear(&folders[i].places);
	}
	rank(survey.findings);
	return survey.findings;
}

char *findings_none_text(const struct catalog *catalog)
{
	return g_strconcat("Nothing stands out.",
			   (catalog->trace.subjects & SUBJECT_SWITCHES) &&
					   (catalog->trace.subjects & SUBJECT_WAKEUPS)
				   ? NULL
				   : " But without sched_switch and sched_waking events, this "
				     "trace cannot show delays.",
			   NULL);
}
