#include "model/delegation.h"

#define ENTRIES (1 << 14)
#define RECENT_THREADS 4096
#define MOST_DEPTH 64
/* path.c looks only so far back for the start of a relay's run. */
#define MOST_RELAY_ENTRIES 64
/* Each entry allows this many more steps, so that the cost stays in proportion to the trace. */
#define STEPS_PER_ENTRY 16
/* A query follows the waits of a sum that lies partly in its range, so sums stay short. */
#define SUM_EVENTS 65536

enum pause {
	PAUSE_OTHER,   /* ready, interrupted, or of no length */
	PAUSE_WAIT,    /* or unknown; the path does not go on */
	PAUSE_WOKEN,   /* it goes on in the peer */
	PAUSE_RELAYED, /* it goes on in the peer's last run */
	PAUSE_UNBORN,  /* it goes on in the parent */
	PAUSE_UNSETTLED,
};

/* A run of one thread, which may be empty, and the pause after it. */
struct entry {
	int64_t runs_from, ts, end;
	int64_t process;
	uint32_t previous, peer; /* how many entries earlier those are, or 0 */
	enum pause pause;
};

struct delegation {
	struct entry entries[ENTRIES]; /* a ring, by their numbers, which start at 1 */
	uint64_t count;
	int64_t allowance;
	int64_t doubtful_until;
	struct thread_history *threads[RECENT_THREADS]; /* by the low bits of their ids */
};

struct delegation *delegation_new(void)
{
	return g_new0(struct delegation, 1);
}

static int64_t process_of(const struct thread_history *thread)
{
	return thread->row->pid == NONE ? -thread->row->id
					: thread->row->host << 32 | (uint32_t)thread->row->pid;
}

static uint32_t distance(uint64_t number, uint64_t earlier)
{
	return earlier ? (uint32_t)MIN(number - earlier, ENTRIES) : 0;
}

static uint64_t add_entry(struct delegation *all, struct thread_history *thread, int64_t ts,
			  int64_t end, enum pause pause, uint64_t peer)
{
	uint64_t number = ++all->count;

	all->entries[number % ENTRIES] = (struct entry){ MIN(thread->runs_from, ts),
							 ts,
							 end,
							 process_of(thread),
							 distance(number, thread->last),
							 distance(number, peer),
							 pause };
	__builtin_prefetch(&all->entries[(number + 8) % ENTRIES], 1);
	all->allowance = MIN(all->allowance + STEPS_PER_ENTRY, (int64_t)STEPS_PER_ENTRY * ENTRIES);
	thread->runs_from = end;
	return thread->last = number;
}

static struct thread_history *find_thread(const struct delegation *all, int64_t id)
{
	struct thread_history *thread = all->threads[id % RECENT_THREADS];

	return thread && thread->row->id == id ? thread : NULL;
}

/* An entry from which the thread's history up to `ts` can be read, or 0. It may be NULL. */
static uint64_t entry_until(struct delegation *all, struct thread_history *thread, int64_t ts)
{
	if (!thread)
		return 0;

	int64_t known = MAX(thread->lane->end, thread->runs_from);

	if (known < ts && info_is_running(thread->now))
		known = ts;
	else if (known < ts && thread->now->state != STATE_IRQ)
		return 0;
	return add_entry(all, thread, known, known, PAUSE_OTHER, 0);
}

static NEVER_INLINE void begin(struct delegation *all, struct thread_history *thread)
{
	uint64_t parent = entry_until(all, find_thread(all, thread->row->parent), thread->row->ts);

	thread->has_begun = true;
	add_entry(all, thread, 0, thread->row->ts,
		  !thread->row->parent ? PAUSE_WAIT
		  : parent             ? PAUSE_UNBORN
				       : PAUSE_UNSETTLED,
		  parent);
}

struct walk {
	struct delegation *all;
	int64_t process, running;
	int depth;
};

/* Adds the run of an entry, as far as it lies in [from, to). */
static inline void add_run(struct walk *walk, const struct entry *entry, int64_t from, int64_t to)
{
	if (entry->process != walk->process)
		walk->running += MAX(MIN(entry->ts, to) - MAX(entry->runs_from, from), 0);
}

/* NULL if it is too old, or if too many steps were taken lately. */
static inline const struct entry *visit(struct delegation *all, uint64_t number)
{
	if (all->count - number >= ENTRIES || !all->allowance)
		return NULL;
	all->allowance--;
	return &all->entries[number % ENTRIES];
}

/* A relay's part is its last run. Each of these is false if the history does not settle it. */
static bool walk_relay(struct walk *walk, uint64_t number, int64_t from, int64_t to)
{
	const struct entry *entry;

	for (int steps = 0; steps < MOST_RELAY_ENTRIES && (entry = visit(walk->all, number));
	     steps++) {
		if (entry->pause != PAUSE_OTHER)
			return true;
		add_run(walk, entry, from, to);
		if (entry->runs_from <= from || !entry->previous)
			return true;
		number -= entry->previous;
	}
	return false;
}

/* A thread's part of [from, to). Its own waits are followed only if they end before `woke_at`. */
/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it. */
static bool walk_back(struct walk *walk, uint64_t number, int64_t from, int64_t to, int64_t woke_at)
{
	for (const struct entry *entry; (entry = visit(walk->all, number));
	     number -= entry->previous) {
		int64_t start = MAX(entry->ts, from), end = MIN(entry->end, to);
		bool is_unborn = entry->pause == PAUSE_UNBORN;

		if (entry->pause > PAUSE_WAIT && start < end &&
		    (is_unborn || entry->end < woke_at)) {
			if (entry->pause == PAUSE_UNSETTLED || walk->depth++ == MOST_DEPTH ||
			    !(entry->pause == PAUSE_RELAYED
				      ? walk_relay(walk, number - entry->peer, start, end)
				      : walk_back(walk, number - entry->peer, start, end,
						  is_unborn ? MIN(woke_at, entry->end + 1)
							    : entry->end)))
				return false;
			walk->depth--;
		}
		add_run(walk, entry, from, to);
		if (entry->runs_from <= from || !entry->previous)
			return true;
	}
	return false;
}

void delegation_flush(struct model *model, struct thread_history *thread)
{
	struct delegation_record *sum = &thread->sum;

	if (sum->head.thread)
		writer_record(model->writer, SERIES_DELEGATIONS, &sum->head);
	sum->head.thread = 0;
}

/* The thread's latest entry is a wait that another process ended. */
static void add_wait(struct model *model, struct thread_history *thread, int64_t ts, int64_t end)
{
	struct walk walk = { model->delegation, process_of(thread) };
	bool is_settled = walk_back(&walk, thread->last, ts, end, INT64_MAX);

	if (is_settled != (thread->sum.running != NONE) || model->event_count >= thread->sum_due)
		delegation_flush(model, thread);
	if (!thread->sum.head.thread) {
		thread->sum = (struct delegation_record){ { ts, 0, thread->row->id, 0 },
							  is_settled ? 0 : NONE };
		thread->sum_due = model->event_count + SUM_EVENTS;
	}
	thread->sum.head.dur = end - thread->sum.head.ts;
	thread->sum.running += is_settled ? walk.running : 0;
}

static enum pause pause_for(const struct interval_info *info, const struct thread_history *peer)
{
	if (info->source == WAKE_THREAD || info->source == WAKE_FORK)
		return PAUSE_WOKEN;
	return peer->row->flags & THREAD_KERNEL && info_detail(info, WAKE_TIMER) == NONE &&
			       info_detail(info, WAKE_NETWORK) == NONE
		       ? PAUSE_RELAYED
		       : PAUSE_UNSETTLED;
}

/* Nothing is reported for the kernel's threads, but a new one may go on to run a program. */
bool delegation_follows(const struct thread_history *thread)
{
	return !(thread->row->flags & THREAD_KERNEL) || thread->row->flags & THREAD_FORKED;
}

void delegation_pause(struct model *model, struct thread_history *thread,
		      const struct interval_info *info, int64_t until)
{
	struct delegation *all = model->delegation;
	const int64_t ts = thread->lane->end;
	bool is_wait = state_is_wait(info->state);

	if (G_UNLIKELY(!thread->has_begun))
		begin(all, thread);
	/* It was taken to run when it woke another, and now turns out not to have. */
	if (G_UNLIKELY(ts < thread->runs_from))
		all->doubtful_until = MAX(model->now, until);
	all->threads[thread->row->id % RECENT_THREADS] = thread;
	if (!is_wait || !info->peer || info->peer == thread->row->id) {
		if (is_wait || info->state == STATE_UNKNOWN)
			add_entry(all, thread, ts, until, PAUSE_WAIT, 0);
		else if (ts > thread->runs_from)
			add_entry(all, thread, ts, until, PAUSE_OTHER, 0);
		thread->runs_from = until;
		return;
	}

	struct thread_history *peer = find_thread(all, info->peer);
	uint64_t link = entry_until(all, peer, until);

	add_entry(all, thread, ts, until, link ? pause_for(info, peer) : PAUSE_UNSETTLED, link);
	if (delegation_follows(thread) && !(peer && process_of(thread) == process_of(peer)))
		add_wait(model, thread, ts, until);
}

void delegation_doubt(struct model *model, const struct thread_history *thread)
{
	if (thread->has_begun)
		model->delegation->doubtful_until = model->now;
}

void delegation_forget(struct model *model, const struct thread_history *thread)
{
	struct thread_history **recent =
		&model->delegation->threads[thread->row->id % RECENT_THREADS];

	*recent = *recent == thread ? NULL : *recent;
}

void delegation_finish(struct model *model)
{
	struct delegation_record doubt = { { 0, model->delegation->doubtful_until, 0, 0 }, NONE };

	if (doubt.head.dur)
		writer_record(model->writer, SERIES_DELEGATIONS, &doubt.head);
}
