/* A write blocked, because the reader of the pipe or socket did not read. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "model/io/files.h"
#include "model/io/streams.h"
#include "model/labels.h"
#include "model/net/serving.h"

/* Every pipeline's faster stage waits for its slower one, so only a long stall is worth a note. */
#define LONG_STALL SECOND

enum {
	OF_WRITER,
	OF_SERVER /* so its clients wait too */
};

static struct tracker tracker;

/* A write to a file sleeps uninterruptibly if at all, so this needs no name for the descriptor. */
static bool is_to_stream(const struct file *file)
{
	return file && (is_stream(file) || !file->path);
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	const struct file_use *use = files_in_use(thread);
	const struct file_use *wakers = end->by ? files_in_use(end->by) : NULL;

	if (end->ts - end->from < tracker_floor(model, &tracker) || !use ||
	    !is_to_stream(use->file))
		return;

	uint32_t *reader = thread_state(thread, &tracker);

	/* Of several writers, the reader wakes one, and that wakes the next. */
	if (wakers)
		*reader = wakers->effect == DOES_WRITE
				  ? *(uint32_t *)thread_state(end->by, &tracker)
				  : thread_id(end->by);
	else
		*reader = use->file->out ? use->file->out->reader : 0;
	label_interval(thread,
		       (struct blame){ CAUSE_FULL_PIPE,
				       .proof = is_server(thread) && use->file->side != SIDE_SERVER
							? OF_SERVER
							: OF_WRITER,
				       .object = (uint32_t)use->name, .culprit = *reader });
}

static struct tracker tracker = { .size.thread = sizeof(uint32_t),
				  .waits = { 1U << STATE_SLEEPING,
					     "write writev send sendto sendmsg" },
				  .wait_ends = on_wait_end };

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	if (finding->worst.proof == OF_SERVER)
		return true;
	finding->severity = SEVERITY_NOTE;
	return finding->worst.head.dur >= LONG_STALL;
}

#define WAIT "{victim} slept for {dur} in {call}[ to {object}][, until {culprit} read]"

const struct cause cause_full_pipe = {
	.needs = NEEDS_SYSCALLS,
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.floor = MILLISECOND,
	.root = ROOT_CULPRIT,
	.traits = TRAIT_PASSES_ON,
	.judge = judge,
	.clause = "waited for room in a full pipe or socket[, which {culprit} did not read]",
	.summary = "{victim} was blocked for {total} writing to {object|a pipe or socket}, which "
		   "was full because {culprit|its reader} did not read",
	.proofs =
		(const char *const[]){
			[OF_WRITER] = WAIT,
			[OF_SERVER] = WAIT ", and served nobody meanwhile",
			NULL,
		},
	.advice = "See what kept {culprit|the reader} from reading: ttop why --tid {tid} --at "
		  "{middle}; or write without blocking",
	.manual = "A write blocked because the reader of its pipe or socket did not read. The "
		  "culprit is the reader. It is a problem if the writer is a server, whose clients "
		  "then wait too.",
};
