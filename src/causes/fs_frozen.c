/* The thread wanted to write to a file system that was frozen, as for a snapshot. */
#include "causes/ids.h"
#include "model/io/files.h"
#include "model/labels.h"
#include "model/stacks.h"

/* The same on all architectures that matter: _IOWR('X', 119, int) and the next. */
#define FIFREEZE_COMMAND 0xc0045877U
#define FITHAW_COMMAND 0xc0045878U

/* The kernel has other per-CPU semaphores, so the stack must also show a change to a file. */
static const char semaphore[] = "percpu_rwsem_wait __percpu_down_read __sb_start_write";
static const char writers[] =
	"__sb_start_write sb_start_ mnt_want_write vfs_write vfs_fallocate "
	"do_iter_write do_writev do_page_mkwrite do_splice do_sendfile aio_write "
	"io_write do_ftruncate do_sys_ftruncate xfs_trans_alloc";
static const char other_semaphores[] =
	"cgroup_ __cgroup cpus_read_lock ext4_writepages get_online_";

struct freeze {
	bool is_on;
	int64_t since, thaw_entry; /* the second is the event at which the last thaw began */
	uint32_t thread, path;
};

enum {
	BY_STACK,
	BY_THAW,
	BY_FREEZE
};

enum {
	COMMAND
};

static const struct field_spec fields[] = { [COMMAND] = { "cmd" }, { 0 } };

static struct tracker tracker;

static void on_ioctl(const struct current_event *ev)
{
	struct freeze *freeze = machine_state(ev->machine, &tracker);
	uint32_t command = (uint32_t)get_int(ev, COMMAND, 0);

	if ((command != FIFREEZE_COMMAND && command != FITHAW_COMMAND) || !is_task(ev->thread))
		return;

	const struct file_use *use = files_in_use(ev->thread);

	if (command == FIFREEZE_COMMAND || !freeze->is_on)
		*freeze = (struct freeze){ .since = ev->ts,
					   .thread = thread_id(ev->thread),
					   .path = use ? (uint32_t)use->name : 0 };
	freeze->is_on = command == FIFREEZE_COMMAND;
	freeze->thaw_entry = freeze->is_on ? NONE : ev->thread->call.entry;
}

/* NONE if the wait is for something else. */
static int64_t proof_of(const struct wait_end *end, const struct freeze *freeze)
{
	const struct thread *thread = end->thread;
	const struct file_use *use = files_in_use(thread);

	if (thread->stack)
		return sleeps_in(thread, semaphore) && sleeps_in(thread, writers) &&
				       !sleeps_in(thread, other_semaphores)
			       ? BY_STACK
			       : NONE;
	if (freeze->thread && end->by && end->by->in_call &&
	    end->by->call.entry == freeze->thaw_entry)
		return BY_THAW;
	return end->is_open && freeze->is_on && end->from > freeze->since && use &&
			       use->effect != DOES_READ && thread_id(thread) != freeze->thread
		       ? BY_FREEZE
		       : NONE;
}

static void on_wait_end(struct model *model G_GNUC_UNUSED, struct wait_end *end)
{
	const struct freeze *freeze = machine_state(end->thread->machine, &tracker);
	int64_t proof = proof_of(end, freeze);
	bool knows_freezer = freeze->thread && (freeze->is_on || !end->by ||
						end->by->call.entry == freeze->thaw_entry);

	if (proof != NONE)
		label_interval(
			end->thread,
			(struct blame){ CAUSE_FS_FROZEN,
					proof == BY_FREEZE ? EVIDENCE_INFERRED : EVIDENCE_SEEN,
					(uint8_t)proof, knows_freezer ? freeze->path : 0,
					knows_freezer ? freeze->thread : thread_id(end->by) });
}

static const struct handler handlers[] = { { "syscalls:sys_enter", fields, on_ioctl, "ioctl" },
					   { 0 } };

static struct tracker tracker = { handlers,
				  { .machine = sizeof(struct freeze) },
				  .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

const struct cause cause_fs_frozen = {
	.needs = "stacks | sched:sched_switch syscalls:sys_enter | sched:sched_switch "
		 "raw_syscalls:sys_enter",
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_MACHINE,
	.resource = RESOURCE_DISK,
	.clause = "waited for a frozen file system[, which {culprit} froze]",
	.summary = "{victim} was stuck for {total}[ in {call}], because {culprit|something} froze "
		   "the file system[ {object}]",
	.proofs =
		(const char *const[]){
			[BY_STACK] = "{victim} slept for {dur}[ in {call}], on the semaphore that "
				     "keeps writers out of a frozen file system",
			[BY_THAW] = "{victim} slept for {dur}[ in {call}], until {culprit} called "
				    "ioctl FITHAW",
			[BY_FREEZE] = "{victim} slept for {dur}[ in {call}], after {culprit} "
				      "called ioctl FIFREEZE",
			NULL,
		},
	.advice = "Shorten what {culprit|the snapshot} does between freeze and thaw; fsfreeze -u "
		  "thaws a file system",
	.manual = "The thread wanted to write to a file system that was frozen, as for a snapshot. "
		  "The culprit is who froze it, and the object is its mount point.",
};
