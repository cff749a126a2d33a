/* The thread touched a mapped file, and waited for the disk. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "model/io/disk.h"
#include "model/labels.h"
#include "model/stacks.h"

/* Every program faults itself in as it starts, so only much more than that is a problem. */
#define PROBLEM SECOND

static const char file_faults[] = "filemap_fault";

enum {
	BY_STACK,
	BY_READAHEAD
};

/* Without a stack, a read-ahead tells a file from swap, whose reads are never marked so. */
static void on_wait_end(struct model *model, struct wait_end *end)
{
	const struct thread *thread = end->thread;
	const struct completion *done = disk_ending(end);

	if (thread->stack ? !sleeps_in(thread, file_faults)
			  : !(is_faulting(thread) && done && done->is_readahead))
		return;
	label_interval(end->thread,
		       (struct blame){ CAUSE_PAGE_FAULT,
				       thread->stack ? EVIDENCE_SEEN : EVIDENCE_INFERRED,
				       thread->stack ? BY_STACK : BY_READAHEAD,
				       done ? writer_string(model->writer, done->disk) : 0 });
}

static struct tracker tracker = { .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

static bool judge(const struct search *search, struct finding *finding)
{
	bool is_starting =
		catalog_thread(search->store->catalog, finding->worst.head.thread)->flags &
		THREAD_FORKED;

	if (is_starting && finding->total < PROBLEM)
		finding->severity = SEVERITY_NOTE;
	return true;
}

const struct cause cause_page_fault = {
	.needs = "stacks | block:block_rq_complete syscalls:sys_exit | block:block_rq_complete "
		 "raw_syscalls:sys_exit",
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_MACHINE,
	.resource = RESOURCE_MEMORY,
	.judge = judge,
	.clause = "waited in a page fault for a mapped file[ on {object}]",
	.summary = "{victim} lost {total} in {count} major page faults, reading mapped files[ from "
		   "{object}]",
	.proofs =
		(const char *const[]){
			[BY_STACK] = "{victim} slept for {dur} in filemap_fault",
			[BY_READAHEAD] = "{victim} slept for {dur} outside any syscall, until a "
					 "read-ahead on {object} completed",
			NULL,
		},
	.advice = "Read the files in ahead of need (MAP_POPULATE, vmtouch), or leave more memory "
		  "for the page cache",
	.manual = "The thread touched a mapped file that was not in memory, and waited for it to "
		  "be read. The object is the disk.",
};
