/* The thread slept on one of the kernel's mutexes or semaphores. */
#include "causes/ids.h"
#include "causes/lock_waits.h"
#include "model/io/files.h"
#include "model/labels.h"
#include "model/stacks.h"

static const char locking[] =
	"rwsem_down_ call_rwsem_down_ down_read down_write __down __mutex_lock "
	"mutex_lock rt_mutex_slow rt_mutex_lock __rt_mutex_ rwbase_ __rwbase_ "
	"rtlock_slowlock percpu_rwsem_wait __percpu_down_read";
/* These take mmap_lock themselves. */
static const char mapping[] =
	"vm_mmap_pgoff __vm_munmap vm_munmap do_user_addr_fault __do_page_fault "
	"do_page_fault lock_mm_and_find_vma do_mprotect_pkey do_madvise __do_sys_brk "
	"__x64_sys_brk __do_sys_mremap dup_mmap dup_mm __access_remote_vm __mm_populate";
static const char mapping_calls[] = "mmap mmap2 munmap mprotect mremap madvise brk mlock mlockall";

struct lock_state {
	bool is_contending, wants_mmap_lock; /* by the kernel's own events */
	struct last_lock_wait last;
};

enum {
	BY_STACK,
	BY_EVENT,
	BY_WAKER
};

static struct tracker tracker;

static struct lock_state *state_of(const struct thread *thread)
{
	return thread_state(thread, &tracker);
}

static void on_contention(const struct current_event *ev)
{
	if (acting_thread(ev))
		state_of(ev->thread)->is_contending = ev->handler->tag;
}

static void on_mmap_lock(const struct current_event *ev)
{
	if (acting_thread(ev))
		state_of(ev->thread)->wants_mmap_lock = ev->handler->tag;
}

static bool is_mapping(const struct thread *thread)
{
	return thread->in_call && has_word(mapping_calls, slice_of(thread->call.text));
}

static bool uses_same_file(const struct thread *a, const struct thread *b)
{
	const struct file_use *own = files_in_use(a), *other = files_in_use(b);

	return own && other && own->name && own->name == other->name &&
	       !(own->file && own->file->type != FILE_PLAIN);
}

static bool wants_mmap_lock(const struct thread *thread)
{
	const char *taker = caller_of(thread, locking);

	if (state_of(thread)->wants_mmap_lock)
		return true;
	return thread->stack ? taker && starts_with_word(taker, mapping)
			     : is_mapping(thread) || is_faulting(thread);
}

/* Whether `other` is doing something that would hold the lock that the thread waits for. */
static bool may_hold(const struct thread *other, const struct thread *thread)
{
	return uses_same_file(thread, other) ||
	       (in_same_process(thread, other) && is_mapping(other) && wants_mmap_lock(thread));
}

static bool is_seen_waiting(const struct thread *thread)
{
	return !thread->cpu && thread->now.state == STATE_DISK_SLEEPING &&
	       (thread->stack
			? sleeps_in(thread, locking)
			: state_of(thread)->is_contending || state_of(thread)->wants_mmap_lock);
}

/* At the end of the trace: of those that may hold it, the one whose call began first. */
static const struct thread *find_holder(const struct model *model, const struct thread *thread)
{
	g_autoptr(GPtrArray) threads = threads_alive(model, thread->machine);
	const struct thread *holder = NULL;

	for (guint i = 0; i < threads->len; i++) {
		const struct thread *other = threads->pdata[i];

		if (other != thread && other->in_call && other->call.ts < thread->lane.end &&
		    may_hold(other, thread) && !is_seen_waiting(other) &&
		    (!holder || other->call.ts < holder->call.ts))
			holder = other;
	}
	return holder && (!thread->in_call || holder->call.ts < thread->call.ts ||
			  is_seen_waiting(thread))
		       ? holder
		       : NULL;
}

static uint32_t name_lock(struct model *model, const struct thread *thread)
{
	const struct file_use *use = files_in_use(thread);
	const char *taker = caller_of(thread, locking);

	if (wants_mmap_lock(thread))
		return thread->row.pid == NONE
			       ? writer_string(model->writer, "mmap_lock")
			       : writer_printf(model->writer, "mmap_lock of process %" PRId64,
					       thread->row.pid);
	if (use && use->name)
		return (uint32_t)use->name;
	return taker ? writer_printf(model->writer, "taken in %s", taker) : 0;
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	struct lock_state *own = state_of(thread);
	bool is_seen = is_seen_waiting(thread);

	if (!is_seen && (thread->stack || thread->now.blame.cause))
		return;

	const struct thread *holder = end->is_open ? find_holder(model, thread) : end->by;

	if (!is_seen && !(holder && !is_kernel_thread(holder) && may_hold(holder, thread)))
		return;
	own->last = (struct last_lock_wait){ end->from, end->ts,
					     end->by ? lock_culprit(end, end->from,
								    &state_of(end->by)->last, 50)
						     : thread_id(holder) };
	label_interval(thread, (struct blame){ CAUSE_KERNEL_LOCK,
					       is_seen ? EVIDENCE_SEEN : EVIDENCE_INFERRED,
					       !is_seen        ? BY_WAKER
					       : thread->stack ? BY_STACK
							       : BY_EVENT,
					       name_lock(model, thread), own->last.culprit });
}

static const struct handler handlers[] = {
	{ "lock:contention_begin", NULL, on_contention, NULL, true },
	{ "lock:contention_end", NULL, on_contention, NULL, false },
	{ "mmap_lock:mmap_lock_start_locking", NULL, on_mmap_lock, NULL, true },
	{ "mmap_lock:mmap_lock_acquire_returned", NULL, on_mmap_lock, NULL, false },
	{ 0 },
};

static struct tracker tracker = { handlers,
				  { .thread = sizeof(struct lock_state) },
				  .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

const struct cause cause_kernel_lock = {
	.needs = "stacks | lock:contention_begin lock:contention_end",
	.tracker = &tracker,
	.threshold = 50 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_LOCK,
	.traits = TRAIT_PASSES_ON | TRAIT_RARE,
	.clause = "waited for a kernel lock[ ({object})][ that {culprit} held]",
	.summary = "{victim} lost {total}[ in {call}] waiting for a kernel lock[ ({object})][ that "
		   "{culprit} held]",
	.proofs =
		(const char *const[]){
			[BY_STACK] = "{victim} slept for {dur} on a lock[, in {stack}]",
			[BY_EVENT] = "{victim} slept for {dur} between the kernel's events for a "
				     "contended lock",
			[BY_WAKER] = "{victim} slept uninterruptibly for {dur}[ in {call}], while "
				     "{culprit} worked on the same file or address space",
			NULL,
		},
	.advice = "Make {culprit|the holder} do that work in smaller steps; this shows what it "
		  "did: ttop why --tid {tid} --at {middle}",
	.subject = "waits for the kernel's locks",
	.manual = "The thread slept on a kernel mutex or semaphore, such as a file's or mmap_lock. "
		  "The culprit is the holder, and the object is the file or the lock.",
};
