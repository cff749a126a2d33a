/* The thread's I/O waited behind others' on the same disk. */
#include "causes/ids.h"
#include "model/io/disk.h"
#include "model/labels.h"

/* The others must have given the disk this many times as much to do as the thread's own program. */
#define LEAST_RATIO 4

/* A clue's figure. */
enum {
	CULPRIT_BYTES
};

static struct tracker tracker;

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	int64_t dur = end->ts - end->from;
	const struct completion *done =
		dur >= tracker_floor(model, &tracker) ? disk_behind(end) : NULL;

	if (!done)
		return;

	struct disk_load load =
		traffic_load(done->traffic, end->from, end->ts, (uint32_t)thread->row.name);

	if (load.others >= dur && load.others >= LEAST_RATIO * load.own)
		clue_add(model, (struct clue_record){
					{ end->from, dur, thread_id(thread), 0 },
					{ [CULPRIT_BYTES] = load.culprit_bytes },
					CAUSE_DISK_QUEUE,
					.cpu = NO_CPU,
					.culprit = load.culprit,
					.object = writer_string(model->writer, done->disk) });
}

static struct tracker tracker = { .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

const struct cause cause_disk_queue = {
	.needs = "block:block_bio_queue block:block_rq_issue block:block_rq_complete "
		 "sched:sched_waking | block:block_rq_issue block:block_rq_complete",
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 50 * MILLISECOND,
	.floor = 10 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_DISK,
	.traits = TRAIT_SELF_INFLICTED,
	.clause = "waited for {object}, queued behind the I/O of {culprit}",
	.summary = "{victim} lost {total}[ in {call}] waiting for the disk {object}, queued behind "
		   "the I/O of {culprit|other programs}",
	.proofs = (const char *const[]){ "{victim} waited {dur}[ in {call}], while {object} had "
					 "{0:bytes|many requests} of I/O from {culprit}",
					 NULL },
	.advice = "Limit the I/O of {culprit|the others} (ionice, io.max), or give it another disk "
		  "than "
		  "{object}",
	.manual = "The thread's I/O, or the journal commit that it needed, waited behind that of "
		  "other programs. The culprit is whose I/O that was, and the object is the disk. "
		  "Pages that the kernel writes back count for who dirtied most.",
};
