/* The thread read its pages back from swap. */
#include "causes/ids.h"
#include "model/io/disk.h"
#include "model/labels.h"
#include "model/stacks.h"

/* do_swap_page() also waits for a page that is being moved, which was never in swap. */
static const char swapping[] =
	"do_swap_page swap_readpage swap_read_folio swapin_readahead shmem_swapin";
static const char migrating[] = "migration_entry_wait __migration_entry_wait";

static void on_wait_end(struct model *model, struct wait_end *end)
{
	if (!sleeps_in(end->thread, swapping) || sleeps_in(end->thread, migrating))
		return;

	const struct completion *done = disk_behind(end);

	label_interval(
		end->thread,
		(struct blame){ CAUSE_SWAP_IN,
				.object = done ? writer_string(model->writer, done->disk) : 0 });
}

static struct tracker tracker = { .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

const struct cause cause_swap_in = {
	.needs = "stacks",
	.tracker = &tracker,
	.threshold = 50 * MILLISECOND,
	.root = ROOT_MACHINE,
	.resource = RESOURCE_MEMORY,
	.traits = TRAIT_RARE,
	.share = 8,
	.clause = "waited for its pages to come back from swap[ on {object}]",
	.summary = "{victim} lost {total} reading its memory back from swap[ on {object}], in "
		   "{count} waits",
	.proofs = (const char *const[]){ "{victim} slept for {dur} in the kernel's swap-in code[, "
					 "for a read from {object}]",
					 NULL },
	.advice = "Keep its memory out of swap (memory.swap.max, memory.low, mlock), or add memory",
	.subject = "waits for swap",
	.manual = "The thread touched pages that had gone to swap, and waited for them. The object "
		  "is the disk. Only a kernel stack tells this from a fault on a file.",
};
