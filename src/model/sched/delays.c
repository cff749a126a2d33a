#include "model/sched/delays.h"

#include "model/sched/boosts.h"
#include "model/sched/episodes.h"

/*
 * Confidence that a thread is periodic: one more for a cycle on time, and PENALTY less for any
 * other. Misses are reported from CONFIDENT.
 */
#define PENALTY 3
#define CONFIDENT 8

#define LEAST_CONNECT (5 * MILLISECOND)

/* A thread that a timer wakes regularly. Times are 0 where there is none. */
struct period {
	int64_t tick, length, missed_from, missed_to;
	uint32_t call;
	int confidence;
};

static struct period *period_of(const struct thread *thread)
{
	return thread_state(thread, &delays_tracker);
}

/* A parent sleeps uninterruptibly in vfork, and so do idle kernel threads on old kernels. */
static bool is_stuck(const struct thread *thread, enum wake_source source)
{
	return thread->now.state == STATE_DISK_SLEEPING && call_kind(thread) != CALL_CLONE &&
	       call_kind(thread) != CALL_FORK &&
	       (!(thread->row.flags & THREAD_KERNEL) || source == WAKE_DISK);
}

static void note_wait(struct model *model, const struct wait_end *end)
{
	const struct thread *thread = end->thread;
	const struct floors *floors = &model->setup->floors;
	bool is_urgent = is_real_time(thread->row.prio);
	bool is_lock = is_lock_wait(thread) && end->waker.source != WAKE_TIMER;

	if (end->ts - end->from <
		    (is_urgent ? MIN(floors->delay, floors->disk_sleep) : floors->disk_sleep) ||
	    !(is_lock ? is_urgent : is_stuck(thread, end->waker.source)))
		return;

	struct episode_record record =
		episode_of(thread, is_lock ? EPISODE_LOCK : EPISODE_DISK_SLEEP, end->from, end->ts);

	record.peer = thread_id(end->by);
	record.object = info_object(&thread->now);
	episode_add(model, record, end->by ? boosts_own_prio(end->by) : NONE);
}

static void note_connect(struct model *model, const struct wait_end *end)
{
	struct episode_record record = episode_of(end->thread, EPISODE_CONNECT, end->from, end->ts);

	record.object = info_object(&end->thread->now);
	if (record.head.dur >= LEAST_CONNECT)
		episode_add(model, record, NONE);
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct period *period = period_of(end->thread);

	if (!end->has_start)
		return;
	note_wait(model, end);
	if (G_UNLIKELY(call_kind(end->thread) == CALL_CONNECT))
		note_connect(model, end);
	if (end->waker.source != WAKE_TIMER && end->thread->now.label == period->call)
		period->tick = 0;
}

/*
 * A timer starts a cycle at `tick`. A miss counts only once the cycles are regular again, since
 * until then the thread may simply have turned to other work.
 */
static void start_cycle(struct model *model, struct thread *thread, int64_t tick)
{
	struct period *period = period_of(thread);
	int64_t since = tick - period->tick, length = period->length;
	int64_t busy_until = thread->wake.late == NONE ? tick - length : thread->last_out;

	if (period->tick && ABS(since - length) < length / 4) {
		period->confidence = MIN(period->confidence + 1, CONFIDENT * 4);
		period->length += (since - length) / CONFIDENT;
		if (period->missed_to)
			episode_add(model,
				    episode_of(thread, EPISODE_MISS, period->missed_from,
					       period->missed_to),
				    length);
		period->missed_to = 0;
	} else if (period->tick) {
		if (period->confidence >= CONFIDENT && !period->missed_to &&
		    busy_until - period->tick >= MAX(length, model->setup->floors.delay)) {
			period->missed_from = period->tick;
			period->missed_to = MAX(busy_until, thread->last_out);
		}
		period->confidence -= PENALTY;
		if (period->confidence < 0)
			*period = (struct period){ .length = since };
	}
	period->tick = tick;
	period->call = thread->now.label;
}

static void on_ready_end(struct model *model, struct thread *thread, int64_t ts, bool runs)
{
	const struct wake *wake = &thread->wake;
	const struct floors *floors = &model->setup->floors;
	int64_t late = wake->happened ? MAX(wake->late, 0) : 0;
	int64_t from = wake->happened ? wake->ts - late : thread->last_out;

	if (from >= 0 &&
	    ts - from >= (wake->happened || is_real_time(thread->row.prio) ? floors->delay
									   : floors->preemption))
		episode_add(model,
			    episode_of(thread, wake->happened ? EPISODE_LATE : EPISODE_PREEMPTED,
				       from, ts),
			    late);
	if (runs && wake->happened && wake->waker.source == WAKE_TIMER &&
	    !(thread->row.flags & THREAD_KERNEL))
		start_cycle(model, thread, from);
}

struct tracker delays_tracker = {
	.size.thread = sizeof(struct period),
	.wait_ends = on_wait_end,
	.ready_ends = on_ready_end,
};
