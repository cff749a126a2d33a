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
	struct lost_time_search search;
	uint64_t wanted; /* a bit for each cause */
	struct clueless clueless;
	bool has_timer_clues;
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
		walk->search.visit(walk->search.data, lost);
}

static void add_one(const struct walk *walk, const struct instance *instance)
{
	const struct head *head = &instance->head;

	if (scan_overlaps(walk->scan, head))
		add(walk,
		    &(struct lost_time){ *instance, head->ts, head->ts + head->dur, 1, head->dur });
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

static bool is_summed(const struct walk *walk, int64_t cause)
{
	return (uint64_t)cause <= MAX_CAUSES && walk->wanted >> cause & 1;
}

static bool covers_only_timers(const struct clue_record *clue)
{
	return causes[clue->cause]->covers == COVERS_LATE_TIMER;
}

/*
 * What a walk along a lane is for: the time that one label keeps, or else one clue, or else any
 * clue about late timers.
 */
struct wanted {
	struct blame label;
	const struct clue_record *clue;
	int64_t prio; /* the thread's, with a label */
};

static bool is_wanted(const struct walk *walk, const struct wanted *wanted,
		      const struct claim *claim, const struct blame *label)
{
	if (wanted->label.cause)
		return blame_equals(label, &wanted->label) && claim->blame.cause == label->cause;
	if (!claim->clue || label->cause == claim->blame.cause)
		return false;
	return wanted->clue
		       ? claim->clue == wanted->clue
		       : covers_only_timers(claim->clue) && is_summed(walk, claim->clue->cause);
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
		if (!is_wanted(walk, &wanted, &claim, &at->info.blame))
			continue;
		if (!open.head.thread || open.head.ts + open.head.dur != from) {
			add_one(walk, &open);
			open = instance_of_claim(&claim, at,
						 (struct head){ from, 0, thread->id, 0 });
			open.prio = wanted.label.cause ? wanted.prio : open.prio;
		}
		open.head.dur = ts - open.head.ts;
	}
	add_one(walk, &open);
	lane_reader_clear(&reader);
}

/* Few stalls are near a clue, and the last one's answer mostly holds for the next. */
static bool meets_clue(struct walk *walk, const struct thread_entry *thread,
		       const struct stall_record *stall)
{
	const struct head *head = &stall->head;

	if (head->ts < walk->clueless.from || head->ts >= walk->clueless.to)
		walk->clueless = clueless_around(walk->clues, head->ts);
	return (stall->has_late_timer || head->ts + head->dur > walk->clueless.to) &&
	       clues_overlap(walk->clues, thread, stall);
}

/* A record may sum up several waits, of which only some are in the range. */
static bool is_split(const struct scan *scan, const struct stall_record *stall)
{
	return stall->count > 1 &&
	       (stall->head.ts < scan->from || stall->head.ts + stall->head.dur > scan->to);
}

static void add_stall(struct walk *walk, const struct thread_entry *thread,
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

	if (is_split(walk->scan, stall) || meets_clue(walk, thread, stall))
		read_lane(walk, thread, head, (struct wanted){ label, .prio = stall->prio });
	else
		add(walk, &(struct lost_time){ worst, head->ts, head->ts + head->dur, stall->count,
					       stall->lost });
}

static void add_clue(struct walk *walk, const struct clue_record *clue)
{
	const struct catalog *catalog = walk->store->catalog;
	const struct thread_entry *thread = catalog_thread(catalog, clue->head.thread);
	struct instance whole = instance_of_clue(clue);

	if (clue->scope == SCOPE_NONE)
		add_one(walk, &whole);
	else if (covers_only_timers(clue))
		walk->has_timer_clues = true;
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
		if (is_summed(walk, clue->cause) && scan_overlaps(walk->scan, &clue->head))
			add_clue(walk, clue);
	}
}

/*
 * Such clues are on a CPU, and there may be very many. Looking for each in every thread's lane
 * would take minutes, so only the wake-ups that were late enough to be episodes are looked at.
 */
static void add_late_timers(const struct walk *walk)
{
	struct scan scan = scan_within(walk->scan);
	struct cursor *cursor = cursor_open(walk->store, table_named("episodes"), &scan, NULL);

	for (const struct episode_record *episode; (episode = (const void *)cursor_next(cursor));)
		if (episode->kind == EPISODE_LATE && episode->value > 0 &&
		    is_time(episode->value) && role_of(walk, episode->head.thread) == ROLE_WORKLOAD)
			read_lane(walk, catalog_thread(walk->store->catalog, episode->head.thread),
				  &(struct head){ episode->head.ts, episode->value },
				  (struct wanted){ 0 });
	cursor_close(cursor, NULL);
}

void lost_time_each(struct store *store, const struct scan *scan, struct lost_time_search search)
{
	g_autofree uint8_t *roles =
		g_new0(uint8_t, catalog_count(store->catalog, ROWS_THREADS) + 1);
	struct walk walk = { store, scan, clues_of(store), 0, roles, search };
	struct scan stalls = scan_within(scan);

	for (uint8_t id = 1; id <= cause_count; id++)
		walk.wanted |= (uint64_t)search.wants(causes[id]) << id;
	stalls.ordered = search.is_ordered;

	struct cursor *cursor = cursor_open(store, table_named("stalls"), &stalls, NULL);

	for (const struct stall_record *stall; (stall = (const void *)cursor_next(cursor));) {
		if (!is_summed(&walk, stall->cause))
			continue;
		add_clues_before(&walk, stall->head.ts);
		if (role_of(&walk, stall->head.thread) == ROLE_WORKLOAD &&
		    is_time(stall->head.dur) && is_time(stall->lost))
			add_stall(&walk, catalog_thread(store->catalog, stall->head.thread), stall);
	}
	cursor_close(cursor, NULL);
	add_clues_before(&walk, scan->to);
	if (walk.has_timer_clues)
		add_late_timers(&walk);
}
