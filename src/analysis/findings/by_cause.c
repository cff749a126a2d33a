#include "analysis/findings/by_cause.h"

#include "analysis/clues.h"
#include "analysis/thresholds.h"
#include "store/lane_reader.h"

struct tally {
	struct search *search;
	const struct clues *clues;
	struct folds folds[MAX_CAUSES + 1];
};

static uint64_t root_of(const struct catalog *catalog, const struct instance *instance)
{
	const struct thread_entry *victim = catalog_thread(catalog, instance->head.thread),
				  *culprit = catalog_thread(catalog, instance->culprit);
	uint64_t key = hash_step(1, victim->host),
		 object = (uint64_t)catalog_name(catalog, instance->object);

	switch (causes[instance->cause]->root) {
	case ROOT_CULPRIT:
		return hash_step(key, culprit ? (uint64_t)leader_of(catalog, culprit)->id : 0) | 1;
	case ROOT_OBJECT:
		return hash_step(key, object) | 1;
	case ROOT_OBJECT_IN_PROCESS:
		return hash_step(hash_step(key, (uint64_t)victim->pid), object) | 1;
	case ROOT_VICTIM:
		return hash_step(key, (uint64_t)victim->id) | 1;
	default:
		return key | 1;
	}
}

static void add(struct tally *tally, const struct instance *worst, struct instance_sum sum)
{
	const struct search *search = tally->search;

	if (sum.count &&
	    (search_covers(search, worst->head.thread) || search_covers(search, worst->culprit)))
		folds_add_sum(&tally->folds[worst->cause], root_of(search->store->catalog, worst),
			      worst, sum);
}

static void add_one(struct tally *tally, const struct instance *instance)
{
	const struct head *head = &instance->head;

	add(tally, instance,
	    (struct instance_sum){ head->ts, head->ts + head->dur, head->thread != 0, head->dur });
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
static void walk(struct tally *tally, const struct thread_entry *thread, const struct head *range,
		 struct wanted wanted)
{
	struct instance open = { 0 };
	struct lane_reader reader;
	const struct interval *at;
	int64_t to = range->ts + range->dur;

	lane_reader_init(&reader, tally->search->store, lane_id(LANE_THREAD, thread->id));
	for (int64_t ts = range->ts; ts < to && (at = lane_seek(&reader, ts)) && at->ts < to;) {
		int64_t from = MAX(ts, at->ts);
		struct claim claim = cause_of(tally->clues, thread, at, from);

		ts = MIN(claim.until, to);
		if (!is_wanted(&wanted, &claim, &at->info.blame))
			continue;
		if (!open.head.thread || open.head.ts + open.head.dur != from) {
			add_one(tally, &open);
			open = instance_of_claim(&claim, at,
						 (struct head){ from, 0, thread->id, 0 });
		}
		open.head.dur = ts - open.head.ts;
	}
	add_one(tally, &open);
	lane_reader_clear(&reader);
}

static void add_stall(struct tally *tally, const struct thread_entry *thread,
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

	if (clues_overlap(tally->clues, thread, label.cause, head->ts, head->ts + head->dur))
		walk(tally, thread, head, (struct wanted){ label });
	else
		add(tally, &worst,
		    (struct instance_sum){ head->ts, head->ts + head->dur, stall->count,
					   stall->lost });
}

static void add_labels(struct tally *tally)
{
	struct store *store = tally->search->store;
	struct scan scan = scan_within(tally->search->scan);
	struct cursor *cursor = cursor_open(store, table_named("stalls"), &scan, NULL);

	for (const struct stall_record *stall; (stall = (const void *)cursor_next(cursor));) {
		const struct thread_entry *thread =
			catalog_thread(store->catalog, stall->head.thread);

		if (thread && cause_by_id(stall->cause) && !causes[stall->cause]->find &&
		    stall->head.dur >= 0)
			add_stall(tally, thread, stall);
	}
	cursor_close(cursor, NULL);
}

static void add_clue(struct tally *tally, const struct clue_record *clue)
{
	const struct catalog *catalog = tally->search->store->catalog;
	const struct thread_entry *thread = catalog_thread(catalog, clue->head.thread);
	struct instance whole = instance_of_clue(clue);

	/* Such a clue is an instance by itself, as a death is. */
	if (thread && !causes[clue->cause]->covers)
		add_one(tally, &whole);
	else if (thread && clue->scope == SCOPE_THREAD)
		walk(tally, thread, &clue->head, (struct wanted){ .clue = clue });
	else if (clue->scope != SCOPE_THREAD)
		for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++)
			if (clue_may_claim(catalog, clue, thread))
				walk(tally, thread, &clue->head, (struct wanted){ .clue = clue });
}

static bool judge(const struct search *search, struct finding *finding)
{
	uint8_t id = (uint8_t)finding->worst.cause;

	finding->kind = FINDING_KINDS + id - 1;
	finding->score = finding->total;
	return finding->total >= cause_threshold(id) &&
	       (!causes[id]->judge || causes[id]->judge(search, finding));
}

void find_by_cause(struct search *search)
{
	struct tally tally = { search, clues_of(search->store) };
	const GArray *clues = clues_list(tally.clues);

	add_labels(&tally);
	for (guint i = 0; i < clues->len && !progress_cancelled(search->scan->progress); i++) {
		const struct clue_record *clue = &g_array_index(clues, struct clue_record, i);

		if (!causes[clue->cause]->find && search_spans(search, &clue->head))
			add_clue(&tally, clue);
	}
	for (uint8_t id = 1; id <= cause_count; id++) {
		search_keep(search, &tally.folds[id], BY_TOTAL, judge);
		if (causes[id]->find)
			causes[id]->find(search, id);
	}
}
