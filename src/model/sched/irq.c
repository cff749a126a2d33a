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

static unsigned vector_of(const struct current_event *ev)
{
	return (unsigned)get_int(ev, F_NUMBER, 0) % SOFTIRQ_VECTORS;
}

struct waker irq_cause_now(const struct current_event *ev)
{
	const struct thread *thread = ev->thread;

	if (ev->cpu && ev->cpu->depth)
		return ev->cpu->stack[ev->cpu->depth - 1].cause;
	if (!thread)
		return (struct waker){ WAKE_UNKNOWN, EVIDENCE_UNKNOWN, 0, 0 };
	/* The idle task wakes nobody, so this is an interrupt that was not traced. */
	if (is_idle(thread))
		return (struct waker){ WAKE_IRQ, EVIDENCE_INFERRED, 0, 0 };
	if (thread->relay && thread->relayed_waker.source > WAKE_FORK)
		return (struct waker){ thread->relayed_waker.source, EVIDENCE_SEEN,
				       thread_id(thread), thread->relayed_waker.object };
	return (struct waker){ WAKE_THREAD, EVIDENCE_SEEN, thread_id(thread), 0 };
}

/* A softirq is the doing of a thread that raised it, and else of its kind of device. */
static struct waker softirq_cause(struct model *model, const struct cpu *cpu, unsigned vector)
{
	enum wake_source source = softirqs[vector].name ? softirqs[vector].source : WAKE_IRQ;
	struct waker raiser =
		cpu->pending & 1U << vector ? cpu->raised[vector] : (struct waker){ 0 };

	if (source != WAKE_TIMER && raiser.source == WAKE_THREAD)
		return raiser;
	if (source == WAKE_NETWORK && cpu->sender && cpu->left_irq_at == NONE &&
	    !cpu->machine->declares[EVENT_SOFTIRQ_RAISE])
		return (struct waker){ WAKE_THREAD, EVIDENCE_INFERRED, cpu->sender, 0 };
	if (source == WAKE_DISK && raiser.source == WAKE_DISK)
		return (struct waker){ WAKE_DISK, EVIDENCE_SEEN, 0, raiser.object };
	return (struct waker){ (uint8_t)source, EVIDENCE_SEEN, 0,
			       source == WAKE_IRQ ? softirq_name(model, vector) : 0 };
}

static void refresh(struct model *model, struct cpu *cpu, int64_t ts)
{
	cpu_refresh(model, cpu, ts);
	if (cpu->current)
		running_refresh(model, cpu->current, ts, cpu->now.evidence);
}

static void record(struct model *model, const struct cpu *cpu, const struct irq_frame *frame,
		   int64_t dur)
{
	struct irq_record irq = { { frame->ts, dur, frame->thread, 0 },
				  cpu->id,
				  frame->kind,
				  frame->number,
				  frame->name };

	if (frame->kind != FRAME_TIMER)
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

static int kind_of(const struct current_event *ev)
{
	switch (ev->binding->meaning.kind) {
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
		return FRAME_TIMER;
	}
}

static struct irq_frame describe(const struct current_event *ev)
{
	struct irq_frame frame = {
		kind_of(ev),          get_int(ev, F_NUMBER, NONE), ev->ts,
		ev->binding->subject, thread_id(ev->thread),       { WAKE_IRQ, EVIDENCE_SEEN, 0, 0 }
	};

	if (ev->binding->meaning.fields[F_NAME])
		frame.name = writer_slice(ev->model->writer, get_text(ev, F_NAME));
	frame.cause.object = frame.name;
	if (frame.kind == IRQ_SOFT) {
		frame.name = softirq_name(ev->model, vector_of(ev));
		frame.cause = softirq_cause(ev->model, ev->cpu, vector_of(ev));
		ev->cpu->pending &= ~(1U << vector_of(ev));
	} else if (frame.kind == FRAME_TIMER || ev->binding->is_timer) {
		frame.cause = (struct waker){ WAKE_TIMER, EVIDENCE_SEEN, 0, 0 };
		frame.expiry = timers_expire(ev);
		irq_off_on_timer(ev, frame.expiry.due);
	}
	return frame;
}

/* The depth at which this context would contradict one that is open, whose exit was missed. */
static int depth_for(const struct cpu *cpu, const struct irq_frame *frame)
{
	for (int i = 0; i < cpu->depth; i++) {
		const struct irq_frame *open = &cpu->stack[i];

		if ((open->kind == frame->kind && open->number == frame->number) ||
		    (frame->kind == IRQ_SOFT && open->kind != FRAME_TIMER))
			return i;
	}
	return MIN(cpu->depth, MAX_NESTING - 1);
}

void irq_on_entry(const struct current_event *ev)
{
	struct cpu *cpu = ev->cpu;

	if (!cpu)
		return;
	struct irq_frame frame = describe(ev);
	int depth = depth_for(cpu, &frame);
	bool in_hard_irq = depth && cpu->stack[depth - 1].kind != IRQ_SOFT;

	ev->model->anomalies[ANOMALY_IRQ_UNFINISHED] += cpu->depth - depth;
	irq_abandon(ev->model, cpu, depth, ev->ts);
	if (cpu->current && cpu->current->relay && !in_hard_irq &&
	    frame.cause.source != WAKE_THREAD &&
	    (frame.kind == IRQ_SOFT || (frame.kind == FRAME_TIMER && depth)))
		frame.cause.peer = thread_id(cpu->current);
	/* An entry whose exit is not traced would never end. */
	if (!ev->machine->declares[ev->binding->meaning.kind + 1]) {
		record(ev->model, cpu, &frame, INSTANT);
		return;
	}
	cpu->stack[cpu->depth++] = frame;
	if (frame.kind != FRAME_TIMER)
		refresh(ev->model, cpu, ev->ts);
}

void irq_on_exit(const struct current_event *ev)
{
	struct cpu *cpu = ev->cpu;
	int64_t number = get_int(ev, F_NUMBER, NONE);
	int kind = kind_of(ev), at = cpu ? cpu->depth - 1 : -1;

	while (at >= 0 && (cpu->stack[at].kind != kind || cpu->stack[at].number != number))
		at--;
	if (at < 0) {
		ev->model->anomalies[ANOMALY_IRQ_EXIT] += kind != FRAME_TIMER;
		return;
	}
	ev->model->anomalies[ANOMALY_IRQ_UNFINISHED] += cpu->depth - at - 1;
	irq_abandon(ev->model, cpu, at + 1, ev->ts);
	cpu->depth = at;
	if (kind == FRAME_TIMER)
		return;
	record(ev->model, cpu, &cpu->stack[at], ev->ts - cpu->stack[at].ts);
	if (kind != IRQ_SOFT) {
		cpu->last_irq = cpu->stack[at].cause;
		cpu->left_irq_at = cpu->interrupted_at = ev->ts;
	}
	refresh(ev->model, cpu, ev->ts);
}

void irq_on_raise(const struct current_event *ev)
{
	unsigned vector = vector_of(ev);

	if (!ev->cpu || ev->cpu->pending & 1U << vector)
		return;
	ev->cpu->raised[vector] = irq_cause_now(ev);
	ev->cpu->pending |= 1U << vector;
}

void irq_note_work(const struct current_event *ev, enum wake_source source, uint32_t object)
{
	struct waker *cause = NULL;

	if (ev->cpu && ev->cpu->depth)
		cause = &ev->cpu->stack[ev->cpu->depth - 1].cause;
	else if (ev->thread && ev->thread->relay)
		cause = &ev->thread->relayed_waker;
	if (!cause || (cause->source == WAKE_THREAD && source == WAKE_NETWORK))
		return;
	cause->peer = cause->source == WAKE_THREAD ? 0 : cause->peer;
	cause->source = (uint8_t)source;
	cause->object = object;
}

void irq_on_packet_out(const struct current_event *ev)
{
	if (ev->cpu && !ev->cpu->depth && is_task(ev->thread))
		ev->cpu->sender = thread_id(ev->thread);
}

struct waker irq_waker(const struct current_event *ev, const struct thread *woken)
{
	const struct cpu *cpu = ev->cpu;

	if (!woken->relay || !cpu || cpu->depth)
		return irq_cause_now(ev);
	if (cpu->pending && woken->relay == RELAY_SOFTIRQS)
		return softirq_cause(ev->model, cpu, (unsigned)__builtin_ctz(cpu->pending));
	if (cpu->left_irq_at != NONE && ev->ts - cpu->left_irq_at < IRQ_TAIL)
		return (struct waker){ cpu->last_irq.source, EVIDENCE_INFERRED, 0,
				       cpu->last_irq.object };
	return irq_cause_now(ev);
}

void irq_switch(struct model *model, struct cpu *cpu, struct thread *previous, struct thread *next,
		int64_t ts)
{
	if (G_UNLIKELY(cpu->depth)) {
		bool travels = cpu->stack[0].kind == IRQ_SOFT && is_task(previous);

		for (int i = travels; i < cpu->depth; i++)
			model->anomalies[ANOMALY_IRQ_UNFINISHED] +=
				cpu->stack[i].kind != FRAME_TIMER;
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
