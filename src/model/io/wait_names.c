#include "model/io/wait_names.h"

#include "model/io/disk.h"
#include "model/io/files.h"
#include "model/sched/timers.h"

#define PAGE_FAULT "likely a page fault"
#define FUTEX "futex 0x%" PRIx64
#define PHRASES 4096

struct phrase {
	uint64_t key;
	uint32_t string;
};

enum topic {
	TOPIC_FUTEX = 1,
	TOPIC_TIMER,
	TOPIC_DISK
};

/* Making a text costs more than all the rest of a wait, so recent ones are kept. 0 if it is new. */
static uint32_t *recall(struct model *model, enum topic topic, uint64_t first, uint64_t second)
{
	uint64_t key = hash_step(hash_step(hash_step(0, topic), first), second);
	struct phrase *phrases = model_state(model, &wait_names_tracker),
		      *phrase = &phrases[key % PHRASES];

	if (phrase->key != key)
		*phrase = (struct phrase){ key, 0 };
	return &phrase->string;
}

/* NULL if there is none. The caller frees it. */
static char *object_text(const struct thread *thread)
{
	const struct call *call = &thread->call;
	const struct file_use *use = files_in_use(thread);

	if (!thread->in_call)
		return is_faulting(thread) ? g_strdup(PAGE_FAULT) : NULL;
	if (call->kind == CALL_FUTEX && call->flags)
		return g_strdup_printf(FUTEX, (uint64_t)call->flags);
	return use ? g_strdup(use->file ? use->file->path : use->path) : NULL;
}

uint32_t futex_name(struct model *model, uint64_t address)
{
	uint32_t *name = recall(model, TOPIC_FUTEX, address, 0);

	if (!*name && address)
		*name = writer_printf(model->writer, FUTEX, address);
	return *name;
}

static uint32_t name_at_sleep(struct model *model, const struct thread *thread)
{
	if (files_in_use(thread))
		return (uint32_t)files_in_use(thread)->name;
	if (call_kind(thread) == CALL_FUTEX)
		return futex_name(model, (uint64_t)thread->call.flags);
	return !thread->in_call && is_faulting(thread) ? writer_string(model->writer, PAGE_FAULT)
						       : 0;
}

/* To three digits, which is as well as a length is known, and bounds the number of texts. */
static int64_t rounded(int64_t ns)
{
	int64_t step = 1;

	while (ns / step >= 1000)
		step *= 10;
	return (ns + step / 2) / step * step;
}

static uint32_t timer_name(struct model *model, const struct thread *thread, int64_t asked)
{
	uint32_t *name = recall(model, TOPIC_TIMER, thread->now.object, (uint64_t)asked);
	uint32_t known = *name;

	if (known)
		return known;

	g_autofree char *object = object_text(thread);
	int64_t unit = asked >= SECOND ? SECOND : asked >= MILLISECOND ? MILLISECOND : MICROSECOND;

	*name = writer_printf(model->writer, "%g %s timer%s%s", (double)asked / (double)unit,
			      unit == SECOND        ? "s"
			      : unit == MILLISECOND ? "ms"
						    : "us",
			      object ? " on " : "", object ? object : "");
	return *name;
}

static uint32_t request_name(struct model *model, const struct thread *thread,
			     const struct completion *done)
{
	uint32_t *name = recall(model, TOPIC_DISK,
				hash_step(hash_step(1, thread->now.object), (uintptr_t)done->disk),
				(uint64_t)done->bytes * (DISK_OTHER + 1) + done->op);
	uint32_t known = *name;

	if (known)
		return known;

	g_autofree char *object = object_text(thread);
	g_autofree char *size =
		done->bytes ? g_strdup_printf("%g KiB ", (double)done->bytes / 1024) : g_strdup("");

	*name = writer_printf(model->writer, "%s%s on %s%s%s", size, disk_op_names[done->op],
			      done->disk, object ? ", " : "", object ? object : "");
	return *name;
}

/* A call such as poll names no file, but that of the thread that ends it does. */
static uint32_t channel_of(const struct thread *waker)
{
	const struct file_use *use = files_in_use(waker);

	return use && use->file && use->file->type != FILE_PLAIN ? (uint32_t)use->name : 0;
}

static void on_wait_begin(struct model *model, struct thread *thread)
{
	thread->now.object = name_at_sleep(model, thread);
}

/* Adds to the wait what its end reveals. */
static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	struct interval_info *wait = &thread->now;
	const struct cpu *cpu = end->ev ? end->ev->cpu : NULL;
	const struct expiry *timer = end->waker.source == WAKE_TIMER ? timers_firing(cpu) : NULL;
	const struct completion *done = disk_ending(end);

	if (timer) {
		wait->object = timer_name(model, thread, rounded(timer->asked));
		wait->value = end->ts - MAX(timer->due, end->from) + 1;
	} else if (done) {
		wait->object = request_name(model, thread, done);
		wait->value = done->sector == NONE ? 0 : wrapping_add(done->sector, 1);
	} else if (end->by && !wait->object && call_kind(thread) == CALL_POLL) {
		wait->object = channel_of(end->by);
	}
}

struct tracker wait_names_tracker = {
	.size.model = sizeof(struct phrase[PHRASES]),
	.wait_begins = on_wait_begin,
	.wait_ends = on_wait_end,
};
