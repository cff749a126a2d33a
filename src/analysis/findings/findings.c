#include "analysis/findings/findings.h"

#include "analysis/findings/finder.h"
#include "analysis/tree.h"
#include "base/intmap.h"
#include "base/units.h"
#include "query/quantiles.h"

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

struct repeats_map {
	GArray *groups;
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

bool search_covers(const struct search *search, const struct thread_entry *thread)
{
	const struct scan *scan = search->scan;

	return thread && (scan->host == ANY_HOST || thread->host == scan->host) &&
	       (!scan->threads || thread_set_has(scan->threads, thread->id));
}

void repeats_add(struct repeats *repeats, const struct episode_record *episode)
{
	const struct head *head = &episode->head;

	repeats->has_several |= repeats->count && head->thread != repeats->worst.head.thread;
	repeats->from = repeats->count ? MIN(repeats->from, head->ts) : head->ts;
	repeats->to = MAX(repeats->to, head->ts + head->dur);
	if (!repeats->count++ || head->dur > repeats->worst.head.dur)
		repeats->worst = *episode;
	repeats->total += head->dur;
	repeats->values = wrapping_add(repeats->values, episode->value);
}

static void add_to_folder(struct repeats_map *map, uint64_t key,
			  const struct episode_record *episode)
{
	uint64_t place = intmap_get(&map->places, key);

	if (!place && map->groups->len == MAX_FOLDS)
		return;
	if (!place) {
		place = map->groups->len + 1;
		g_array_set_size(map->groups, (guint)place);
		intmap_set(&map->places, key, place);
	}
	repeats_add(&g_array_index(map->groups, struct repeats, place - 1), episode);
}

static void fold_episodes(const struct search *search, struct repeats_map *maps)
{
	struct scan scan = scan_within(search->scan);
	struct cursor *cursor = cursor_open(search->store, table_named("episodes"), &scan, NULL);

	for (const struct episode_record *episode; (episode = (const void *)cursor_next(cursor));) {
		const struct thread_entry *thread =
			catalog_thread(search->store->catalog, episode->head.thread);

		if (episode->head.dur < 0 || !thread ||
		    !(search_covers(search, thread) ||
		      search_covers(search, catalog_thread(search->store->catalog, episode->peer))))
			continue;
		for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
			uint64_t key =
				finders[i]->key ? finders[i]->key(search, episode, thread) : 0;

			if (key)
				add_to_folder(&maps[i], key, episode);
		}
	}
	cursor_close(cursor, NULL);
}

static int worst_first(const void *a, const void *b, void *finder)
{
	const struct repeats *left = a, *right = b;

	return ((const struct finder *)finder)->weighs_total
		       ? compare_ints(right->total, left->total)
		       : compare_ints(right->worst.head.dur, left->worst.head.dur);
}

/* Putting one into words reads lanes, so only the worst few get that far. */
static void report_folds(struct search *search, const struct finder *finder, GArray *groups)
{
	guint enough = search->findings->len + PER_FINDER;

	g_array_sort_with_data(groups, worst_first, (void *)finder);
	for (guint i = 0; i < MIN(groups->len, PER_FINDER * 8) && search->findings->len < enough;
	     i++) {
		const struct repeats *repeats = &g_array_index(groups, struct repeats, i);

		if (!is_tracer(search->store,
			       catalog_thread(search->store->catalog, repeats->worst.head.thread)))
			finder->report(search, repeats);
	}
}

struct finding finding_from(enum finding_kind kind, const struct repeats *repeats, double weight)
{
	double bonus = 1 + (double)g_bit_storage((gulong)repeats->count - 1) / 16;

	return (struct finding){ repeats->worst.head,
				 kind,
				 0,
				 repeats->worst.cpu,
				 repeats->count,
				 repeats->total,
				 (int64_t)MIN(weight * bonus * (double)repeats->worst.head.dur,
					      (double)FOREVER) };
}

void append_repeats(GString *text, const struct repeats *repeats)
{
	if (repeats->count > 1)
		g_string_append_printf(text, "; the worst of %s, %s in all",
				       format_count(repeats->count).text,
				       format_duration(repeats->total).text);
}

GString *text_about(const struct search *search, int64_t thread)
{
	GString *text = g_string_new(NULL);

	thread_describe(text, search->store, thread);
	return text;
}

void search_add(struct search *search, struct finding finding, GString *summary)
{
	finding.summary = g_quark_from_string(summary->str);
	g_string_free(summary, TRUE);
	g_array_append_val(search->findings, finding);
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
	struct search search = { store, scan, usual_latency(store, scan->progress),
				 g_array_new(FALSE, FALSE, sizeof(struct finding)) };
	struct repeats_map maps[G_N_ELEMENTS(finders)];

	for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
		maps[i] = (struct repeats_map){ g_array_new(FALSE, TRUE, sizeof(struct repeats)) };
	fold_episodes(&search, maps);
	for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
		if (finders[i]->search)
			finders[i]->search(&search);
		else
			report_folds(&search, finders[i], maps[i].groups);
		g_array_unref(maps[i].groups);
		intmap_clear(&maps[i].places);
	}
	rank(search.findings);
	return search.findings;
}

char *findings_none_text(const struct catalog *catalog)
{
	return g_strconcat("Nothing stands out.",
			   (catalog->trace.recorded & RECORDED_SWITCHES) &&
					   (catalog->trace.recorded & RECORDED_WAKEUPS)
				   ? NULL
				   : " But without sched_switch and sched_waking events, this "
				     "trace cannot show delays.",
			   NULL);
}
