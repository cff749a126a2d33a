/* Other threads held the CPU that the thread was ready for. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "model/labels.h"
#include "model/sched/queueing.h"

#define LEAST_WAIT MILLISECOND

static void on_queueing_end(struct model *model G_GNUC_UNUSED, const struct queueing *queueing)
{
	if (queueing->dur >= LEAST_WAIT && queueing->holder && queueing->idle <= queueing->dur / 2)
		label_interval(queueing->thread,
			       (struct blame){ CAUSE_CPU_CONTENTION, .culprit = queueing->holder });
}

static struct tracker tracker = { .queueing_ends = on_queueing_end };

const struct cause cause_cpu_contention = {
	.needs = "sched:sched_switch",
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_MACHINE,
	.resource = RESOURCE_CPU,
	.traits = TRAIT_STATE_WORDS | TRAIT_EVERYDAY | TRAIT_SELF_INFLICTED,
	.share = 30,
	.judge = judge_peak,
	.clause = "waited for a CPU[, which {culprit} held]",
	.summary = "{victim} waited {total} for a CPU[, mostly behind {culprit}]{namesakes}",
	.proofs =
		(const char *const[]){
			"{victim} was ready for {dur} on CPU {cpu}, which ran {culprit} most",
			NULL },
	.advice = "Run fewer of {culprit|the busy programs} at once, lower its priority (nice, "
		  "cpu.weight), or add "
		  "CPUs",
	.manual = "Other threads held the CPUs. The culprit is who held them most. A thread with a "
		  "positive nice value is meant to wait, and is no victim; a program that only "
		  "competes with itself gets a note.",
};
