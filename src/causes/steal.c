/* The host ran something else in place of a guest's CPU. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "model/cpus.h"
#include "model/labels.h"

#define WEIGHT 4

static struct tracker tracker;

static void on_guest_back(struct model *model, struct cpu *cpu, int64_t ts)
{
	struct head head = { cpu->away.since, ts - cpu->away.since, thread_id(cpu->current), 0 };

	if (cpu->away.state == STATE_READY && is_task(cpu->current) &&
	    head.dur >= tracker_floor(model, &tracker))
		clue_add(model, (struct clue_record){ head, .cause = CAUSE_STEAL,
						      .cpu = cpu->away.host_cpu });
}

static struct tracker tracker = { .away_ends = on_guest_back };

/* The culprit is whoever held the host's CPU for most of the time. */
static bool judge(const struct search *search, struct finding *finding)
{
	struct instance *worst = &finding->worst;
	int64_t victim = worst->head.thread;
	g_autoptr(GArray) parts = path_parts(search->store, victim, finding->from, finding->to,
					     search->scan->progress);

	for (guint i = 0; i < parts->len && !worst->culprit; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);

		if (part->longest.head.thread == victim && part->longest.cause == CAUSE_STEAL)
			worst->culprit = part_culprit(part, victim);
		if (worst->culprit)
			finding->part = *part;
	}
	worst->head = (struct head){ finding->from, finding->to - finding->from, victim, 0 };
	finding->kind = FINDING_VCPU_PREEMPTED;
	finding->score = WEIGHT * finding->total;
	return true;
}

const struct cause cause_steal = {
	.tracker = &tracker,
	.covers = COVERS_READY,
	.threshold = 20 * MILLISECOND,
	.floor = 100 * MICROSECOND,
	.root = ROOT_VICTIM,
	.resource = RESOURCE_CPU,
	.traits = TRAIT_STATE_WORDS,
	.judge = judge,
	.clause = "waited while the host ran something else in place of its virtual CPU",

	.summary = "{victim} lost {total} of {dur} while its virtual CPU was preempted[: {part}]",
	.proofs =
		(const char *const[]){
			"the virtual CPU of {victim} was ready on the host's CPU {cpu} for {dur}",
			NULL },
	.advice = "Give the guest's CPUs host CPUs of their own, or move the other load off them",
	.manual =
		"The host ran something else in place of the thread's virtual CPU. The culprit is "
		"the host's thread or the other guest's. It takes traces of both the guest and its "
		"host.",
};
