#include "model/irq_off.h"

#include "base/text.h"
#include "model/sites.h"
#include "model/stacks.h"
#include "model/threads.h"

#define LEAST_SEEN (100 * MICROSECOND)
#define LEAST_INFERRED MILLISECOND

static void record(const struct current_event *ev, struct head head, enum evidence evidence,
		   uint32_t frames)
{
	struct irq_off_record stall = { head, ev->cpu->id, evidence, frames };

	writer_record(ev->model->writer, SERIES_IRQ_OFF, &stall.head);
}

void irq_off_on_disable(const struct current_event *ev)
{
	if (ev->cpu)
		ev->cpu->masked = (struct masking){
			ev->ts, ev->machine->gap_count + ev->cpu->blind_spots->len, true
		};
}

/* With no stack, the event still names the function and its caller. */
static uint32_t frames_of(const struct current_event *ev)
{
	uint32_t stack = stack_of_event(ev);

	if (stack || !get_int(ev, F_ADDRESS, 0))
		return stack;

	uint32_t inner = site_in_kernel(ev, (uint64_t)get_int(ev, F_ADDRESS, 0), SITE_OF_RETURN);

	if (!get_int(ev, F_TABLE, 0))
		return writer_printf(ev->model->writer, "%u", inner);
	return writer_printf(ev->model->writer, "%u %u", inner,
			     site_in_kernel(ev, (uint64_t)get_int(ev, F_TABLE, 0), SITE_OF_RETURN));
}

/* The idle task sleeps with interrupts off, and any of them wakes it. */
void irq_off_on_enable(const struct current_event *ev)
{
	struct masking *masked = ev->cpu ? &ev->cpu->masked : NULL;

	if (!masked || !masked->is_on)
		return;
	masked->is_on = false;
	if (ev->ts - masked->since >= LEAST_SEEN &&
	    masked->gap_count == ev->machine->gap_count + ev->cpu->blind_spots->len &&
	    !(ev->thread && is_idle(ev->thread)))
		record(ev,
		       (struct head){ masked->since, ev->ts - masked->since, thread_id(ev->thread),
				      0 },
		       EVIDENCE_SEEN, frames_of(ev));
}

void irq_off_on_timer(const struct current_event *ev, int64_t due)
{
	struct cpu *cpu = ev->cpu;
	const struct irq_frame *around = cpu->depth ? &cpu->stack[cpu->depth - 1] : NULL;
	int64_t from = MAX(MAX(due, cpu->interrupted_at), cpu->last_switch.head.ts),
		to = around ? around->ts : ev->ts;

	/* A timer that runs in a softirq may be late for other reasons. */
	if (due == NONE || !is_task(ev->thread) ||
	    (around ? around->kind == IRQ_SOFT : ev->thread->relay) ||
	    ev->machine->declares[EVENT_IRQ_DISABLE])
		return;
	cpu->interrupted_at = ev->ts;
	if (to - from >= LEAST_INFERRED && cpu->has_switch)
		record(ev, (struct head){ from, to - from, thread_id(ev->thread), 0 },
		       EVIDENCE_INFERRED, stack_of_event(ev));
}

void irq_off_on_report(const struct current_event *ev)
{
	g_autofree char *text =
		g_strndup(get_text(ev, F_OTHER_NAME).text, get_text(ev, F_OTHER_NAME).len);
	g_auto(GStrv) names = g_strsplit(text, "\n", -1);
	g_autoptr(GString) ids = g_string_new(NULL);
	int64_t tid = get_int(ev, F_TID, 0), dur = CLAMP(get_int(ev, F_TIME, 0), 0, FOREVER / 2);
	struct thread *thread = tid > 0 ? thread_get(ev->model, ev->machine, tid) : NULL;

	if (!ev->cpu)
		return;
	if (thread && !thread->row.name)
		thread_name(ev->model, thread, get_text(ev, F_NAME));
	for (char **name = names; *name && **name; name++)
		text_append_int(g_string_append(ids, ids->len ? " " : ""),
				site_by_name(ev->model, (struct slice){ *name, strlen(*name) },
					     SITE_KERNEL));
	record(ev, (struct head){ MAX(ev->ts - dur, 0), dur, thread_id(thread), 0 }, EVIDENCE_SEEN,
	       writer_string(ev->model->writer, ids->str));
}
