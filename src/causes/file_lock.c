/* A thread waited in flock(2) or fcntl(2) for a lock on a file. */
#include "causes/ids.h"
#include "causes/lock_waits.h"

static struct tracker tracker;

static void on_wait_end(struct model *model, struct wait_end *end)
{
	label_lock_wait(model, &tracker, end);
}

static struct tracker tracker = { .waits.calls = "flock fcntl fcntl64", .wait_ends = on_wait_end };

const struct cause cause_file_lock = {
	.needs =
		"sched:sched_switch syscalls:sys_enter | sched:sched_switch raw_syscalls:sys_enter",
	.tracker = &tracker,
	.threshold = 20 * MILLISECOND,
	.floor = 20 * MICROSECOND,
	.former_key = "lock_convoy",
	.root = ROOT_OBJECT,
	.resource = RESOURCE_LOCK,
	.traits = TRAIT_PASSES_ON,
	.judge = judge_convoy,
	.clause = "waited for a lock on {object|a file}[ that {culprit} held]",
	.summary = CONVOY_SUMMARY,
	.proofs = (const char *const[]){ "{victim} waited {dur} in {call}, until {culprit} woke it",
					 NULL },
	.advice = "Hold the lock on {object|the file} for less time; the path of {victim} shows "
		  "what its holder did",
	.manual = "Another process held a lock on a file. The culprit is the thread that released "
		  "it, and the object is the file.",
};
