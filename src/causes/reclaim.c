/* The thread had to free or compact memory, or to read back what had been evicted. */
#include "causes/ids.h"
#include "model/io/disk.h"
#include "model/io/files.h"
#include "model/labels.h"
#include "model/net/serving.h"
#include "model/process/memory.h"
#include "model/stacks.h"

#define SECTORS_IN_PAGE 8
/* Pages that were read lately. New ones push out old ones. */
#define REMEMBERED 65536
#define MOST_PAGES 256

static const char reclaimers[] =
	"try_to_free_pages try_to_free_mem_cgroup_pages shrink_node shrink_zone "
	"__alloc_pages_direct_ try_to_compact_pages reclaim_throttle throttle_direct_reclaim "
	"mem_cgroup_handle_over_high __mem_cgroup_handle_over_high";

struct evictions {
	uint32_t *pages;      /* a hash of each; NULL until the first read */
	int64_t kswapd_until; /* the whole machine is short of memory until then */
};

enum {
	BY_DIRECT,
	BY_CGROUP,
	BY_COMPACTION,
	BY_STACK,
	BY_REFAULT,
	BY_PENALTY
};

static struct tracker tracker;

static struct evictions *evictions_of(const struct machine *machine)
{
	return machine_state(machine, &tracker);
}

/* Under a cgroup's limit, a process that grows is only to blame if it runs into a limit too. */
static struct blame blame_for(const struct thread *thread, uint8_t proof, int64_t ts)
{
	const struct thread *grower = memory_top_grower(thread->machine, ts);
	bool is_global = proof == BY_DIRECT || ts < evictions_of(thread->machine)->kswapd_until;

	return (struct blame){
		CAUSE_RECLAIM, proof >= BY_REFAULT ? EVIDENCE_INFERRED : EVIDENCE_SEEN, proof,
		is_global ? 0 : (uint32_t)thread->row.cgroup,
		grower && (is_global || memory_is_short_for(grower, ts)) ? thread_id(grower) : 0
	};
}

/* A write to memory.reclaim, to a lower limit or to compact_memory asks for this work. */
static bool is_voluntary(const struct thread *thread)
{
	const struct file_use *use = files_in_use(thread);

	return use && use->file && use->file->path &&
	       starts_with_word(use->file->path, "/sys/ /proc/sys/");
}

static void on_begin(const struct current_event *ev)
{
	static const char *const ends[] = { [BY_DIRECT] = "vmscan:mm_vmscan_direct_reclaim_end",
					    [BY_CGROUP] = "vmscan:mm_vmscan_memcg_reclaim_end",
					    [BY_COMPACTION] = "compaction:mm_compaction_end" };
	struct thread *thread = acting_thread(ev);
	uint8_t proof = (uint8_t)ev->handler->tag;

	if (!thread || is_voluntary(thread))
		return;
	memory_note_reclaim(thread, ev->ts);
	if (machine_declares(ev->machine, ends[proof]))
		label_begin(ev->model, thread, blame_for(thread, proof, ev->ts), ev->ts);
}

static void on_end(const struct current_event *ev)
{
	if (is_task(ev->thread))
		label_end(ev->model, ev->thread, CAUSE_RECLAIM, ev->ts);
}

static void on_kswapd(const struct current_event *ev)
{
	evictions_of(ev->machine)->kswapd_until = ev->ts + SECOND;
}

/* Whether most of the pages have been read before. */
static bool note_read(struct evictions *evictions, const struct completion *read)
{
	int64_t count = CLAMP(read->bytes / PAGE_BYTES, 1, MOST_PAGES), known = 0;

	if (!evictions->pages)
		evictions->pages = g_new0(uint32_t, REMEMBERED);
	for (int64_t i = 0; i < count; i++) {
		uint64_t hash = hash_step(hash_bytes(0, read->disk, strlen(read->disk)),
					  (uint64_t)(read->sector / SECTORS_IN_PAGE + i));
		uint32_t *page = &evictions->pages[hash % REMEMBERED],
			 tag = (uint32_t)(hash >> 32) | 1;

		known += *page == tag;
		*page = tag;
	}
	return known > count / 2;
}

static void on_completion(const struct current_event *ev)
{
	const struct completion *done = ev->cpu ? disk_last_completion(ev->cpu) : NULL;

	if (done)
		*(bool *)cpu_state(ev->cpu, &tracker) = done->disk && done->op == DISK_READ &&
							note_read(evictions_of(ev->machine), done);
}

/*
 * A fault reads a page twice only if it was evicted between. A read may also bypass the cache, so
 * there memory must be seen to be short. A page's first read in the trace counts too if the
 * thread has just had to reclaim, unless that is a stream of a file that is read once. A page that
 * is seen to come from swap has a cause of its own.
 */
static bool is_refault(const struct wait_end *end)
{
	const struct thread *thread = end->thread;
	const struct completion *done = disk_ending(end);
	const struct file_use *use = files_in_use(thread);
	bool is_short = memory_is_short_for(thread, end->ts);
	bool is_cached = !(use && use->file && use->file->is_direct);

	if (!done || done->op != DISK_READ || sleeps_in(thread, "do_swap_page"))
		return false;
	if (!*(const bool *)cpu_state(end->ev->cpu, &tracker))
		return is_short && (is_faulting(thread) ||
				    (is_server(thread) && is_cached && !done->is_readahead));
	return is_faulting(thread) ||
	       ((is_short || end->ts < evictions_of(thread->machine)->kswapd_until) && is_cached);
}

static void on_wait_end(struct model *model G_GNUC_UNUSED, struct wait_end *end)
{
	struct thread *thread = end->thread;

	if (thread->now.blame.cause || is_voluntary(thread))
		return;
	if (sleeps_in(thread, reclaimers)) {
		memory_note_reclaim(thread, end->ts);
		label_interval(thread, blame_for(thread, BY_STACK, end->ts));
	} else if (is_refault(end)) {
		label_interval(thread, blame_for(thread, BY_REFAULT, end->ts));
	} else if (!thread->stack && is_faulting(thread) && end->waker.source == WAKE_TIMER &&
		   memory_is_short_for(thread, end->from)) {
		label_interval(thread, blame_for(thread, BY_PENALTY, end->ts));
	}
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_free(evictions_of(machine)->pages);
}

static const struct handler handlers[] = {
	{ "vmscan:mm_vmscan_direct_reclaim_begin", NULL, on_begin, NULL, BY_DIRECT },
	{ "vmscan:mm_vmscan_direct_reclaim_end", NULL, on_end },
	{ "vmscan:mm_vmscan_memcg_reclaim_begin", NULL, on_begin, NULL, BY_CGROUP },
	{ "vmscan:mm_vmscan_memcg_reclaim_end", NULL, on_end },
	{ "compaction:mm_compaction_begin", NULL, on_begin, NULL, BY_COMPACTION },
	{ "compaction:mm_compaction_end", NULL, on_end },
	{ "vmscan:mm_vmscan_kswapd_wake", NULL, on_kswapd },
	{ "block:block_rq_complete", NULL, on_completion },
	{ 0 },
};

static struct tracker tracker = { handlers,
				  { .machine = sizeof(struct evictions), .cpu = sizeof(bool) },
				  .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end,
				  .clear_machine = clear };

const struct cause cause_reclaim = {
	.needs = "vmscan:mm_vmscan_direct_reclaim_begin vmscan:mm_vmscan_direct_reclaim_end "
		 "vmscan:mm_vmscan_memcg_reclaim_begin vmscan:mm_vmscan_memcg_reclaim_end | "
		 "vmscan:mm_vmscan_direct_reclaim_begin",
	.tracker = &tracker,
	.threshold = 50 * MILLISECOND,
	.root = ROOT_MACHINE,
	.resource = RESOURCE_MEMORY,
	.traits = TRAIT_RARE,
	.share = 10,
	.clause = "stalled for want of free memory",
	.summary = "{victim} lost {total} freeing memory or reading back what was evicted[, in "
		   "{object}][, while {other_culprit} grew]",
	.proofs =
		(const char *const[]){
			[BY_DIRECT] = "{victim} spent {dur} in direct reclaim, since the machine "
				      "had no free memory",
			[BY_CGROUP] = "{victim} spent {dur} in reclaim, since its cgroup was at "
				      "its limit",
			[BY_COMPACTION] =
				"{victim} spent {dur} compacting memory, to get a large page",
			[BY_STACK] = "{victim} slept for {dur} in the kernel's reclaim",
			[BY_REFAULT] = "{victim} waited {dur} for the disk, for pages that had "
				       "been evicted",
			[BY_PENALTY] = "{victim} was paused for {dur} right after reclaim, as over "
				       "memory.high",
			NULL,
		},
	.advice = "Give it more memory (memory.max and memory.high[ of {object}]), or find out why "
		  "{culprit|the workload} needs so much; memory.stat counts refaults",
	.subject = "stalls for want of memory",
	.manual = "The thread had to free or compact memory before it could go on, or read back "
		  "pages that had been evicted. The culprit is the process whose memory grew, and "
		  "the object is the cgroup.",
};
