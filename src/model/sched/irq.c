#include "model/sched/irq.h"
#include "model/irq_off.h"
#include "model/sched/timers.h"

/* How soon after an interrupt's exit event the kernel wakes a relay, at the latest. */
#define IRQ_TAIL (200 * MICROSECOND)

static const struct {
	const char *name;
	enum wake_source source;
} softirqs[SOFTIRQ_VECTORS] = {
	{ "HI", WAKE_IRQ },         { "TIMER", WAKE_TIMER }, { "NET_TX", WAKE_NETWORK },
	{ "NET_RX", WAKE_NETWORK }, { "BLOCK", WAKE_DISK },  { "IRQ_POLL", WAKE_DISK },
	{ "TASKLET", WAKE_IRQ },    { "SCHED", WAKE_IRQ },   { "HRTIMER", WAKE_TIMER },
	{ "RCU", WAKE_IRQ },
};

static uint32_t softirq_name(struct model *model, unsigned vector)
{
	if (!model->softirq_names[vector])
		model->softirq_names[vector] =
			softirqs[vector].name ? writer_string(model->writer, softirqs[vector].name)
					      : writer_printf(model->writer, "softirq %u", vector);
	return model->softirq_names[vector];
}

static unsigned vector_of(const struct moment *m)
{
	return (unsigned)get_int(m, F_NUMBER, 0) % SOFTIRQ_VECTORS;
}

struct cause irq_cause_now(const struct moment *m)
{
	const struct thread *thread = m->thread;

	if (m->cpu && m->cpu->depth)
		return m->cpu->stack[m->cpu->depth - 1].cause;
	if (!thread)
		return (struct cause){ WAKE_UNKNOWN, EVIDENCE_UNKNOWN, 0, 0 };
	/* The idle task wakes nobody, so this is an interrupt that was not traced. */
	if (is_idle(thread))
		return (struct cause){ WAKE_IRQ, EVIDENCE_INFERRED, 0, 0 };
	if (thread->relay && thread->errand.source > WAKE_FORK)
		return (struct cause){ thread->errand.source, EVIDENCE_SEEN, thread_id(thread),
				       thread->errand.object };
	return (struct cause){ WAKE_THREAD, EVIDENCE_SEEN, thread_id(thread), 0 };
}

/* A softirq is the doing of a thread that raised it, and else of its kind of device. */
static struct cause softirq_cause(struct model *model, const struct cpu *cpu, unsigned vector)
{
	enum wake_source source = softirqs[vector].name ? softirqs[vector].source : WAKE_IRQ;
	struct cause raiser =
		cpu->pending & 1U << vector ? cpu->raised[vector] : (struct cause){ 0 };

	if (source != WAKE_TIMER && raiser.source == WAKE_THREAD)
		return raiser;
	if (source == WAKE_NETWORK && cpu->sender && cpu->left_irq_at == NONE &&
	    !cpu->machine->declares[EVENT_SOFTIRQ_RAISE])
		return (struct cause){ WAKE_THREAD, EVIDENCE_INFERRED, cpu->sender, 0 };
	if (source == WAKE_DISK && raiser.source == WAKE_DISK)
		return (struct cause){ WAKE_DISK, EVIDENCE_SEEN, 0, raiser.object };
	return (struct cause){ (uint8_t)source, EVIDENCE_SEEN, 0,
			       source == WAKE_IRQ ? softirq_name(model, vector) : 0 };
}

static void refresh(struct model *model, struct cpu *cpu, int64_t ts)
{
	cpu_refresh(model, cpu, ts);
	if (cpu->current)
		running_refresh(model, cpu->current, ts, cpu->now.evidence);
}

static void record(struct model *model, const struct cpu *cpu, const struct context *context,
		   int64_t dur)
{
	struct irq_record irq = { { context->ts, dur, context->thread, 0 },
				  cpu->id,
				  context->kind,
				  context->number,
				  context->name };

	if (context->kind != CONTEXT_TIMER)
		writer_record(model->writer, SERIES_IRQS, &irq.head);
}

void irq_abandon(struct model *model, struct cpu *cpu, int depth, int64_t ts)
{
	if (cpu->depth <= depth)
		return;
	while (cpu->depth > depth)
		record(model, cpu, &cpu->stack[--cpu->depth], INSTANT);
	refresh(model, cpu, ts);
}

static int kind_of(const struct moment *m)
{
	switch (m->binding->meaning.kind) {
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
		return IRQ_HARD;
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		return IRQ_SOFT;
	case EVENT_VECTOR_ENTRY:
	case EVENT_VECTOR_EXIT:
		return IRQ_VECTOR;
	default:
		return CONTEXT_TIMER;
	}
}

static struct context describe(const struct moment *m)
{
	struct context context = {
		kind_of(m),          get_int(m, F_NUMBER, NONE), m->ts,
		m->binding->subject, thread_id(m->thread),       { WAKE_IRQ, EVIDENCE_SEEN, 0, 0 }
	};

	if (m->binding->meaning.fields[F_NAME])
		context.name = writer_slice(m->model->writer, get_text(m, F_NAME));
	context.cause.object = context.name;
	if (context.kind == IRQ_SOFT) {
		context.name = softirq_name(m->model, vector_of(m));
		context.cause = softirq_cause(m->model, m->cpu, vector_of(m));
		m->cpu->pending &= ~(1U << vector_of(m));
	} else if (context.kind == CONTEXT_TIMER || m->binding->is_timer) {
		context.cause = (struct cause){ WAKE_TIMER, EVIDENCE_SEEN, 0, 0 };
		context.expiry = timers_expire(m);
		irq_off_on_timer(m, context.expiry.due);
	}
	return context;
}

/* The depth at which this context would contradict one that is open, whose exit was missed. */
static int depth_for(const struct cpu *cpu, const struct context *context)
{
	for (int i = 0; i < cpu->depth; i++) {
		const struct context *open = &cpu->stack[i];

		if ((open->kind == context->kind && open->number == context->number) ||
		    (context->kind == IRQ_SOFT && open->kind != CONTEXT_TIMER))
			return i;
	}
	return MIN(cpu->depth, MAX_NESTING - 1);
}

void irq_on_entry(const struct moment *m)
{
	struct cpu *cpu = m->cpu;

	if (!cpu)
		return;
	struct context context = describe(m);
	int depth = depth_for(cpu, &context);
	bool in_hard_irq = depth && cpu->stack[depth - 1].kind != IRQ_SOFT;

	m->model->anomalies[ANOMALY_IRQ_UNFINISHED] += cpu->depth - depth;
	irq_abandon(m->model, cpu, depth, m->ts);
	if (cpu->current && cpu->current->relay && !in_hard_irq &&
	    context.cause.source != WAKE_THREAD &&
	    (context.kind == IRQ_SOFT || (context.kind == CONTEXT_TIMER && depth)))
		context.cause.peer = thread_id(cpu->current);
	/* An entry whose exit is not traced would never end. */
	if (!m->machine->declares[m->binding->meaning.kind + 1]) {
		record(m->model, cpu, &context, INSTANT);
		return;
	}
	cpu->stack[cpu->depth++] = context;
	if (context.kind != CONTEXT_TIMER)
		refresh(m->model, cpu, m->ts);
}

void irq_on_exit(const struct moment *m)
{
	struct cpu *cpu = m->cpu;
	int64_t number = get_int(m, F_NUMBER, NONE);
	int kind = kind_of(m), at = cpu ? cpu->depth - 1 : -1;

	while (at >= 0 && (cpu->stack[at].kind != kind || cpu->stack[at].number != number))
		at--;
	if (at < 0) {
		m->model->anomalies[ANOMALY_IRQ_EXIT] += kind != CONTEXT_TIMER;
		return;
	}
	m->model->anomalies[ANOMALY_IRQ_UNFINISHED] += cpu->depth - at - 1;
	irq_abandon(m->model, cpu, at + 1, m->ts);
	cpu->depth = at;
	if (kind == CONTEXT_TIMER)
		return;
	record(m->model, cpu, &cpu->stack[at], m->ts - cpu->stack[at].ts);
	if (kind != IRQ_SOFT) {
		cpu->last_irq = cpu->stack[at].cause;
		cpu->left_irq_at = cpu->interrupted_at = m->ts;
	}
	refresh(m->model, cpu, m->ts);
}

void irq_on_raise(const struct moment *m)
{
	unsigned vector = vector_of(m);

	if (!m->cpu || m->cpu->pending & 1U << vector)
		return;
	m->cpu->raised[vector] = irq_cause_now(m);
	m->cpu->pending |= 1U << vector;
}

void irq_note_work(const struct moment *m, enum wake_source source, uint32_t object)
{
	struct cause *cause = NULL;

	if (m->cpu && m->cpu->depth)
		cause = &m->cpu->stack[m->cpu->depth - 1].cause;
	else if (m->thread && m->thread->relay)
		cause = &m->thread->errand;
	if (!cause || (cause->source == WAKE_THREAD && source == WAKE_NETWORK))
		return;
	cause->peer = cause->source == WAKE_THREAD ? 0 : cause->peer;
	cause->source = (uint8_t)source;
	cause->object = object;
}

void irq_on_packet_out(const struct moment *m)
{
	if (m->cpu && !m->cpu->depth && is_task(m->thread))
		m->cpu->sender = thread_id(m->thread);
}

struct cause irq_waker(const struct moment *m, const struct thread *woken)
{
	const struct cpu *cpu = m->cpu;

	if (!woken->relay || !cpu || cpu->depth)
		return irq_cause_now(m);
	if (cpu->pending && woken->relay == RELAY_SOFTIRQS)
		return softirq_cause(m->model, cpu, (unsigned)__builtin_ctz(cpu->pending));
	if (cpu->left_irq_at != NONE && m->ts - cpu->left_irq_at < IRQ_TAIL)
		return (struct cause){ cpu->last_irq.source, EVIDENCE_INFERRED, 0,
				       cpu->last_irq.object };
	return irq_cause_now(m);
}

void irq_switch(struct model *model, struct cpu *cpu, struct thread *previous, struct thread *next,
		int64_t ts)
{
	if (G_UNLIKELY(cpu->depth)) {
		bool travels = cpu->stack[0].kind == IRQ_SOFT && is_task(previous);

		for (int i = travels; i < cpu->depth; i++)
			model->anomalies[ANOMALY_IRQ_UNFINISHED] +=
				cpu->stack[i].kind != CONTEXT_TIMER;
		irq_abandon(model, cpu, travels, ts);
		if (travels)
			previous->softirq = cpu->stack[--cpu->depth];
	}
	if (G_UNLIKELY(next->softirq.kind == IRQ_SOFT)) {
		cpu->stack[cpu->depth++] = next->softirq;
		next->softirq.kind = IRQ_HARD;
	}
	cpu->left_irq_at = NONE;
	cpu->sender = 0;
}
