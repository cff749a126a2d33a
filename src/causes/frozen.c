/* The thread's cgroup was frozen. */
#include "causes/ids.h"
#include "model/io/files.h"
#include "model/labels.h"
#include "model/process/cgroups.h"
#include "model/stacks.h"

/* How long a thread may take to reach the freezer, once its cgroup is told to freeze. */
#define FREEZING SECOND

/* Version 1 has a function of its own. Version 2 sleeps in get_signal(), as these others do. */
static const char freezers[] = "__refrigerator refrigerator do_freezer_trap";
static const char signal_handling[] = "get_signal";
static const char not_freezing[] = "do_signal_stop ptrace_ do_jobctl_trap do_coredump vfs_coredump "
				   "coredump_ do_exit do_group_exit task_work_run";

enum {
	BY_STACK,
	BY_WRITE,
	BY_WAKER
};

/* Version 2 first makes the thread's syscall return, so it sleeps where no program can. */
static bool sleeps_outside_syscalls(const struct thread *thread)
{
	return thread->mode == MODE_USER && !thread->in_call && !thread->is_exiting;
}

static bool is_writing(const struct thread *thread)
{
	return thread && files_in_use(thread) && files_in_use(thread)->effect == DOES_WRITE;
}

/* NONE if it is not frozen. */
static int64_t proof_of(const struct wait_end *end, const struct cgroup_change *freeze,
			const struct cgroup_change *thaw)
{
	const struct thread *thread = end->thread;
	bool is_interruptible = thread->now.state == STATE_SLEEPING;

	if (thread->stack)
		return sleeps_in(thread, freezers) ||
				       (is_interruptible && sleeps_in(thread, signal_handling) &&
					!sleeps_in(thread, not_freezing))
			       ? BY_STACK
			       : NONE;
	if (thaw || (freeze && is_interruptible))
		return BY_WRITE;
	return is_interruptible && is_writing(end->by) ? BY_WAKER : NONE;
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;

	if (G_LIKELY(!thread->stack && !sleeps_outside_syscalls(thread)) ||
	    is_kernel_thread(thread))
		return;

	const struct cgroup_change *freeze = cgroups_find_change(thread->machine, CGROUP_FREEZE,
								 end->from - FREEZING, end->from);
	const struct cgroup_change *thaw =
		end->by && end->by->in_call ? cgroups_find_change(thread->machine, CGROUP_FREEZE,
								  end->by->call.ts, end->ts)
					    : NULL;
	const struct cgroup_change *change = freeze ? freeze : thaw;
	int64_t proof = proof_of(end, freeze, thaw);

	if (proof == NONE)
		return;
	if (change && !thread->row.cgroup)
		cgroups_put(model, thread, change->cgroup);
	label_interval(thread,
		       (struct blame){ CAUSE_FROZEN,
				       proof == BY_WAKER ? EVIDENCE_INFERRED : EVIDENCE_SEEN,
				       (uint8_t)proof,
				       change ? writer_string(model->writer, change->cgroup) : 0,
				       change ? change->thread : thread_id(end->by) });
}

static struct tracker tracker = { .waits.states = 1U << STATE_SLEEPING | 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

const struct cause cause_frozen = {
	.needs = "stacks | sched:sched_switch syscalls:sys_exit | sched:sched_switch "
		 "raw_syscalls:sys_exit",
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_CULPRIT,
	.clause = "was frozen with its cgroup[ by {culprit}]",
	.summary = "{victim} stood still for {total}, because {culprit|something} froze its "
		   "cgroup[ {object}]",
	.proofs =
		(const char *const[]){
			[BY_STACK] = "{victim} slept for {dur} in the kernel's freezer",
			[BY_WRITE] = "{victim} slept for {dur} outside any syscall, and {culprit} "
				     "wrote to the freezer of {object}",
			[BY_WAKER] = "{victim} slept for {dur} outside any syscall, until a write "
				     "by {culprit} woke it",
			NULL,
		},
	.advice =
		"Find out why {culprit|something} pauses it; writing 0 to cgroup.freeze resumes it",
	.manual = "The thread's cgroup was frozen, as docker pause and checkpoints do. The culprit "
		  "is who froze it, and the object is the cgroup.",
};
