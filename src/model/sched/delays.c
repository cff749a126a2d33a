#include "model/sched/delays.h"

#include "model/threads.h"

#define LONG_DELAY MILLISECOND
#define LONG_PREEMPTION (10 * MILLISECOND)
#define LONG_DISK_SLEEP (10 * MILLISECOND)
#define LONG_LOCK_WAIT (20 * MICROSECOND)
#define LONG_NAPS (10 * MILLISECOND)
#define MANY_POLLS 200
#define POLL_PAUSE (5 * MILLISECOND)
/* A regular cycle adds one to a thread's rhythm, and an irregular one takes this much off. */
#define STUMBLE 3
#define STEADY 8

static struct episode_record describe(const struct thread *thread, enum episode_kind kind,
				      int64_t from, int64_t to)
{
	return (struct episode_record){ { from, to - from, thread->row.id, 0 },
					.kind = kind,
					.prio = thread->row.prio,
					.cpu = thread->now.cpu,
					.call = thread->now.label };
}

static void note(struct model *model, struct episode_record record, int64_t value)
{
	record.value = value;
	writer_record(model->writer, SERIES_EPISODES, &record.head);
}

static enum call_kind call_kind(const struct thread *thread)
{
	return thread->in_call ? thread->call.kind : CALL_OTHER;
}

static bool is_lock_wait(const struct thread *thread)
{
	return call_kind(thread) == CALL_FILE_LOCK ||
	       (call_kind(thread) == CALL_FUTEX && thread->call.is_lock);
}

/* A parent sleeps uninterruptibly in vfork, and so do idle kernel threads on old kernels. */
static bool is_stuck(const struct thread *thread, enum wake_source source)
{
	return thread->now.state == STATE_DISK_SLEEPING && call_kind(thread) != CALL_CLONE &&
	       call_kind(thread) != CALL_FORK &&
	       (!(thread->row.flags & THREAD_KERNEL) || source == WAKE_DISK);
}

static void note_wait(struct model *model, const struct thread *thread, const struct thread *waker,
		      enum wake_source source, int64_t ts)
{
	bool is_lock = is_lock_wait(thread) && source != WAKE_TIMER;
	int64_t least = is_lock                          ? LONG_LOCK_WAIT
			: is_real_time(thread->row.prio) ? LONG_DELAY
							 : LONG_DISK_SLEEP;

	if (ts - thread->lane.end < least || !(is_lock || is_stuck(thread, source)))
		return;

	struct episode_record record =
		describe(thread, is_lock ? EPISODE_LOCK : EPISODE_DISK_SLEEP, thread->lane.end, ts);

	record.peer = thread_id(waker);
	record.object = info_object(&thread->now);
	note(model, record,
	     !waker                     ? NONE
	     : waker->habits.boosted_at ? waker->habits.own_prio
					: waker->row.prio);
}

static void add_nap(struct naps *naps, int64_t from, int64_t to)
{
	naps->total += to - from;
	if (to - from > naps->to - naps->from) {
		naps->from = from;
		naps->to = to;
	}
}

/* Only a thread that asked for something waits on a sleep. One that waits for work does not. */
static void note_naps(struct model *model, struct thread *sleeper, const struct thread *waiter,
		      int64_t ts)
{
	struct naps *naps = &sleeper->habits.naps;
	int64_t from = MAX(naps->from, waiter->lane.end);
	bool has_asked = naps->client == thread_id(waiter) || is_lock_wait(waiter) ||
			 (call_kind(waiter) == CALL_WAIT && sleeper->is_exiting);

	/* LTTng's own threads in a program are woken as it exits. */
	if (!has_asked || g_str_has_suffix(waiter->comm, "-ust"))
		return;
	if (naps->to > from && naps->total - (from - naps->from) >= LONG_NAPS) {
		struct episode_record record = describe(sleeper, EPISODE_NAPS, from, naps->to);

		record.peer = thread_id(waiter);
		record.call = 0;
		note(model, record, MIN(naps->total - (from - naps->from), ts - waiter->lane.end));
	}
	*naps = (struct naps){ 0 };
}

void delays_on_wake(struct model *model, struct thread *thread, struct thread *waker,
		    enum wake_source source, int64_t ts)
{
	struct habits *habits = &thread->habits;

	note_wait(model, thread, waker, source, ts);
	if (source == WAKE_TIMER && call_kind(thread) == CALL_SLEEP)
		add_nap(&habits->naps, thread->lane.end, ts);
	if (source != WAKE_TIMER && thread->now.label == habits->rhythm.call)
		habits->rhythm.tick = 0;
	if (!waker)
		return;
	if (waker->habits.naps.total)
		note_naps(model, waker, thread, ts);
	if (thread->now.state == STATE_SLEEPING && call_kind(thread) != CALL_WAIT)
		habits->naps = (struct naps){ .client = thread_id(waker) };
}

/*
 * A timer starts a cycle at `tick`. A miss counts only once the rhythm has resumed, since until
 * then the thread may simply have turned to other work.
 */
static void keep_rhythm(struct model *model, struct thread *thread, int64_t tick)
{
	struct rhythm *rhythm = &thread->habits.rhythm;
	int64_t since = tick - rhythm->tick, period = rhythm->period;
	int64_t busy_until = thread->wake.late == NONE ? tick - period : thread->last_out;

	if (rhythm->tick && ABS(since - period) < period / 4) {
		rhythm->strength = MIN(rhythm->strength + 1, STEADY * 4);
		rhythm->period += (since - period) / STEADY;
		if (rhythm->missed_to)
			note(model,
			     describe(thread, EPISODE_MISS, rhythm->missed_from, rhythm->missed_to),
			     period);
		rhythm->missed_to = 0;
	} else if (rhythm->tick) {
		if (rhythm->strength >= STEADY && !rhythm->missed_to &&
		    busy_until - rhythm->tick >= MAX(period, LONG_DELAY)) {
			rhythm->missed_from = rhythm->tick;
			rhythm->missed_to = MAX(busy_until, thread->last_out);
		}
		if ((rhythm->strength -= STUMBLE) < 0)
			*rhythm = (struct rhythm){ .period = since };
	}
	rhythm->tick = tick;
	rhythm->call = thread->now.label;
}

static void note_delay(struct model *model, const struct thread *thread, int64_t ts)
{
	const struct wake *wake = &thread->wake;
	int64_t late = wake->happened ? MAX(wake->late, 0) : 0;
	int64_t from = wake->happened ? wake->ts - late : thread->last_out;

	if (from >= 0 &&
	    ts - from >= (wake->happened || is_real_time(thread->row.prio) ? LONG_DELAY
									   : LONG_PREEMPTION))
		note(model,
		     describe(thread, wake->happened ? EPISODE_LATE : EPISODE_PREEMPTED, from, ts),
		     late);
}

void delays_on_run(struct model *model, struct thread *thread, int64_t ts)
{
	const struct wake *wake = &thread->wake;

	note_delay(model, thread, ts);
	if (wake->happened && wake->cause.source == WAKE_TIMER &&
	    !(thread->row.flags & THREAD_KERNEL))
		keep_rhythm(model, thread, wake->ts - MAX(wake->late, 0));
}

void delays_end_polling(struct model *model, struct thread *thread)
{
	struct polling *polling = &thread->habits.polling;

	if (polling->count >= MANY_POLLS) {
		struct episode_record record =
			describe(thread, EPISODE_POLLING, polling->from, polling->to);

		record.call = polling->call;
		note(model, record, polling->count);
	}
	polling->count = 0;
}

void delays_on_fruitless_call(struct model *model, struct thread *thread, int64_t ts)
{
	struct polling *polling = &thread->habits.polling;

	/* Time spent waiting for a CPU is no pause of its own making. */
	if (ts - polling->to - (thread->ready - polling->ready) > POLL_PAUSE)
		delays_end_polling(model, thread);
	if (!polling->count++)
		polling->from = ts;
	polling->to = ts;
	polling->ready = thread->ready;
	polling->call = thread->call.name;
}

static void end_boost(struct model *model, struct thread *thread, int64_t ts)
{
	const struct habits *habits = &thread->habits;
	struct episode_record record = describe(thread, EPISODE_BOOST, habits->boosted_at, ts);

	record.prio = habits->lent_prio;
	if (habits->boosted_at)
		note(model, record, habits->own_prio);
}

void delays_on_boost(struct model *model, struct thread *thread, int64_t old, int64_t ts)
{
	struct habits *habits = &thread->habits;

	end_boost(model, thread, ts);
	habits->lent_prio = thread->row.prio;
	if (!habits->boosted_at)
		habits->own_prio = old;
	habits->boosted_at = thread->row.prio < habits->own_prio ? ts : 0;
}

void delays_finish(struct model *model, struct thread *thread, int64_t ts)
{
	delays_end_polling(model, thread);
	end_boost(model, thread, MAX(ts, thread->habits.boosted_at));
	if (thread->now.evidence != EVIDENCE_SEEN || thread->last_out == NONE || thread->cpu)
		return;
	if (thread->now.state == STATE_READY)
		note_delay(model, thread, ts);
	else if (state_is_wait(thread->now.state))
		note_wait(model, thread, NULL, WAKE_UNKNOWN, ts);
}
