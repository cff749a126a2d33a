#include "analysis/figures.h"

#include "analysis/findings/findings.h"
#include "analysis/pressure.h"
#include "analysis/thresholds.h"
#include "analysis/workload.h"
#include "query/parallel.h"
#include "store/results.h"

/* A log may reach back long before the trace, and a snapshot's CPUs start at different times. */
static void choose_range(struct figures_head *head, const struct catalog *catalog,
			 const struct scan *scan)
{
	int64_t end = MAX(catalog->trace.expected, catalog->trace.until), start = end;
	const struct host_row *host;

	for (int64_t id = 0; (host = catalog_row(catalog, ROWS_HOSTS, id)); id++)
		start = MIN(start, host->covered_from);
	head->from =
		CLAMP(scan->from == scan_all().from && start > end / 2 && start < end ? start
										      : scan->from,
		      0, end);
	head->to = CLAMP(scan->to, head->from, end);
}

static GArray *follow_workload(struct store *store, const struct figures *figures,
			       struct progress *progress)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, figures->head.workload);
	bool is_wanted = thread && store->catalog->trace.recorded & RECORDED_SWITCHES;

	for (guint i = 0; is_wanted && i < figures->findings->len; i++)
		is_wanted = g_array_index(figures->findings, struct finding, i).severity !=
			    SEVERITY_PROBLEM;
	if (!is_wanted)
		return g_array_new(FALSE, FALSE, sizeof(struct part));

	GArray *parts =
		path_parts(store, thread->id, MAX(thread->ts, figures->head.from),
			   MIN(thread_end(store->catalog, thread), figures->head.to), progress);

	return g_array_set_size(parts, MIN(parts->len, STORY_PARTS));
}

struct work {
	const struct scan *scan;
	struct figures figures;
};

/* The findings take about as long as all else, so each half gets a core. */
static void work_out_half(struct store *store, int64_t half, void *data)
{
	const struct scan *scan = ((struct work *)data)->scan;
	struct figures *figures = &((struct work *)data)->figures;

	if (half) {
		figures->findings = findings_of(store, scan);
		figures->story = follow_workload(store, figures, scan->progress);
		return;
	}
	figures->programs = programs_of(store, scan, &figures->head.tracer_time);
	figures->trends = trends_of(store, scan, figures->head.from, figures->head.to);
	figures->spans = span_summaries(store, scan);
}

static struct figures work_out(struct store *store, const struct scan *scan, bool wants_findings)
{
	struct work work = { scan, { .head.workload = scan->threads ? 0 : workload_of(store) } };

	choose_range(&work.figures.head, store->catalog, scan);
	parallel_for(store, wants_findings ? 2 : 1, work_out_half, &work);
	return work.figures;
}

void figures_clear(struct figures *figures)
{
	g_clear_pointer(&figures->programs, g_array_unref);
	g_clear_pointer(&figures->trends, g_array_unref);
	g_clear_pointer(&figures->spans, g_array_unref);
	g_clear_pointer(&figures->findings, g_array_unref);
	g_clear_pointer(&figures->story, g_array_unref);
}

/* Another release, or another threshold, may find other things in the same store. */
static uint64_t key_of(const struct catalog *catalog)
{
	const int64_t chosen[] = { thresholds.disk_sleep, thresholds.ready_while_idle,
				   thresholds.slow_request, thresholds.late_wakeup,
				   thresholds.real_time };
	uint64_t key = hash_bytes(catalog->digest, PACKAGE_VERSION, sizeof PACKAGE_VERSION);

	for (size_t i = 0; i < G_N_ELEMENTS(chosen); i++)
		key = hash_step(key, (uint64_t)chosen[i]);
	for (uint8_t id = 1; id <= cause_count; id++)
		key = hash_step(key, (uint64_t)cause_threshold(id));
	return key;
}

bool figures_save(const char *path, GError **error)
{
	struct store *store = store_open(path, NULL, error);

	if (!store)
		return false;

	struct scan scan = scan_all();
	struct figures figures = work_out(store, &scan, true);
	g_autoptr(GArray) head = g_array_new(FALSE, FALSE, sizeof figures.head);
	uint64_t key = key_of(store->catalog);
	bool good = store_check(store, error);

	store_close(store);
	good = good && result_save(path, "programs", key, figures.programs, error) &&
	       result_save(path, "trends", key, figures.trends, error) &&
	       result_save(path, "spans", key, figures.spans, error) &&
	       result_save(path, "findings", key, figures.findings, error) &&
	       result_save(path, "story", key, figures.story, error) &&
	       result_save(path, "head", key, g_array_append_val(head, figures.head), error);
	figures_clear(&figures);
	return good;
}

/* A store may come from anyone, so whatever is used as an index is checked. */
static bool is_sound_claim(int64_t cause, int64_t evidence)
{
	return (uint64_t)cause <= cause_count && (uint64_t)evidence <= EVIDENCE_UNKNOWN;
}

static bool is_sound_part(const struct catalog *catalog G_GNUC_UNUSED, const void *row)
{
	const struct path_row *longest = &((const struct part *)row)->longest;

	return is_sound_claim(longest->cause, longest->evidence) &&
	       (uint64_t)longest->state < PATH_STATES;
}

static bool is_sound_finding(const struct catalog *catalog, const void *row)
{
	const struct finding *finding = row;
	const uint64_t kinds = FINDING_KINDS + cause_count;
	bool good = (uint64_t)finding->kind < kinds && (uint64_t)finding->symptom <= kinds &&
		    (uint64_t)finding->severity <= SEVERITY_NOTE &&
		    (finding->kind < FINDING_KINDS || finding->worst.cause) &&
		    is_sound_claim(finding->worst.cause, finding->worst.evidence) &&
		    is_sound_claim(finding->request.cause, finding->request.evidence) &&
		    is_sound_part(catalog, &finding->part);

	for (size_t i = 0; i < PROOF_ROWS; i++)
		good &= is_sound_claim(finding->proofs[i].cause, finding->proofs[i].evidence);
	return good;
}

static bool is_sound_program(const struct catalog *catalog, const void *row)
{
	return catalog_thread(catalog, ((const struct program *)row)->thread) != NULL;
}

static bool is_sound_trend(const struct catalog *catalog G_GNUC_UNUSED, const void *row)
{
	return (uint64_t)((const struct trend *)row)->resource < RESOURCES;
}

/* NULL unless the scan is of the whole trace, and the store has the result. */
static GArray *load(struct store *store, const struct scan *scan, const char *name, size_t row_size,
		    bool (*is_sound)(const struct catalog *catalog, const void *row))
{
	const struct scan all = scan_all();

	if (scan->from != all.from || scan->to != all.to || scan->threads || scan->host != ANY_HOST)
		return NULL;

	GArray *rows = result_load(store, name, key_of(store->catalog), row_size);

	for (guint i = 0; rows && is_sound && i < rows->len; i++)
		if (!is_sound(store->catalog, rows->data + i * row_size))
			g_clear_pointer(&rows, g_array_unref);
	return rows;
}

GArray *figures_findings(struct store *store, const struct scan *scan)
{
	GArray *stored = load(store, scan, "findings", sizeof(struct finding), is_sound_finding);

	return stored ? stored : findings_of(store, scan);
}

struct figures figures_of(struct store *store, const struct scan *scan, bool wants_findings)
{
	g_autoptr(GArray) head = load(store, scan, "head", sizeof(struct figures_head), NULL);

	if (!head || !head->len)
		return work_out(store, scan, wants_findings);

	struct figures stored = {
		g_array_index(head, struct figures_head, 0),
		load(store, scan, "programs", sizeof(struct program), is_sound_program),
		load(store, scan, "trends", sizeof(struct trend), is_sound_trend),
		load(store, scan, "spans", sizeof(struct span_summary), NULL),
		load(store, scan, "findings", sizeof(struct finding), is_sound_finding),
		load(store, scan, "story", sizeof(struct part), is_sound_part),
	};

	if (stored.programs && stored.trends && stored.spans && stored.findings && stored.story &&
	    is_time(stored.head.from) && is_time(stored.head.to))
		return stored;
	figures_clear(&stored);
	return work_out(store, scan, wants_findings);
}
