/* The thread queued for one CPU while others had nothing to do. */
#include "causes/ids.h"
#include "model/labels.h"
#include "model/process/cgroups.h"
#include "model/sched/queueing.h"
#include "model/top_user.h"

/* An idle CPU takes a queued thread from another within a tick, unless the thread may not move. */
#define LEAST_SPARE (4 * MILLISECOND)
#define SPARE_PERCENT 25

/* One wait says little, since the other CPUs may be busy just then. So these are recent sums. */
struct confinement {
	struct recent_amount queued, spare;
	bool was_set; /* by a call in the trace */
};

enum {
	BY_IDLE_CPUS,
	BY_CALL,
	BY_CPUSET
};

enum {
	TARGET
};

static const struct field_spec fields[] = { [TARGET] = { "pid" }, { 0 } };

static struct tracker tracker;

static void on_set_affinity(const struct current_event *ev)
{
	int64_t tid = get_int(ev, TARGET, 0);
	const struct thread *thread = tid ? thread_find(ev->machine, tid) : ev->thread;

	if (thread)
		*(struct confinement *)thread_state(thread, &tracker) =
			(struct confinement){ .was_set = true };
}

static uint8_t proof_of(const struct thread *thread, const struct confinement *own, int64_t ts)
{
	if (own->was_set)
		return BY_CALL;
	return cgroups_find_change(thread->machine, CGROUP_CPUSET, 0, ts) ? BY_CPUSET
									  : BY_IDLE_CPUS;
}

static void on_queueing_end(struct model *model, const struct queueing *queueing)
{
	struct thread *thread = queueing->thread;
	struct confinement *own = thread_state(thread, &tracker);
	int64_t ts = queueing->from + queueing->dur;

	/*
	 * The kernel's threads and real-time ones are pinned on purpose, so there the rival is the
	 * news.
	 */
	if (is_kernel_thread(thread) || is_real_time(thread->row.prio))
		return;
	if (!queueing->holder || queueing->idle > queueing->dur / 2 || thread->now.blame.cause)
		return;
	recent_amount_add(&own->queued, queueing->dur, ts);
	recent_amount_add(&own->spare, queueing->spare, ts);
	if (own->spare.amount < MAX(LEAST_SPARE, own->queued.amount / 100 * SPARE_PERCENT))
		return;

	uint32_t *name = cpu_state(queueing->cpu, &tracker);
	uint8_t proof = proof_of(thread, own, ts);

	if (!*name)
		*name = writer_printf(model->writer, "CPU %" PRId64, cpu_number(queueing->cpu->id));
	label_interval(thread, (struct blame){ CAUSE_CPU_AFFINITY,
					       proof == BY_CALL ? EVIDENCE_SEEN : EVIDENCE_INFERRED,
					       proof, *name, queueing->holder });
}

static const struct handler handlers[] = {
	{ "syscalls:sys_enter", fields, on_set_affinity, "sched_setaffinity" }, { 0 }
};

static struct tracker tracker = { handlers,
				  { .cpu = sizeof(uint32_t), .thread = sizeof(struct confinement) },
				  .queueing_ends = on_queueing_end };

#define QUEUED "{victim} was ready for {dur} on {object}, behind {culprit}, "

const struct cause cause_cpu_affinity = {
	.needs = "sched:sched_switch",
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_CPU,
	.traits = TRAIT_STATE_WORDS | TRAIT_EVERYDAY,
	.share = 20,
	.clause = "queued for {object} while other CPUs stood idle",
	.summary = "{victim} queued for {total} on {object}[, behind {culprit},] while other CPUs "
		   "stood idle",
	.proofs =
		(const char *const[]){
			[BY_IDLE_CPUS] = QUEUED "and no idle CPU took it over",
			[BY_CALL] = QUEUED "after a call to sched_setaffinity for it",
			[BY_CPUSET] = QUEUED "after a write to cpuset.cpus",
			NULL,
		},
	.advice = "Let it use more CPUs: see taskset -p {tid}, and cpuset.cpus of its cgroup",
	.manual = "The thread queued for one CPU while others stood idle, because its affinity or "
		  "its cpuset confines it. The culprit is who it shared the CPU with most, and the "
		  "object is the CPU.",
};
