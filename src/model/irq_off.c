#include "model/irq_off.h"

#include "base/text.h"
#include "model/sites.h"
#include "model/stacks.h"
#include "model/threads.h"

#define LEAST_SEEN (100 * MICROSECOND)
#define LEAST_INFERRED MILLISECOND

static void record(const struct moment *m, struct head head, enum evidence evidence,
		   uint32_t frames)
{
	struct irq_off_record stall = { head, m->cpu->id, evidence, frames };

	writer_record(m->model->writer, SERIES_IRQ_OFF, &stall.head);
}

void irq_off_on_disable(const struct moment *m)
{
	if (m->cpu)
		m->cpu->masked =
			(struct masking){ m->ts, m->machine->doubts + m->cpu->blind_spots->len,
					  true };
}

/* With no stack, the event still names the function and its caller. */
static uint32_t frames_of(const struct moment *m)
{
	uint32_t stack = stack_of_event(m);

	if (stack || !get_int(m, F_ADDRESS, 0))
		return stack;

	uint32_t inner = site_in_kernel(m, (uint64_t)get_int(m, F_ADDRESS, 0), SITE_OF_RETURN);

	if (!get_int(m, F_TABLE, 0))
		return writer_printf(m->model->writer, "%u", inner);
	return writer_printf(m->model->writer, "%u %u", inner,
			     site_in_kernel(m, (uint64_t)get_int(m, F_TABLE, 0), SITE_OF_RETURN));
}

/* The idle task sleeps with interrupts off, and any of them wakes it. */
void irq_off_on_enable(const struct moment *m)
{
	struct masking *masked = m->cpu ? &m->cpu->masked : NULL;

	if (!masked || !masked->is_on)
		return;
	masked->is_on = false;
	if (m->ts - masked->since >= LEAST_SEEN &&
	    masked->doubts == m->machine->doubts + m->cpu->blind_spots->len &&
	    !(m->thread && is_idle(m->thread)))
		record(m,
		       (struct head){ masked->since, m->ts - masked->since, thread_id(m->thread),
				      0 },
		       EVIDENCE_SEEN, frames_of(m));
}

void irq_off_on_timer(const struct moment *m, int64_t due)
{
	struct cpu *cpu = m->cpu;
	const struct context *around = cpu->depth ? &cpu->stack[cpu->depth - 1] : NULL;
	int64_t from = MAX(MAX(due, cpu->interrupted_at), cpu->last_switch.head.ts),
		to = around ? around->ts : m->ts;

	/* A timer that runs in a softirq may be late for other reasons. */
	if (due == NONE || !is_task(m->thread) ||
	    (around ? around->kind == IRQ_SOFT : m->thread->relay) ||
	    m->machine->declares[EVENT_IRQ_DISABLE])
		return;
	cpu->interrupted_at = m->ts;
	if (to - from >= LEAST_INFERRED && cpu->has_switch)
		record(m, (struct head){ from, to - from, thread_id(m->thread), 0 },
		       EVIDENCE_INFERRED, stack_of_event(m));
}

void irq_off_on_report(const struct moment *m)
{
	g_autofree char *text =
		g_strndup(get_text(m, F_OTHER_NAME).text, get_text(m, F_OTHER_NAME).len);
	g_auto(GStrv) names = g_strsplit(text, "\n", -1);
	g_autoptr(GString) ids = g_string_new(NULL);
	int64_t tid = get_int(m, F_TID, 0), dur = CLAMP(get_int(m, F_TIME, 0), 0, FOREVER / 2);
	struct thread *thread = tid > 0 ? thread_get(m->model, m->machine, tid) : NULL;

	if (!m->cpu)
		return;
	if (thread && !thread->row.name)
		thread_name(m->model, thread, get_text(m, F_NAME));
	for (char **name = names; *name && **name; name++)
		text_append_int(g_string_append(ids, ids->len ? " " : ""),
				site_by_name(m->model, (struct slice){ *name, strlen(*name) },
					     SITE_KERNEL));
	record(m, (struct head){ MAX(m->ts - dur, 0), dur, thread_id(thread), 0 }, EVIDENCE_SEEN,
	       writer_string(m->model->writer, ids->str));
}
