/* A thread waited for a mutex, a semaphore or a lock of its runtime's or its database's. */
#include "causes/ids.h"
#include "causes/lock_waits.h"
#include "model/io/wait_names.h"
#include "model/labels.h"
#include "model/net/serving.h"
#include "model/process/futexes.h"

static const char semaphore_calls[] = "semop semtimedop";
static const char signal_calls[] = "kill tkill tgkill";

struct locking {
	struct last_lock_wait last;
	int64_t timeouts_from;     /* when this request's time-outs in a row began, or 0 */
	bool waits_for_semaphores; /* so one that it raises is a lock, and no queue of work */
};

static struct tracker tracker;

static struct locking *locking_of(const struct thread *thread)
{
	return thread_state(thread, &tracker);
}

static bool is_in(const struct thread *thread, const char *calls)
{
	return thread->in_call && has_word(calls, slice_of(thread->call.text));
}

/*
 * A thread in the middle of a request has nothing to gain from another server's thread but what
 * that one holds. A pool's worker, which hands back a result, reads no requests of its own.
 */
static bool is_released_by_peer(const struct wait_end *end)
{
	const struct thread *by = end->by;

	return by && is_server(by) &&
	       (call_kind(by) == CALL_FUTEX || is_in(by, semaphore_calls) ||
		is_in(by, signal_calls));
}

/* NONE if the wait is for no lock. */
static int64_t proof_of(const struct wait_end *end, struct futex_use use)
{
	const struct thread *thread = end->thread;
	bool is_certain = is_lock_wait(thread) && (end->by || futex_is_mutex_wait(thread));

	if (is_mid_request(thread) && (is_certain || use.takes_turns || is_released_by_peer(end)))
		return LOCK_IN_REQUEST;
	if (is_certain)
		return end->is_open ? LOCK_AT_END : LOCK_BY_CALL;
	if (end->by && (use.is_lock || (is_in(thread, semaphore_calls) &&
					locking_of(end->by)->waits_for_semaphores)))
		return LOCK_BY_USE;
	return NONE;
}

/* A database checks for deadlocks at a time-out, and then waits on. */
static int64_t start_of(const struct wait_end *end)
{
	int64_t from = locking_of(end->thread)->timeouts_from;

	return is_mid_request(end->thread) && from >= serving_since(end->thread) && from
		       ? from
		       : end->from;
}

static void blame(struct model *model, const struct wait_end *end, int64_t proof)
{
	struct thread *thread = end->thread;
	int64_t from = start_of(end);
	uint32_t culprit = end->by ? lock_culprit(end, from, &locking_of(end->by)->last, 90)
				   : futex_likely_holder(thread);
	enum evidence evidence = is_lock_wait(thread) ? EVIDENCE_SEEN : EVIDENCE_INFERRED;
	uint64_t address = call_kind(thread) == CALL_FUTEX ? (uint64_t)thread->call.flags : 0;
	/*
	 * A condition variable takes turns between its two futexes, and is one lock all the same.
	 */
	uint32_t object =
		futex_name(model, is_lock_wait(thread) || proof == LOCK_BY_USE
					  ? address
					  : address >> FUTEX_PAIR_BITS << FUTEX_PAIR_BITS);

	locking_of(thread)->last = (struct last_lock_wait){ from, end->ts, culprit };
	if (from == end->from)
		label_interval(thread, (struct blame){ CAUSE_LOCK, evidence, (uint8_t)proof, object,
						       culprit });
	else
		clue_add(model,
			 (struct clue_record){ { from, end->ts - from, thread_id(thread), 0 },
					       .cause = CAUSE_LOCK,
					       .cpu = NO_CPU,
					       .culprit = culprit,
					       .object = object,
					       .evidence = evidence,
					       .proof = proof });
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	const struct thread *thread = end->thread;
	struct locking *own = locking_of(thread);

	if (!end->has_start || (call_kind(thread) == CALL_POLL && !is_mid_request(thread)))
		return;

	const struct thread *user = call_kind(thread) == CALL_FUTEX || !end->by ? thread : end->by;
	const struct futex_use none = { 0 },
			       use = call_kind(thread) == CALL_POLL ? none : futex_use_of(user);
	int64_t proof = proof_of(end, use);

	own->waits_for_semaphores |= call_kind(thread) == CALL_OTHER;
	if (proof != NONE && end->ts - end->from >= tracker_floor(model, &tracker))
		blame(model, end, proof);
	own->timeouts_from = proof == NONE && end->waker.source == WAKE_TIMER ? start_of(end) : 0;
}

static struct tracker tracker = {
	.size.thread = sizeof(struct locking),
	.waits.calls = "futex futex_time64 futex_waitv futex_wait semop semtimedop poll ppoll "
		       "epoll_wait epoll_pwait",
	.wait_ends = on_wait_end,
};

#define WAIT "{victim} waited {dur} in {call}[, behind {culprit}]"

const struct cause cause_lock = {
	.needs = NEEDS_SYSCALLS,
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 20 * MILLISECOND,
	.floor = 20 * MICROSECOND,
	.former_key = "lock_convoy",
	.root = ROOT_OBJECT_IN_PROCESS,
	.resource = RESOURCE_LOCK,
	.traits = TRAIT_PASSES_ON,
	.judge = judge_lock_waits,
	.clause = "waited for a lock[ ({object})][ that {culprit} held]",
	.summary = "{victim} waited {total} for a lock[ ({object})][ that {culprit} held]",
	.proofs =
		(const char *const[]){
			[LOCK_BY_CALL] = WAIT,
			[LOCK_BY_USE] = WAIT ", on what its waiters also release",
			[LOCK_IN_REQUEST] = WAIT ", in the middle of a request",
			[LOCK_AT_END] = WAIT,
			NULL,
		},
	.advice = "Hold the lock for less time, or split it; this shows what its holder did: ttop "
		  "why --tid {tid} --at {middle}",
	.manual = "Another thread held a mutex, a reader-writer lock, a semaphore, an "
		  "interpreter's lock or a database's. A futex is known for a lock by how it is "
		  "called, or because those who wait on it also release it. So is any wait in the "
		  "middle of a request that a fellow server ends. The culprit is the holder, and "
		  "the object is the futex.",
};
