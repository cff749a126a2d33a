/* A thread waited on a futex that is used as a mutex. */
#include "causes/ids.h"
#include "causes/lock_waits.h"

static struct tracker tracker;

static void on_wait_end(struct model *model, struct wait_end *end)
{
	if (is_lock_wait(end->thread))
		label_lock_wait(model, &tracker, end);
}

static struct tracker tracker = { .waits.calls = "futex futex_time64", .wait_ends = on_wait_end };

const struct cause cause_lock = {
	.needs =
		"sched:sched_switch syscalls:sys_enter | sched:sched_switch raw_syscalls:sys_enter",
	.tracker = &tracker,
	.threshold = 20 * MILLISECOND,
	.floor = 20 * MICROSECOND,
	.former_key = "lock_convoy",
	.root = ROOT_OBJECT_IN_PROCESS,
	.resource = RESOURCE_LOCK,
	.traits = TRAIT_PASSES_ON,
	.judge = judge_convoy,
	.clause = "waited for a lock[ ({object})][ that {culprit} held]",
	.summary = CONVOY_SUMMARY,
	.proofs = (const char *const[]){ "{victim} waited {dur} in {call}, until {culprit} woke it",
					 NULL },
	.advice = "Hold the lock for less time, or split it; the path of {victim} shows what its "
		  "holder did",
	.manual = "Another thread held a mutex. The culprit is the thread that released it, and "
		  "the object is the futex.",
};
