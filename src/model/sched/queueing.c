#include "model/sched/queueing.h"

/* How long after sched_waking a thread is in its queue, if sched_wakeup is not there to say. */
#define PLACING MILLISECOND
#define CANDIDATES 8

/* The names that ran most. When it is full, a new one replaces the least. */
struct holders {
	struct holder {
		uint32_t thread, name;
		int64_t time, longest; /* `thread` had the longest turn */
	} list[CANDIDATES];
};

static void add_holder(struct holders *holders, const struct turn *turn, int64_t time)
{
	struct holder *least = holders->list;

	for (struct holder *each = holders->list; each < holders->list + CANDIDATES; each++) {
		if (each->thread && each->name == turn->name) {
			each->thread = time > each->longest ? turn->thread : each->thread;
			each->longest = MAX(each->longest, time);
			each->time += time;
			return;
		}
		least = each->time < least->time ? each : least;
	}
	if (time > least->time)
		*least = (struct holder){ turn->thread, turn->name, time, time };
}

static uint32_t greatest_holder(const struct holders *holders)
{
	const struct holder *most = holders->list;

	for (const struct holder *each = holders->list; each < holders->list + CANDIDATES; each++)
		most = each->time > most->time ? each : most;
	return most->thread;
}

/* From when the scheduler is sure to have had the thread in this queue. FOREVER if never. */
static int64_t queued_for_sure(const struct thread *thread)
{
	const struct wake *wake = &thread->wake;

	if (!wake->happened)
		return thread->queued.ts;
	if (wake->is_placed)
		return MAX(wake->placed_at, thread->queued.ts);
	return wake->came_early || machine_declares(thread->machine, "sched:sched_wakeup")
		       ? FOREVER
		       : thread->queued.ts + PLACING;
}

static bool is_passed_over(const struct thread *thread, const struct turn *turn)
{
	return !turn->thread || (is_real_time(thread->row.prio) && turn->prio > thread->row.prio);
}

/* Walks the CPU's turns backwards. Returns how much of the stretch they cover. */
static int64_t read_turns(struct queueing *queueing, int64_t *in_softirq_thread)
{
	const struct cpu *cpu = queueing->cpu;
	const struct thread *thread = queueing->thread;
	int64_t from = queueing->from, end = from + queueing->dur,
		sure = cpu == thread->queue ? queued_for_sure(thread) : FOREVER;
	struct holders holders = { 0 };

	for (uint64_t age = 1; age <= MIN(cpu->turn_count, REMEMBERED_TURNS) && end > from; age++) {
		const struct turn *turn = &cpu->turns[(cpu->turn_count - age) % REMEMBERED_TURNS];
		int64_t time = end - CLAMP(turn->ts, from, end);

		end -= time;
		if (!turn->thread)
			queueing->idle += time;
		else if (turn->runs_softirqs)
			*in_softirq_thread += time;
		else if (turn->thread != thread_id(thread))
			add_holder(&holders, turn, time);
		if (turn->ts >= sure && is_passed_over(thread, turn))
			queueing->passed_over += time;
	}
	queueing->holder = greatest_holder(&holders);
	return from + queueing->dur - end;
}

/* The trace may not have said which queue the thread was in, and then has no totals for it. */
void queueing_announce(struct model *model, struct thread *thread, struct cpu *cpu, int64_t ts)
{
	const struct queue_entry *entry = &thread->queued;
	struct queueing queueing = {
		thread,
		cpu,
		thread->lane.end,
		ts - thread->lane.end,
		.interrupted = cpu == thread->queue
				       ? cpu_interrupted_time(cpu, ts) - entry->interrupted
				       : 0,
		.spare = thread->queue ? machine_spare_time(cpu->machine, ts) - entry->spare : 0,
	};
	int64_t in_softirq_thread = 0;

	if (thread->now.state != STATE_READY || !read_turns(&queueing, &in_softirq_thread))
		return;
	queueing.interrupted = MAX(queueing.interrupted, in_softirq_thread);
	CALL_LISTENERS(model, queueing_ends, &queueing);
}
