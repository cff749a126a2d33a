/* A thread waited in flock(2) or fcntl(2) for a lock on a file. */
#include "causes/ids.h"
#include "causes/lock_waits.h"
#include "model/io/file_locks.h"
#include "model/labels.h"
#include "model/net/serving.h"

static struct tracker tracker;

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	struct last_lock_wait *last = thread_state(thread, &tracker);
	struct file_lock lock = file_lock_wanted(thread);

	if (!end->has_start || end->ts - end->from < tracker_floor(model, &tracker) ||
	    !(end->by || end->is_open))
		return;
	*last = (struct last_lock_wait){
		end->from, end->ts,
		end->by ? lock_culprit(end, end->from, thread_state(end->by, &tracker), 90)
			: thread_id(file_lock_holder(thread->machine, lock.key))
	};
	label_interval(thread, (struct blame){ CAUSE_FILE_LOCK,
					       .proof = is_mid_request(thread) ? LOCK_IN_REQUEST
							: end->is_open         ? LOCK_AT_END
									       : LOCK_BY_CALL,
					       .object = thread->now.object ? thread->now.object
									    : (uint32_t)lock.name,
					       .culprit = last->culprit });
}

static struct tracker tracker = { .size.thread = sizeof(struct last_lock_wait),
				  .waits = { 1U << STATE_SLEEPING, "flock fcntl fcntl64" },
				  .wait_ends = on_wait_end };

#define WAIT "{victim} waited {dur} in {call}[, while {culprit} held the lock]"

const struct cause cause_file_lock = {
	.needs = NEEDS_SYSCALLS,
	.tracker = &tracker,
	.threshold = 20 * MILLISECOND,
	.floor = 20 * MICROSECOND,
	.former_key = "lock_convoy",
	.root = ROOT_OBJECT,
	.resource = RESOURCE_LOCK,
	.traits = TRAIT_PASSES_ON,
	.judge = judge_lock_waits,
	.clause = "waited for a lock on {object|a file}[ that {culprit} held]",
	.summary = "{victim} waited {total} for a lock on {object|a file}[ that {culprit} held]",
	.proofs =
		(const char *const[]){
			[LOCK_BY_CALL] = WAIT,
			[LOCK_BY_USE] = WAIT,
			[LOCK_IN_REQUEST] = (WAIT ", in the middle of a request"),
			[LOCK_AT_END] = WAIT,
			NULL,
		},
	.advice = "Hold the lock on {object|the file} for less time; the path of {victim} shows "
		  "what its holder did",
	.manual = "Another process held a lock on a file. The culprit is the holder, and the "
		  "object is the file.",
};
