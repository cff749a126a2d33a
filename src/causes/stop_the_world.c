/* A runtime paused every thread, as for a garbage collection. */
#include "causes/ids.h"
#include "model/labels.h"
#include "model/net/serving.h"
#include "model/process/futexes.h"

/* The threads of one pause all go on within this time. */
#define RESUMING (20 * MILLISECOND)
/* A collector polls for the last threads to stop, in sleeps shorter than this. */
#define LEAST_FOREIGN_WAIT (5 * MILLISECOND)

struct collector {
	int64_t foreign_until; /* the end of its last wait for anything but its own process */
	int64_t resumed_at;    /* when it last let a paused thread go */
	struct clue_record
		first; /* of a pause that has had one thread so far; else its cause is 0 */
};

static struct tracker tracker;

static struct collector *collector_of(const struct thread *thread)
{
	return thread_state(thread, &tracker);
}

/*
 * One thread that serves nobody releases several in mid-request at once. A log's writer does so
 * too, but after a wait for the disk; and so does a reader-writer lock, whose futex shows it.
 */
static bool is_paused(const struct model *model, const struct wait_end *end)
{
	const struct thread *thread = end->thread, *by = end->by;
	int64_t dur = end->ts - end->from;

	return dur >= tracker_floor(model, &tracker) && end->has_start &&
	       serving_since(thread) != NONE && !is_server(by) && !is_lock_wait(thread) &&
	       !futex_use_of(thread).takes_turns &&
	       collector_of(by)->foreign_until < end->from + dur / 10;
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	const struct thread *thread = end->thread;

	if (call_kind(thread) != CALL_FUTEX || !end->by || !may_share_memory(thread, end->by)) {
		if (end->ts - end->from >= LEAST_FOREIGN_WAIT)
			collector_of(thread)->foreign_until = end->ts;
		return;
	}
	if (!is_paused(model, end))
		return;

	struct collector *collector = collector_of(end->by);
	struct clue_record clue = { { end->from, end->ts - end->from, thread_id(thread), 0 },
				    .cause = CAUSE_STOP_THE_WORLD,
				    .cpu = NO_CPU,
				    .culprit = thread_id(end->by),
				    .evidence = EVIDENCE_INFERRED };

	if (end->ts - collector->resumed_at > RESUMING) {
		collector->first = clue;
	} else {
		if (collector->first.cause)
			clue_add(model, collector->first);
		collector->first.cause = 0;
		clue_add(model, clue);
	}
	collector->resumed_at = end->ts;
}

static struct tracker tracker = { .size.thread = sizeof(struct collector),
				  .wait_ends = on_wait_end };

const struct cause cause_stop_the_world = {
	.needs = NEEDS_SYSCALLS,
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 100 * MILLISECOND,
	.floor = 10 * MILLISECOND,
	.root = ROOT_CULPRIT,
	.resource = RESOURCE_LOCK,
	.traits = TRAIT_PASSES_ON,
	.clause = "was paused with the rest of its process[ by {culprit}]",
	.summary = "{victim} was paused for {total} with the rest of its process, at worst {dur} "
		   "at once, while {culprit} worked",
	.proofs = (const char *const[]){ "{victim} waited {dur} on a futex in mid-request, until "
					 "{culprit} woke it and others together",
					 NULL },
	.advice = "This is most often garbage collection: see the runtime's log, and give it more "
		  "heap or a concurrent collector",
	.manual = "The runtime paused every thread, as for a garbage collection: one thread that "
		  "serves no requests worked, and then let several go on together in mid-request. "
		  "The culprit is that thread.",
};
