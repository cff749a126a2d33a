/* Threads wait for each other's locks in a circle, until the trace ends. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "model/io/file_locks.h"
#include "model/io/wait_names.h"
#include "model/labels.h"
#include "model/net/serving.h"
#include "model/process/futexes.h"
#include "model/sched/waits.h"

#define MOST_WAITERS 512

struct waiter {
	struct thread *thread;
	uint64_t lock;
	int64_t name;
	struct waiter *holder; /* of its lock, if that thread waits too; else NULL */
};

enum {
	IN_CIRCLE,
	BEHIND_CIRCLE
};

/* A clue's figures. */
enum {
	HELD,
	MEMBERS
};

static struct tracker tracker;

static bool is_stuck(const struct model *model, const struct thread *thread, int64_t ts)
{
	return !thread->cpu && state_is_wait(thread->now.state) &&
	       waits_known_until(thread, ts) == ts && thread->last_out != NONE &&
	       ts - thread->last_out >= tracker_floor(model, &tracker);
}

static bool is_mutex_waiter(const struct thread *thread)
{
	return futex_is_mutex_wait(thread) ||
	       (call_kind(thread) == CALL_FUTEX &&
		(futex_use_of(thread).is_lock || (thread->call.is_lock && is_mid_request(thread))));
}

static struct waiter *waiter_for(GArray *waiters, const struct thread *thread)
{
	for (guint i = 0; i < waiters->len; i++)
		if (g_array_index(waiters, struct waiter, i).thread == thread)
			return &g_array_index(waiters, struct waiter, i);
	return NULL;
}

/* Without pids, threads of one name are taken for one process's. */
static bool are_siblings(const struct thread *a, const struct thread *b)
{
	return in_same_process(a, b) || (may_share_memory(a, b) && a->row.name == b->row.name);
}

static bool is_rival(const struct waiter *a, const struct waiter *b)
{
	return call_kind(b->thread) == CALL_FUTEX && a->lock != b->lock &&
	       are_siblings(a->thread, b->thread);
}

/* A thread holds locks while it serves a request, and has likely fought for this one before. */
static int likelihood(const struct waiter *holder, const struct waiter *waiter)
{
	return 2 * is_mid_request(holder->thread) +
	       futex_is_known_to(waiter->thread, holder->thread);
}

static bool holds_another(const GArray *waiters, const struct waiter *holder, uint64_t lock)
{
	for (guint i = 0; i < waiters->len; i++)
		if (g_array_index(waiters, struct waiter, i).holder == holder &&
		    g_array_index(waiters, struct waiter, i).lock != lock)
			return true;
	return false;
}

/*
 * No event shows who takes a free mutex. Of the threads that wait for another, this is the
 * likeliest.
 */
static struct waiter *guess_holder(GArray *waiters, const struct waiter *waiter)
{
	struct waiter *best = NULL;
	int best_score = 0;

	for (guint i = 0; i < waiters->len; i++) {
		struct waiter *other = &g_array_index(waiters, struct waiter, i);
		int score = likelihood(other, waiter) +
			    (holds_another(waiters, other, waiter->lock) ? 0 : 4);

		if (other->lock == waiter->lock && other->holder &&
		    are_siblings(other->thread, waiter->thread))
			return other->holder;
		if (is_rival(waiter, other) &&
		    (!best || score > best_score ||
		     (score == best_score && other->thread->last_out < best->thread->last_out))) {
			best = other;
			best_score = score;
		}
	}
	return best;
}

/* A sibling that has been in a request or in the kernel all the while may simply hold the mutex. */
static bool has_other_suspect(const GPtrArray *threads, const struct waiter *waiter)
{
	for (guint i = 0; i < threads->len; i++) {
		const struct thread *other = threads->pdata[i];
		int64_t since = waiter->thread->last_out;

		if (!are_siblings(other, waiter->thread) || is_mutex_waiter(other))
			continue;
		if ((is_mid_request(other) && serving_since(other) < since) ||
		    (other->lane.end < since && (other->now.state == STATE_DISK_SLEEPING ||
						 other->now.state == STATE_STOPPED)) ||
		    (futex_is_known_to(waiter->thread, other) &&
		     (other->cpu || other->now.state == STATE_READY)))
			return true;
	}
	return false;
}

static int compare_waits(const void *a, const void *b)
{
	return compare_ints(((const struct waiter *)a)->thread->last_out,
			    ((const struct waiter *)b)->thread->last_out);
}

static int compare_ids(const void *a, const void *b)
{
	return compare_ints(thread_id(((const struct waiter *)a)->thread),
			    thread_id(((const struct waiter *)b)->thread));
}

/* Guessing holders is slow. A circle forms before others queue behind it, so the oldest stay. */
static void limit_waiters(GArray *waiters)
{
	g_array_sort(waiters, compare_waits);
	g_array_set_size(waiters, MIN(waiters->len, MOST_WAITERS));
	g_array_sort(waiters, compare_ids);
}

static GArray *list_waiters(struct model *model, const GPtrArray *threads, int64_t ts)
{
	GArray *waiters = g_array_new(FALSE, FALSE, sizeof(struct waiter));

	for (guint i = 0; i < threads->len; i++) {
		struct thread *thread = threads->pdata[i];
		struct file_lock lock = file_lock_wanted(thread);

		if (!is_stuck(model, thread, ts))
			continue;
		if (lock.key)
			g_array_append_vals(waiters,
					    &(struct waiter){ thread, lock.key, lock.name }, 1);
		else if (is_mutex_waiter(thread))
			g_array_append_vals(
				waiters,
				&(struct waiter){ thread, (uint64_t)thread->call.flags,
						  futex_name(model, (uint64_t)thread->call.flags) },
				1);
	}
	limit_waiters(waiters);
	return waiters;
}

/* Following holders from any waiter ends in a circle or at a thread that does not wait. */
static struct waiter *circle_ahead(const GArray *waiters, struct waiter *waiter)
{
	for (guint step = 0; waiter && step < waiters->len; step++)
		waiter = waiter->holder;
	return waiter;
}

static void add_clue(struct model *model, const struct waiter *waiter, const struct waiter *member,
		     int64_t ts)
{
	const struct thread *thread = waiter->thread;
	struct clue_record clue = {
		{ thread->last_out, ts - thread->last_out, thread_id(thread), 0 },
		.cause = CAUSE_DEADLOCK,
		.cpu = NO_CPU,
		.culprit = thread_id(waiter->holder->thread),
		.object = waiter->name,
		.evidence = call_kind(thread) == CALL_FUTEX ? EVIDENCE_INFERRED : EVIDENCE_SEEN,
		.proof = BEHIND_CIRCLE
	};
	const struct waiter *each = member;

	do {
		if (each->holder == waiter) {
			clue.proof = IN_CIRCLE;
			clue.figures[HELD] = each->name;
		}
		clue.figures[MEMBERS]++;
		each = each->holder;
	} while (each != member);
	clue_add(model, clue);
}

static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	g_autoptr(GPtrArray) threads = threads_alive(model, machine);
	g_autoptr(GArray) waiters = list_waiters(model, threads, ts);

	for (guint i = 0; i < waiters->len; i++) {
		struct waiter *waiter = &g_array_index(waiters, struct waiter, i);

		if (call_kind(waiter->thread) != CALL_FUTEX)
			waiter->holder =
				waiter_for(waiters, file_lock_holder(machine, waiter->lock));
		else if (!has_other_suspect(threads, waiter))
			waiter->holder = guess_holder(waiters, waiter);
	}
	for (guint i = 0; i < waiters->len; i++) {
		struct waiter *waiter = &g_array_index(waiters, struct waiter, i);
		const struct waiter *member = circle_ahead(waiters, waiter);

		if (member)
			add_clue(model, waiter, member, ts);
	}
}

static struct tracker tracker = { .finish = finish };

/* A thread that only queues behind the circle may have waited longest, but does not lead. */
static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	for (size_t i = PROOF_ROWS; i--;)
		if (finding->proofs[i].head.id && finding->proofs[i].proof == IN_CIRCLE)
			finding->worst = finding->proofs[i];
	finding->total = finding->worst.head.dur;
	finding->severity = SEVERITY_PROBLEM;
	finding->score = MAX(finding->score, DEATH_SCORE / 4);
	return true;
}

const struct cause cause_deadlock = {
	.needs = NEEDS_SYSCALLS,
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 500 * MILLISECOND,
	.floor = 500 * MILLISECOND,
	.root = ROOT_SERVICE,
	.resource = RESOURCE_LOCK,
	.judge = judge,
	.clause = "was in a deadlock, waiting for {object|a lock}[ that {culprit} holds]",
	.summary = "{victim} is deadlocked, in a circle of {1:count}: it [holds {0:name} and "
		   "]waits for {object|a lock}, which {culprit} holds",
	.proofs =
		(const char *const[]){
			[IN_CIRCLE] = "{victim} holds {0:name|a lock} and waits for "
				      "{object|another}, which {culprit} holds",
			[BEHIND_CIRCLE] = "{victim} queues behind the circle for {object|a lock}, "
					  "which {culprit} holds",
			NULL,
		},
	.advice = "Take these locks in one order everywhere. Get each thread's stack before a "
		  "restart: gdb -p {tid}",
	.manual = "Threads wait for each other's locks in a circle, for the last half second of "
		  "the trace or longer. The culprit is the next in the circle, and the object is "
		  "the lock. No event shows who takes a free mutex, so for mutexes the circle is "
		  "inferred.",
};
