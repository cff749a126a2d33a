/* The kernel paused a writer until dirty pages had been written back. */
#include "causes/ids.h"
#include "model/io/dirtiers.h"
#include "model/io/disk.h"
#include "model/io/files.h"
#include "model/labels.h"
#include "model/stacks.h"

#define EVENT "writeback:balance_dirty_pages"
/* The kernel's MAX_PAUSE is 200 ms, and its timer may be late. */
#define LONGEST_PAUSE (250 * MILLISECOND)

static const char balancing[] = "balance_dirty_pages";

/* The kernel reports a pause just before the thread sleeps for it. */
struct pause {
	bool is_due;
	uint32_t disk;
};

enum {
	BY_EVENT,
	BY_STACK,
	BY_TIMER
};

enum {
	PAUSE,
	DEVICE
};

static const struct field_spec fields[] = {
	[PAUSE] = { "pause" }, [DEVICE] = { "?bdi", AS_TEXT }, { 0 }
};

static struct tracker tracker;

static void on_balance(const struct current_event *ev)
{
	if (is_task(ev->thread))
		*(struct pause *)thread_state(ev->thread, &tracker) =
			get_int(ev, PAUSE, 0) > 0
				? (struct pause){ true, disk_name(ev, get_text(ev, DEVICE)) }
				: (struct pause){ 0 };
}

/* Little else makes a write to a file sleep uninterruptibly on a timer while a bulk write runs. */
static bool looks_paused(const struct wait_end *end)
{
	const struct thread *thread = end->thread;
	const struct file_use *use = files_in_use(thread);

	return use && (use->effect == DOES_WRITE || use->effect == DOES_COPY) &&
	       end->waker.source == WAKE_TIMER && end->ts - end->from <= LONGEST_PAUSE &&
	       !thread->stack && dirtiers_top(thread->machine, end->ts) &&
	       !machine_declares(thread->machine, EVENT);
}

static void on_wait_end(struct model *model G_GNUC_UNUSED, struct wait_end *end)
{
	struct thread *thread = end->thread;
	struct pause *pause = thread_state(thread, &tracker);
	struct blame blame = { CAUSE_DIRTY_THROTTLE, .object = pause->disk,
			       .culprit = dirtiers_top(thread->machine, end->ts) };

	if (pause->is_due) {
		blame.proof = BY_EVENT;
	} else if (sleeps_in(thread, balancing)) {
		blame.proof = BY_STACK;
	} else if (looks_paused(end)) {
		blame.proof = BY_TIMER;
		blame.evidence = EVIDENCE_INFERRED;
	} else {
		return;
	}
	pause->is_due = false;
	label_interval(thread, blame);
}

static const struct handler handlers[] = { { EVENT, fields, on_balance }, { 0 } };

static struct tracker tracker = { handlers,
				  { .thread = sizeof(struct pause) },
				  .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

const struct cause cause_dirty_throttle = {
	.needs = "writeback:balance_dirty_pages sched:sched_switch | stacks",
	.tracker = &tracker,
	.threshold = 50 * MILLISECOND,
	.root = ROOT_MACHINE,
	.resource = RESOURCE_DISK,
	.traits = TRAIT_SELF_INFLICTED | TRAIT_RARE,
	.share = 10,
	.clause = "was paused until dirty pages were written[ to {object}]",
	.summary = "{victim} was paused for {total}[ in {call}] until dirty pages were written[ to "
		   "{object}][, most of them dirtied by {culprit}]",
	.proofs =
		(const char *const[]){
			[BY_EVENT] = "balance_dirty_pages paused {victim} for {dur}",
			[BY_STACK] = "{victim} slept for {dur} in balance_dirty_pages",
			[BY_TIMER] = "{victim} slept uninterruptibly on a timer for {dur} in "
				     "{call}, while {culprit} wrote in bulk",
			NULL,
		},
	.advice = "Make {culprit|the bulk writer} write directly or more slowly (O_DIRECT, "
		  "io.max), or raise vm.dirty_bytes",
	.subject = "writers paused for dirty pages",
	.manual = "Too many pages were dirty, so the kernel paused the thread's writes. The "
		  "culprit is who dirtied most, and the object is the disk. A bulk writer that "
		  "only holds up itself gets a note.",
};
