#include "analysis/lost_time.h"

#include "analysis/clues.h"
#include "analysis/findings/folds.h"
#include "analysis/tree.h"
#include "store/lane_reader.h"

enum role {
	ROLE_UNDECIDED,
	ROLE_WORKLOAD,
	ROLE_KERNEL,
	ROLE_TRACER
};

struct walk {
	struct store *store;
	const struct scan *scan;
	const struct clues *clues;
	guint next_clue;
	uint8_t *roles; /* by thread */
	lost_time_visitor visit;
	void *data;
};

static enum role role_of(const struct walk *walk, int64_t id)
{
	const struct thread_entry *thread = catalog_thread(walk->store->catalog, id);

	if (thread && !walk->roles[id])
		walk->roles[id] = thread->flags & THREAD_KERNEL    ? ROLE_KERNEL
				  : is_tracer(walk->store, thread) ? ROLE_TRACER
								   : ROLE_WORKLOAD;
	return thread ? walk->roles[id] : ROLE_UNDECIDED;
}

static void add(const struct walk *walk, const struct lost_time *lost)
{
	if (role_of(walk, lost->worst.head.thread) == ROLE_WORKLOAD &&
	    role_of(walk, lost->worst.culprit) != ROLE_TRACER)
		walk->visit(walk->data, lost);
}

static void add_one(const struct walk *walk, const struct instance *instance)
{
	const struct head *head = &instance->head;

	add(walk, &(struct lost_time){ *instance, head->ts, head->ts + head->dur, 1, head->dur });
}

static struct instance instance_of_claim(const struct claim *claim, const struct interval *interval,
					 struct head head)
{
	struct instance instance =
		claim->clue ? instance_of_clue(claim->clue) : (struct instance){ .prio = NONE };

	instance.head = head;
	instance.cause = claim->blame.cause;
	instance.evidence = claim->blame.evidence;
	instance.proof = claim->blame.proof;
	instance.culprit = claim->blame.culprit;
	instance.object = (int32_t)claim->blame.object;
	instance.cpu = interval->info.cpu;
	instance.call = interval->info.label;
	return instance;
}

/* What a walk along a lane is for: the time that one label, or else one clue, keeps. */
struct wanted {
	struct blame label;
	const struct clue_record *clue;
};

static bool is_wanted(const struct wanted *wanted, const struct claim *claim,
		      const struct blame *label)
{
	if (wanted->clue)
		return claim->clue == wanted->clue && label->cause != claim->blame.cause;
	return blame_equals(label, &wanted->label) && claim->blame.cause == label->cause;
}

/* Stretches that touch are one instance. */
static void read_lane(const struct walk *walk, const struct thread_entry *thread,
		      const struct head *range, struct wanted wanted)
{
	struct instance open = { 0 };
	struct lane_reader reader;
	const struct interval *at;
	int64_t to = range->ts + range->dur;

	lane_reader_init(&reader, walk->store, lane_id(LANE_THREAD, thread->id));
	for (int64_t ts = range->ts; ts < to && (at = lane_seek(&reader, ts)) && at->ts < to;) {
		int64_t from = MAX(ts, at->ts);
		struct claim claim = cause_of(walk->clues, thread, at, from, to);

		ts = claim.until;
		if (!is_wanted(&wanted, &claim, &at->info.blame))
			continue;
		if (!open.head.thread || open.head.ts + open.head.dur != from) {
			add_one(walk, &open);
			open = instance_of_claim(&claim, at,
						 (struct head){ from, 0, thread->id, 0 });
		}
		open.head.dur = ts - open.head.ts;
	}
	add_one(walk, &open);
	lane_reader_clear(&reader);
}

static void add_stall(const struct walk *walk, const struct thread_entry *thread,
		      const struct stall_record *stall)
{
	const struct head *head = &stall->head;
	struct blame label = { (uint8_t)stall->cause, (uint8_t)stall->evidence,
			       (uint8_t)stall->proof, (uint32_t)stall->object,
			       (uint32_t)stall->culprit };
	struct instance worst = { { stall->worst_ts, stall->worst_dur, head->thread, 0 },
				  stall->cause,
				  stall->evidence,
				  stall->proof,
				  stall->culprit,
				  .object = stall->object,
				  .cpu = stall->cpu,
				  .call = stall->call,
				  .prio = stall->prio };

	if (clues_overlap(walk->clues, thread, label.cause, head->ts, head->ts + head->dur))
		read_lane(walk, thread, head, (struct wanted){ label });
	else
		add(walk, &(struct lost_time){ worst, head->ts, head->ts + head->dur, stall->count,
					       stall->lost });
}

static bool is_summed(int64_t cause)
{
	return causes[cause]->root != ROOT_NONE || causes[cause]->resource;
}

static void add_clue(const struct walk *walk, const struct clue_record *clue)
{
	const struct catalog *catalog = walk->store->catalog;
	const struct thread_entry *thread = catalog_thread(catalog, clue->head.thread);
	struct instance whole = instance_of_clue(clue);

	if (clue->scope == SCOPE_NONE)
		add_one(walk, &whole);
	else if (thread && clue->scope == SCOPE_THREAD)
		read_lane(walk, thread, &clue->head, (struct wanted){ .clue = clue });
	else if (clue->scope != SCOPE_THREAD && clue->scope != SCOPE_PRIVATE)
		for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++)
			if (clue_may_claim(catalog, clue, thread))
				read_lane(walk, thread, &clue->head,
					  (struct wanted){ .clue = clue });
}

static void add_clues_before(struct walk *walk, int64_t ts)
{
	const GArray *clues = clues_list(walk->clues);

	for (; walk->next_clue < clues->len && !progress_cancelled(walk->scan->progress);
	     walk->next_clue++) {
		const struct clue_record *clue =
			&g_array_index(clues, struct clue_record, walk->next_clue);

		if (clue->head.ts >= ts)
			return;
		if (is_summed(clue->cause) &&
		    clue->head.ts + MAX(clue->head.dur, 1) > walk->scan->from)
			add_clue(walk, clue);
	}
}

void lost_time_each(struct store *store, const struct scan *scan, lost_time_visitor visit,
		    void *data)
{
	g_autofree uint8_t *roles =
		g_new0(uint8_t, catalog_count(store->catalog, ROWS_THREADS) + 1);
	struct walk walk = { store, scan, clues_of(store), 0, roles, visit, data };
	struct scan stalls = scan_within(scan);

	stalls.ordered = true;

	struct cursor *cursor = cursor_open(store, table_named("stalls"), &stalls, NULL);

	for (const struct stall_record *stall; (stall = (const void *)cursor_next(cursor));) {
		add_clues_before(&walk, stall->head.ts);
		if (role_of(&walk, stall->head.thread) == ROLE_WORKLOAD &&
		    cause_by_id(stall->cause) && is_summed(stall->cause) &&
		    is_time(stall->head.ts) && is_time(stall->head.dur) && is_time(stall->lost))
			add_stall(&walk, catalog_thread(store->catalog, stall->head.thread), stall);
	}
	cursor_close(cursor, NULL);
	add_clues_before(&walk, scan->to);
}
