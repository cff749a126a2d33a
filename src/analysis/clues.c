#include "analysis/clues.h"

#include "query/table.h"

#define SCOPES (SCOPE_HOST + 1)
/* The clues of SCOPE_CPU again, by their machines. */
#define ANY_CPU SCOPES
/* And with one owner, all that may claim more than late timers. */
#define ANYWHERE (SCOPES + 1)

struct entry {
	const struct clue_record *clue;
	int64_t reach; /* the latest end of this clue and of those before it */
};

struct clues {
	GArray *list;
	GHashTable
		*by_owner[ANYWHERE + 1]; /* arrays of struct entry by owner_of(); NULL if empty */
};

static int64_t process_of(const struct thread_entry *thread)
{
	if (!thread)
		return NONE;
	return thread->pid == NO_PID ? -(int64_t)thread->id
				     : (int64_t)thread->host << 32 | thread->pid;
}

static int64_t owner_of(const struct catalog *catalog, const struct clue_record *clue)
{
	switch (clue->scope) {
	case SCOPE_PROCESS:
		return process_of(catalog_thread(catalog, clue->head.thread));
	case SCOPE_CPU:
		return clue->cpu;
	case SCOPE_HOST:
		return cpu_host(clue->cpu);
	default:
		return clue->head.thread;
	}
}

static int64_t end_of(const struct clue_record *clue)
{
	return clue->head.ts + clue->head.dur;
}

static void add_entry(struct clues *clues, unsigned scope, int64_t owner,
		      const struct clue_record *clue)
{
	GHashTable **table = &clues->by_owner[scope];

	if (!*table)
		*table = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
					       (GDestroyNotify)g_array_unref);

	GArray *entries = g_hash_table_lookup(*table, &owner);

	if (!entries) {
		entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
		g_hash_table_insert(*table, g_memdup2(&owner, sizeof owner), entries);
	}

	int64_t reach =
		entries->len ? g_array_index(entries, struct entry, entries->len - 1).reach : 0;
	struct entry entry = { clue, MAX(reach, end_of(clue)) };

	g_array_append_val(entries, entry);
}

/* Takes `list`. */
static struct clues *clues_new(const struct catalog *catalog, GArray *list)
{
	struct clues *clues = g_new0(struct clues, 1);

	clues->list = list;
	g_array_sort(list, compare_heads);
	for (guint i = 0; i < list->len; i++) {
		const struct clue_record *clue = &g_array_index(list, struct clue_record, i);

		if (!clue->head.dur || clue->scope >= SCOPE_NONE)
			continue;
		add_entry(clues, (unsigned)clue->scope, owner_of(catalog, clue), clue);
		if (causes[clue->cause]->covers != COVERS_LATE_TIMER)
			add_entry(clues, ANYWHERE, 0, clue);
		if (clue->scope == SCOPE_CPU)
			add_entry(clues, ANY_CPU, cpu_host(clue->cpu), clue);
	}
	return clues;
}

static void clues_free(void *data)
{
	struct clues *clues = data;

	for (size_t scope = 0; scope <= ANYWHERE; scope++)
		g_clear_pointer(&clues->by_owner[scope], g_hash_table_unref);
	g_array_unref(clues->list);
	g_free(clues);
}

static bool is_sound(const struct clue_record *clue)
{
	return cause_by_id(clue->cause) && (uint64_t)clue->scope <= SCOPE_PRIVATE &&
	       is_time(clue->head.ts) && is_time(clue->head.dur) && clue->head.dur >= 0;
}

static GArray *read_stored(struct store *store)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct clue_record));
	struct scan scan = scan_all();
	struct cursor *cursor = cursor_open(store, table_named("clues"), &scan, NULL);

	for (const struct clue_record *clue; (clue = (const void *)cursor_next(cursor));)
		if (is_sound(clue))
			g_array_append_vals(list, clue, 1);
	cursor_close(cursor, NULL);
	return list;
}

static const struct clues *cached(struct store *store, struct catalog_cache *cache,
				  GArray *(*gather)(struct store *store))
{
	g_mutex_lock(&cache->lock);
	if (!cache->data) {
		cache->free = clues_free;
		g_atomic_pointer_set(&cache->data, clues_new(store->catalog, gather(store)));
	}
	g_mutex_unlock(&cache->lock);
	return cache->data;
}

static GArray *run_searches(struct store *store)
{
	GArray *list =
		g_array_copy(cached(store, &store->catalog->stored_clues, read_stored)->list);

	store->skips_searches = true;
	for (uint8_t id = 1; id <= cause_count; id++)
		if (causes[id]->search && store->catalog->trace.checked & INT64_C(1) << id)
			causes[id]->search(store, id, list);
	store->skips_searches = false;
	return list;
}

const struct clues *clues_of(struct store *store)
{
	struct catalog *catalog = store->catalog;
	const struct clues *all = g_atomic_pointer_get(&catalog->all_clues.data);

	if (all)
		return all;
	if (store->skips_searches || !catalog->trace.complete || is_cut(catalog))
		return cached(store, &catalog->stored_clues, read_stored);
	return cached(store, &catalog->all_clues, run_searches);
}

const GArray *clues_list(const struct clues *clues)
{
	return clues->list;
}

/* Walks the clues of one owner that end after a time, in the order in which they begin. */
struct overlap {
	const struct entry *first, *at, *end;
	int64_t from;
};

static struct overlap overlap_of(const struct clues *clues, unsigned scope, int64_t owner,
				 int64_t from)
{
	const GArray *entries =
		clues->by_owner[scope] ? g_hash_table_lookup(clues->by_owner[scope], &owner) : NULL;

	if (!entries)
		return (struct overlap){ 0 };

	const struct entry *first = (const void *)entries->data;
	guint low = 0;

	for (guint high = entries->len; low < high;) {
		guint middle = (low + high) / 2;

		if (first[middle].reach <= from)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct overlap){ first, first + low, first + entries->len, from };
}

/* The next that begins before `to`. */
static const struct clue_record *overlap_next(struct overlap *overlap, int64_t to)
{
	while (overlap->at != overlap->end && overlap->at->clue->head.ts < to)
		if (end_of(overlap->at++->clue) > overlap->from)
			return overlap->at[-1].clue;
	return NULL;
}

/* From when a cause may claim the interval. Its end if never. */
static int64_t covered_from(const struct interval *interval, unsigned covers)
{
	const struct interval_info *info = &interval->info;
	int64_t late = info_detail(info, WAKE_TIMER);
	unsigned kind = state_is_wait(info->state)     ? COVERS_WAITING
			: info->state == STATE_READY   ? COVERS_READY
			: info->state == STATE_IRQ     ? COVERS_INTERRUPTED
			: info->state == STATE_UNKNOWN ? 0
						       : COVERS_RUNNING;

	if (covers & kind)
		return interval->ts;
	return kind == COVERS_WAITING && covers & COVERS_LATE_TIMER && late > 0
		       ? interval->end - late
		       : interval->end;
}

static bool outranks(const struct clue_record *clue, const struct clue_record *other)
{
	return !other || (clue->cause == other->cause ? clue < other : clue->cause < other->cause);
}

static struct blame blame_of(const struct clue_record *clue, struct blame label)
{
	if (label.cause != clue->cause)
		return (struct blame){ (uint8_t)clue->cause, (uint8_t)clue->evidence,
				       (uint8_t)clue->proof, (uint32_t)clue->object,
				       (uint32_t)clue->culprit };
	label.culprit = clue->culprit ? (uint32_t)clue->culprit : label.culprit;
	label.object = label.object ? label.object : (uint32_t)clue->object;
	return label;
}

struct claim cause_of(const struct clues *clues, const struct thread_entry *thread,
		      const struct interval *interval, int64_t ts, int64_t to)
{
	const int64_t owners[SCOPES] = { thread->id, process_of(thread), interval->info.cpu,
					 thread->host };
	struct blame label = cause_by_id(interval->info.blame.cause) ? interval->info.blame
								     : (struct blame){ 0 };
	struct claim claim = { label, NULL, MIN(to, interval->end) };

	for (enum clue_scope scope = 0; scope < SCOPES; scope++) {
		struct overlap overlap = overlap_of(clues, scope, owners[scope], ts);

		for (const struct clue_record *clue;
		     (clue = overlap_next(&overlap, claim.until));) {
			int64_t from = MAX(covered_from(interval, causes[clue->cause]->covers),
					   clue->head.ts);

			if (from >= MIN(end_of(clue), interval->end) ||
			    (label.cause && label.cause < clue->cause))
				continue;
			claim.until = MIN(claim.until, from > ts ? from : end_of(clue));
			if (from <= ts && outranks(clue, claim.clue))
				claim.clue = clue;
		}
	}
	if (claim.clue)
		claim.blame = blame_of(claim.clue, label);
	return claim;
}

struct claim cause_of_most(const struct clues *clues, const struct thread_entry *thread,
			   const struct interval *interval)
{
	struct claim best = cause_of(clues, thread, interval, interval->ts, FOREVER);

	if (best.until >= interval->end)
		return best;

	int64_t times[MAX_CAUSES + 1] = { 0 };

	for (int64_t ts = interval->ts; ts < interval->end;) {
		struct claim claim = cause_of(clues, thread, interval, ts, FOREVER);

		times[claim.blame.cause] += claim.until - ts;
		if (times[claim.blame.cause] > times[best.blame.cause])
			best = claim;
		ts = claim.until;
	}
	return best;
}

struct clueless clueless_around(const struct clues *clues, int64_t ts)
{
	struct overlap later = overlap_of(clues, ANYWHERE, 0, ts);

	if (!later.at)
		return (struct clueless){ 0, INT64_MAX };
	return (struct clueless){ later.at != later.first ? later.at[-1].reach : 0,
				  later.at != later.end ? later.at->clue->head.ts : INT64_MAX };
}

bool clues_overlap(const struct clues *clues, const struct thread_entry *thread,
		   const struct stall_record *stall)
{
	const int64_t owners[] = { thread->id, process_of(thread), NONE, thread->host,
				   thread->host };
	const unsigned absent = stall->has_late_timer ? 0 : COVERS_LATE_TIMER;

	for (unsigned scope = 0; scope <= ANY_CPU; scope++) {
		struct overlap overlap = overlap_of(clues, scope, owners[scope], stall->head.ts);

		for (const struct clue_record *clue;
		     (clue = overlap_next(&overlap, stall->head.ts + stall->head.dur));)
			if (clue->cause <= stall->cause && causes[clue->cause]->covers & ~absent)
				return true;
	}
	return false;
}

bool clue_may_claim(const struct catalog *catalog, const struct clue_record *clue,
		    const struct thread_entry *thread)
{
	if (thread->flags & THREAD_IDLE || thread->ts >= end_of(clue) ||
	    thread_end(catalog, thread) <= clue->head.ts)
		return false;
	if (clue->scope == SCOPE_CPU || clue->scope == SCOPE_HOST)
		return thread->host == cpu_host(clue->cpu);
	return owner_of(catalog, clue) ==
	       (clue->scope == SCOPE_PROCESS ? process_of(thread) : thread->id);
}
