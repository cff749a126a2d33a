/* Compares two traces in what both have recorded, and chooses the critical paths to compare. */
#include "analysis/diff/diff.h"

#include "analysis/diff/rank.h"
#include "analysis/figures.h"
#include "analysis/workload.h"
#include "base/error.h"
#include "base/units.h"

static const struct {
	enum aspect aspect;
	const char *table; /* its `needs` are the events that both traces must have */
} topics[] = {
	{ ASPECT_CPU, "top" },
	{ ASPECT_SYSCALLS, "syscalls" },
	{ ASPECT_CALLS, "calls" },
	{ ASPECT_FILES, "file_ops" },
	{ ASPECT_DISK, "disk_requests" },
	{ ASPECT_WAKEUPS, "wakeups" },
};

static bool open_run(struct run *run, const struct baseline *baseline, struct progress *progress,
		     GError **error)
{
	const struct trace_row *trace = &run->store->catalog->trace;
	struct scan *scan = &run->scan;

	*scan = scan_all();
	scan->progress = progress;
	return (!baseline->from ||
		parse_time(baseline->from, trace->start, trace->expected, &scan->from, error)) &&
	       (!baseline->to ||
		parse_time(baseline->to, trace->start, trace->expected, &scan->to, error)) &&
	       (!baseline->host || resolve_host(run->store, baseline->host, &scan->host, error));
}

static int64_t run_length(const struct run *run)
{
	return MAX(MIN(run->scan.to, run->store->catalog->trace.until) - MAX(run->scan.from, 0), 0);
}

static bool records(const struct run *run, unsigned subjects)
{
	return (run->store->catalog->trace.recorded & subjects) == subjects;
}

static bool both_record(const struct run *runs, unsigned subjects)
{
	return records(&runs[BEFORE], subjects) && records(&runs[AFTER], subjects);
}

static bool has_losses(const struct catalog *catalog)
{
	const struct gap_row *gap;

	for (int64_t id = 0; (gap = catalog_row(catalog, ROWS_GAPS, id)); id++)
		if (gap->kind != GAP_UNRECORDED)
			return true;
	return false;
}

static void add_note(struct diff *diff, enum diff_note_kind kind, enum side side, unsigned aspects)
{
	g_array_append_vals(diff->notes, &(struct diff_note){ kind, side, aspects }, 1);
}

/* Notes what one trace lacks, since a figure that was not recorded must not read as zero. */
static void note_lacks(struct diff *diff, const struct run *runs, enum side side)
{
	unsigned aspects = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
		if (!records(&runs[side], table_named(topics[i].table)->needs) &&
		    records(&runs[!side], table_named(topics[i].table)->needs))
			aspects |= 1U << topics[i].aspect;
	if (aspects)
		add_note(diff, DIFF_NOT_RECORDED, side, aspects);
	if (!records(&runs[side], RECORDED_DUMP) && records(&runs[!side], RECORDED_DUMP))
		add_note(diff, DIFF_NO_STATE_DUMP, side, 0);
	if (has_losses(runs[side].store->catalog))
		add_note(diff, DIFF_LOST_EVENTS, side, 0);
	if (!run_length(&runs[side]) && run_length(&runs[!side]))
		add_note(diff, DIFF_OUTSIDE_RANGE, side, 0);
}

static void note_problems(struct diff *diff, const struct run *runs, enum side side)
{
	g_autoptr(GArray) findings = figures_findings(runs[side].store, &runs[side].scan);

	for (guint i = 0; i < findings->len; i++)
		if (g_array_index(findings, struct finding, i).severity == SEVERITY_PROBLEM)
			diff->problems[side] |=
				UINT64_C(1)
				<< g_array_index(findings, struct finding, i).worst.cause;
	diff->problems[side] &= (uint64_t)runs[!side].store->catalog->trace.checked;
}

static bool add_topics(struct diff *diff, struct ledger *ledger, enum side side, GError **error)
{
	note_lacks(diff, ledger->runs, side);
	note_problems(diff, ledger->runs, side);
	if (both_record(ledger->runs, RECORDED_SWITCHES)) {
		ledger_add_states(ledger, side);
		ledger_add_causes(ledger, side);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
		if (!both_record(ledger->runs, table_named(topics[i].table)->needs))
			continue;
		diff->has_compared = true;
		if (topics[i].aspect != ASPECT_CPU &&
		    !ledger_add_table(ledger, side, topics[i].aspect, error))
			return false;
	}
	return true;
}

/*
 * Chooses the process whose lifetime changed most. Only those that began and ended in both traces
 * count, since any other's lifetime is just the length of the recording.
 */
static bool choose_by_life(const struct ledger *ledger, const struct thread_entry *pair[SIDES])
{
	const unsigned whole = THREAD_FORKED | THREAD_DEAD;
	int64_t most = -1, longest = 0;

	for (guint i = 0; i < ledger->families->all->len; i++) {
		const struct family *family = ledger->families->all->pdata[i];
		const struct thread_entry *before = family->longest[BEFORE],
					  *after = family->longest[AFTER];

		if (!family->is_process || !before || !after ||
		    !may_be_workload(ledger->runs[AFTER].store, after) ||
		    (before->flags & after->flags & whole) != whole)
			continue;
		int64_t life = run_life(&ledger->runs[AFTER], after),
			change = ABS(life - run_life(&ledger->runs[BEFORE], before));

		if (change < most || (change == most && life <= longest))
			continue;
		most = change;
		longest = life;
		pair[BEFORE] = before;
		pair[AFTER] = after;
	}
	return most >= 0;
}

/* Chooses the busiest thread of the family whose CPU time changed most. */
static void choose_by_cpu(const struct ledger *ledger, const struct thread_entry *pair[SIDES])
{
	const struct tally *best = NULL;
	int64_t most = 0;
	GHashTableIter each;
	void *key;

	g_hash_table_iter_init(&each, ledger->tallies);
	while (g_hash_table_iter_next(&each, &key, NULL)) {
		const struct tally *tally = key;
		int64_t before = tally->sides[BEFORE].time, after = tally->sides[AFTER].time;

		if (tally->aspect == ASPECT_CPU && before > 0 && after > 0 &&
		    ABS(after - before) > most) {
			most = ABS(after - before);
			best = tally;
		}
	}
	for (enum side side = BEFORE; best && side < SIDES; side++)
		pair[side] =
			catalog_thread(ledger->runs[side].store->catalog, best->sides[side].thread);
}

/* Chooses the threads whose paths to compare. pair[AFTER] stays NULL if there are none. */
static bool choose_pair(struct diff *diff, const struct ledger *ledger, int64_t tid,
			const struct thread_entry *pair[SIDES], GError **error)
{
	const struct run *before = &ledger->runs[BEFORE];
	bool has_paths = both_record(ledger->runs, table_named("critical_path")->needs);

	if (tid == NONE) {
		if (has_paths && ledger->families->has_workload)
			memcpy(pair, ledger->families->workloads,
			       sizeof ledger->families->workloads);
		else if (has_paths && !choose_by_life(ledger, pair))
			choose_by_cpu(ledger, pair);
		return true;
	}
	pair[BEFORE] =
		resolve_thread(before->store, before->scan.host, tid, before->scan.from, error);
	if (!pair[BEFORE])
		return false;
	pair[AFTER] =
		has_paths ? families_match(ledger->families, ledger->runs, pair[BEFORE]) : NULL;
	if (!pair[AFTER])
		add_note(diff, has_paths ? DIFF_NO_PATH_THREAD : DIFF_NO_PATH_EVENTS, BEFORE, 0);
	return true;
}

/* Copies what the summary needs, since the result outlives the stores. */
static void keep_side(struct diff *diff, const struct run *run, enum side side,
		      const struct thread_entry *path_thread)
{
	g_autoptr(GString) name = g_string_new(NULL);

	diff->lengths[side] = run_length(run);
	if (!path_thread)
		return;
	diff->path_lengths[side] =
		path_thread->flags & THREAD_FORKED && path_thread->flags & THREAD_DEAD
			? run_life(run, path_thread)
			: NONE;
	thread_describe(name, run->store, path_thread->id);
	diff->path_threads[side] = g_string_chunk_insert(diff->texts, name->str);
}

static bool compare(struct diff *diff, const struct run *runs, int64_t tid, GError **error)
{
	struct families *families = families_new(runs);
	g_autoptr(GHashTable) tallies = tallies_new();
	struct ledger ledger = { runs, families, diff->texts, tallies };
	const struct thread_entry *pair[SIDES] = { NULL };
	bool good = add_topics(diff, &ledger, BEFORE, error) &&
		    add_topics(diff, &ledger, AFTER, error) &&
		    choose_pair(diff, &ledger, tid, pair, error);

	for (enum side side = BEFORE; good && pair[AFTER] && side < SIDES; side++)
		good = ledger_add_path(&ledger, side, pair[side], error);
	if (good && progress_cancelled(runs[AFTER].scan.progress))
		good = fail(error, ERROR_CANCELLED, "cancelled");
	if (good) {
		diff->rows = ledger_rank(&ledger);
		for (enum side side = BEFORE; side < SIDES; side++)
			keep_side(diff, &runs[side], side, pair[side]);
	}
	families_free(families);
	return good;
}

struct diff *diff_new(const struct baseline *baseline, struct store *after,
		      struct progress *progress, GError **error)
{
	struct run runs[SIDES] = { { store_open(baseline->path, NULL, error) }, { after } };

	if (!runs[BEFORE].store)
		return NULL;
	struct diff *diff = g_new0(struct diff, 1);

	diff->notes = g_array_new(FALSE, FALSE, sizeof(struct diff_note));
	diff->texts = g_string_chunk_new(4096);
	if (!open_run(&runs[BEFORE], baseline, progress, error) ||
	    !open_run(&runs[AFTER], baseline, progress, error) ||
	    !compare(diff, runs, baseline->tid, error) || !store_check(runs[BEFORE].store, error) ||
	    !store_check(after, error))
		g_clear_pointer(&diff, diff_free);
	store_close(runs[BEFORE].store);
	return diff;
}

void diff_free(struct diff *diff)
{
	if (!diff)
		return;
	g_clear_pointer(&diff->rows, g_array_unref);
	g_array_unref(diff->notes);
	g_string_chunk_free(diff->texts);
	g_free(diff);
}
