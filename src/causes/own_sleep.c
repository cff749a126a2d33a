/* A thread slept for a fixed time while another waited for it. */
#include "analysis/clues.h"
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"
#include "analysis/tree.h"
#include "causes/ids.h"
#include "model/io/files.h"
#include "model/labels.h"

/* A thread's sleeps since `client` last asked it for something. */
struct sleeps {
	int64_t from, to; /* of the longest */
	int64_t total;
	uint32_t client;
};

/* A clue is the longest sleep. These are its figures. */
enum {
	SLEPT,
	WAITER,
	SLEPT_IN_ALL
};

static struct tracker tracker;

static struct sleeps *sleeps_of(const struct thread *thread)
{
	return thread_state(thread, &tracker);
}

static void add_sleep(struct sleeps *sleeps, int64_t from, int64_t to)
{
	sleeps->total += to - from;
	if (to - from > sleeps->to - sleeps->from) {
		sleeps->from = from;
		sleeps->to = to;
	}
}

/*
 * A client that sleeps between requests looks just like a server that sleeps before it answers,
 * so over a socket it must be known which is which.
 */
static bool is_answering(const struct thread *sleeper, const struct thread *waiter)
{
	const struct file_use *out = files_in_use(sleeper), *in = files_in_use(waiter);

	if (!out || !out->file || out->file->type == FILE_PIPE)
		return true;
	if (out->file->side)
		return out->file->side == SIDE_SERVER;
	return in && in->file && in->file->side == SIDE_CLIENT;
}

/*
 * Blames the sleeper only if the waiter sent it a request, wants its lock or awaits its exit. An
 * idle worker loses no time.
 */
static void blame_sleeper(struct model *model, const struct wait_end *end)
{
	const struct thread *sleeper = end->by, *waiter = end->thread;
	struct sleeps *sleeps = sleeps_of(sleeper);
	int64_t from = MAX(sleeps->from, end->from), slept = sleeps->total - (from - sleeps->from);
	bool has_asked = (sleeps->client == thread_id(waiter) && is_answering(sleeper, waiter)) ||
			 is_lock_wait(waiter) ||
			 (call_kind(waiter) == CALL_WAIT && sleeper->is_exiting);

	/* LTTng's own threads in a program are woken as it exits. */
	if (!has_asked || is_tracer_helper(waiter->comm))
		return;
	if (sleeps->to > from && slept >= tracker_floor(model, &tracker))
		clue_add(model,
			 (struct clue_record){ { from, sleeps->to - from, thread_id(sleeper), 0 },
					       { [SLEPT] = MIN(slept, end->ts - end->from),
						 [WAITER] = thread_id(waiter) },
					       CAUSE_OWN_SLEEP,
					       .cpu = NO_CPU,
					       .culprit = thread_id(sleeper) });
	*sleeps = (struct sleeps){ 0 };
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	const struct thread *thread = end->thread;

	if (!end->has_start)
		return;
	if (end->waker.source == WAKE_TIMER && call_kind(thread) == CALL_SLEEP)
		add_sleep(sleeps_of(thread), end->from, end->ts);
	if (!end->by)
		return;
	if (sleeps_of(end->by)->total)
		blame_sleeper(model, end);
	if (thread->now.state == STATE_SLEEPING && call_kind(thread) != CALL_WAIT)
		*sleeps_of(thread) = (struct sleeps){ .client = thread_id(end->by) };
}

static void on_fork(struct model *model G_GNUC_UNUSED, struct thread *parent, struct thread *child)
{
	sleeps_of(child)->client = thread_id(parent);
}

static struct tracker tracker = { .size.thread = sizeof(struct sleeps),
				  .forks = on_fork,
				  .wait_ends = on_wait_end };

static bool is_by_lttng(struct store *store, const struct thread_entry *thread)
{
	const struct host_row *host = catalog_row(store->catalog, ROWS_HOSTS, thread->host);

	return host && g_str_has_prefix(store_string_or(store, host->tracer, ""), "lttng");
}

/* As in "lttng start; sleep 10; lttng stop", which is how long to record. */
static bool paces_recording(struct store *store, const struct instance *sleep)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, sleep->culprit);

	if (!g_str_equal(store_string_or(store, thread->name, ""), "sleep"))
		return false;
	/* ftrace is started and stopped by writing to a file, so no command of its own shows. */
	if (!is_by_lttng(store, thread) && sleep->head.dur >= store->catalog->trace.until / 10 * 9)
		return true;
	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++)
		if (thread->parent == sleep->head.thread && is_tracer(store, thread))
			return true;
	return false;
}

/* As in "while sleep 5; do ...; done": a script that never ends sleeps between its rounds. */
static bool is_periodic(struct store *store, const struct finding *finding)
{
	const struct thread_entry *sleeper = catalog_thread(store->catalog, finding->worst.culprit),
				  *waiter = catalog_thread(store->catalog,
							   finding->worst.head.thread);

	return finding->count > 1 && sleeper->parent == waiter->id &&
	       !(waiter->flags & THREAD_DEAD) &&
	       g_str_equal(store_string_or(store, sleeper->name, ""), "sleep");
}

static bool judge(const struct search *search, struct finding *finding)
{
	struct instance *worst = &finding->worst;

	finding->kind = FINDING_FIXED_SLEEP;
	finding->total = finding->amount;
	finding->score = finding->total / 2;
	if (finding->total > worst->head.dur + worst->head.dur / 100)
		worst->figures[SLEPT_IN_ALL] = finding->total;
	return finding->total >= cause_threshold(CAUSE_OWN_SLEEP) &&
	       !is_tracer(search->store, catalog_thread(search->store->catalog, worst->culprit)) &&
	       !paces_recording(search->store, worst) && !is_periodic(search->store, finding);
}

/* The clues are on the sleepers' lanes, but the victims are those who waited for them. */
static void find(struct search *search, uint8_t cause)
{
	const struct catalog *catalog = search->store->catalog;
	const GArray *clues = clues_list(clues_of(search->store));
	struct folds folds = { 0 };

	for (guint i = 0; i < clues->len; i++) {
		struct instance sleep =
			instance_of_clue(&g_array_index(clues, struct clue_record, i));
		const struct thread_entry *sleeper = catalog_thread(catalog, sleep.culprit),
					  *waiter = catalog_thread(catalog, sleep.figures[WAITER]);

		if (sleep.cause != cause || !sleeper || !waiter ||
		    !scan_overlaps(search->scan, &sleep.head) ||
		    !(search_covers(search, sleeper->id) || search_covers(search, waiter->id)))
			continue;
		sleep.head.thread = waiter->id;
		folds_add(&folds, hash_step(key_by_name(sleeper), waiter->name) | 1, &sleep);
	}
	search_keep(search, &folds, BY_TOTAL, judge);
}

#define SLEEP "{culprit} slept for a fixed {dur}[ in {culprit_stack}] while {victim} waited for it"

const struct cause cause_own_sleep = {
	.needs = NEEDS_SYSCALLS,
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 50 * MILLISECOND,
	.floor = 10 * MILLISECOND,
	.former_key = "fixed_sleep",
	.root = ROOT_NONE,
	.traits = TRAIT_STATE_WORDS | TRAIT_OWN_DOING,
	.find = find,
	.clause = "chose to sleep while another thread waited for it",

	.summary = SLEEP "[; such sleeps took {2:time} in all]",
	.proofs = (const char *const[]){ SLEEP, NULL },
	.advice = "Make {culprit} wait for the event that it needs, and not for a fixed time",
	.manual = "A thread slept for a fixed time while another waited for its answer, its lock "
		  "or its exit. "
		  "The culprit is the sleeper.",
};
