#include "model/sched/irq.h"

/* How soon after an interrupt's exit event the kernel wakes a relay, at the latest. */
#define IRQ_TAIL (200 * MICROSECOND)

/* Interrupts that were pending together follow each other at least this closely. */
#define BACK_TO_BACK (500 * MICROSECOND)

/* How long an interrupt that only flags show is taken to go on with the same work. */
#define WORK_TAIL MILLISECOND

#define SOFTIRQ_VECTORS 16

struct irq_cpu {
	unsigned pending; /* a bit for each softirq that has been raised */
	uint32_t sender;  /* a thread that has sent a packet in its current syscall */
	bool follows_irq; /* nothing but interrupts has happened since `last_exit` */
	int64_t last_exit;
	struct irq_burst burst;
	struct waker last_irq;
	struct waker work; /* of an interrupt that only flags show, as of `work_ts` */
	int64_t work_ts;
	struct waker raised[SOFTIRQ_VECTORS];
};

enum {
	NUMBER,
	NAME
};

static const struct {
	const char *name;
	enum wake_source source;
} softirqs[SOFTIRQ_VECTORS] = {
	{ "HI", WAKE_IRQ },         { "TIMER", WAKE_TIMER }, { "NET_TX", WAKE_NETWORK },
	{ "NET_RX", WAKE_NETWORK }, { "BLOCK", WAKE_DISK },  { "IRQ_POLL", WAKE_DISK },
	{ "TASKLET", WAKE_IRQ },    { "SCHED", WAKE_IRQ },   { "HRTIMER", WAKE_TIMER },
	{ "RCU", WAKE_IRQ },
};

static struct irq_cpu *state_of(const struct cpu *cpu)
{
	return cpu_state(cpu, &irq_tracker);
}

/* On real-time kernels, the softirq that the thread was preempted in. */
static struct irq_frame *softirq_of(const struct thread *thread)
{
	return thread_state(thread, &irq_tracker);
}

static uint32_t softirq_name(struct model *model, unsigned vector)
{
	uint32_t *names = model_state(model, &irq_tracker);

	if (!names[vector])
		names[vector] = softirqs[vector].name
					? writer_string(model->writer, softirqs[vector].name)
					: writer_printf(model->writer, "softirq %u", vector);
	return names[vector];
}

static unsigned vector_of(const struct current_event *ev)
{
	return (unsigned)get_int(ev, NUMBER, 0) % SOFTIRQ_VECTORS;
}

/* The interrupt's own events were not recorded, so only what it did can say what it was. */
static struct waker flagged_waker(const struct current_event *ev)
{
	const struct irq_cpu *state = ev->cpu ? state_of(ev->cpu) : NULL;

	if (state && state->sender && interrupt_flags(ev) == FLAG_SOFT_IRQ)
		return (struct waker){ WAKE_THREAD, EVIDENCE_INFERRED, state->sender, 0 };
	if (state && state->work.source && ev->ts - state->work_ts < WORK_TAIL)
		return state->work;
	return (struct waker){ WAKE_IRQ, EVIDENCE_SEEN, 0, 0 };
}

struct waker irq_waker_now(const struct current_event *ev)
{
	const struct thread *thread = ev->thread;

	if (ev->cpu && ev->cpu->depth)
		return ev->cpu->stack[ev->cpu->depth - 1].waker;
	if (interrupt_flags(ev) & ~(thread && thread->relay ? FLAG_SOFT_IRQ : 0))
		return flagged_waker(ev);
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
static struct waker softirq_waker(struct model *model, const struct cpu *cpu, unsigned vector)
{
	enum wake_source source = softirqs[vector].name ? softirqs[vector].source : WAKE_IRQ;
	const struct irq_cpu *state = state_of(cpu);
	struct waker raiser =
		state->pending & 1U << vector ? state->raised[vector] : (struct waker){ 0 };

	if (source != WAKE_TIMER && raiser.source == WAKE_THREAD)
		return raiser;
	if (source == WAKE_NETWORK && state->sender && !state->follows_irq &&
	    !machine_declares(cpu->machine, "irq:softirq_raise"))
		return (struct waker){ WAKE_THREAD, EVIDENCE_INFERRED, state->sender, 0 };
	if (source == WAKE_DISK && raiser.source == WAKE_DISK)
		return (struct waker){ WAKE_DISK, EVIDENCE_SEEN, 0, raiser.object };
	return (struct waker){ (uint8_t)source, EVIDENCE_SEEN, 0,
			       source == WAKE_IRQ ? softirq_name(model, vector) : 0 };
}

static void refresh(struct model *model, struct cpu *cpu, int64_t ts)
{
	if (cpu->now.state == STATE_IRQ && !cpu->away.state)
		CALL_LISTENERS(model, interrupt_ends, cpu, ts);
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

static struct irq_frame describe(const struct current_event *ev)
{
	struct irq_frame frame = {
		ev->handler->tag,     get_int(ev, NUMBER, NONE), ev->ts,
		ev->binding->subject, thread_id(ev->thread),     { WAKE_IRQ, EVIDENCE_SEEN, 0, 0 },
		{ NONE, NONE },
	};

	if (get_field(ev, NAME))
		frame.name = writer_slice(ev->model->writer, get_text(ev, NAME));
	frame.waker.object = frame.name;
	if (frame.kind == IRQ_SOFT) {
		frame.name = softirq_name(ev->model, vector_of(ev));
		frame.waker = softirq_waker(ev->model, ev->cpu, vector_of(ev));
		state_of(ev->cpu)->pending &= ~(1U << vector_of(ev));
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

static void note_burst(struct irq_cpu *state, int64_t ts)
{
	if (!state->follows_irq || ts - state->last_exit > BACK_TO_BACK)
		state->burst = (struct irq_burst){ state->last_exit, ts };
}

static void enter(const struct current_event *ev, struct irq_frame frame)
{
	static const enum recorded exits[] = {
		[IRQ_HARD] = RECORDED_IRQ_EXITS,
		[IRQ_SOFT] = RECORDED_SOFTIRQ_EXITS,
		[IRQ_VECTOR] = RECORDED_VECTOR_EXITS,
		[FRAME_TIMER] = RECORDED_TIMER_EXITS,
	};
	struct cpu *cpu = ev->cpu;
	int depth = depth_for(cpu, &frame);
	bool in_hard_irq = depth && cpu->stack[depth - 1].kind != IRQ_SOFT;

	ev->model->anomalies[ANOMALY_IRQ_UNFINISHED] += cpu->depth - depth;
	irq_abandon(ev->model, cpu, depth, ev->ts);
	if (cpu->current && cpu->current->relay && !in_hard_irq &&
	    frame.waker.source != WAKE_THREAD &&
	    (frame.kind == IRQ_SOFT || (frame.kind == FRAME_TIMER && depth)))
		frame.waker.peer = thread_id(cpu->current);
	if (frame.kind != FRAME_TIMER && !depth)
		note_burst(state_of(cpu), ev->ts);
	/* An entry whose exit is not traced would never end. */
	if (!is_recorded(ev->machine, exits[frame.kind])) {
		record(ev->model, cpu, &frame, INSTANT);
		return;
	}
	cpu->stack[cpu->depth++] = frame;
	if (frame.kind != FRAME_TIMER)
		refresh(ev->model, cpu, ev->ts);
}

static void on_entry(const struct current_event *ev)
{
	if (ev->cpu)
		enter(ev, describe(ev));
}

/* For a timer, or a vector that only runs timers. */
static void on_timer_entry(const struct current_event *ev)
{
	if (!ev->cpu)
		return;

	struct irq_frame frame = describe(ev);

	frame.waker = (struct waker){ WAKE_TIMER, EVIDENCE_SEEN, 0, 0 };
	enter(ev, frame);
}

static void on_exit_event(const struct current_event *ev)
{
	struct cpu *cpu = ev->cpu;
	int64_t number = get_int(ev, NUMBER, NONE);
	int kind = ev->handler->tag, at = cpu ? cpu->depth - 1 : -1;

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
		state_of(cpu)->last_irq = cpu->stack[at].waker;
		state_of(cpu)->last_exit = ev->ts;
		state_of(cpu)->follows_irq = true;
	}
	refresh(ev->model, cpu, ev->ts);
}

static void on_raise(const struct current_event *ev)
{
	struct irq_cpu *state = ev->cpu ? state_of(ev->cpu) : NULL;
	unsigned vector = vector_of(ev);

	if (!state || state->pending & 1U << vector)
		return;
	state->raised[vector] = irq_waker_now(ev);
	state->pending |= 1U << vector;
}

void irq_note_work(const struct current_event *ev, enum wake_source source, uint32_t object)
{
	struct waker *waker = NULL;

	if (ev->cpu && !ev->cpu->depth && interrupt_flags(ev)) {
		state_of(ev->cpu)->work =
			(struct waker){ (uint8_t)source, EVIDENCE_INFERRED, 0, object };
		state_of(ev->cpu)->work_ts = ev->ts;
	}
	if (ev->cpu && ev->cpu->depth)
		waker = &ev->cpu->stack[ev->cpu->depth - 1].waker;
	else if (ev->thread && ev->thread->relay)
		waker = &ev->thread->relayed_waker;
	if (!waker || (waker->source == WAKE_THREAD && source == WAKE_NETWORK))
		return;
	waker->peer = waker->source == WAKE_THREAD ? 0 : waker->peer;
	waker->source = (uint8_t)source;
	waker->object = object;
}

static void on_packet_in(const struct current_event *ev)
{
	irq_note_work(ev, WAKE_NETWORK, 0);
}

static void on_packet_out(const struct current_event *ev)
{
	if (ev->cpu && acting_thread(ev))
		state_of(ev->cpu)->sender = thread_id(ev->thread);
}

struct waker irq_waker(const struct current_event *ev, const struct thread *woken)
{
	if (!woken->relay || !ev->cpu || ev->cpu->depth)
		return irq_waker_now(ev);

	const struct irq_cpu *state = state_of(ev->cpu);

	if (state->pending && woken->relay == RELAY_SOFTIRQS)
		return softirq_waker(ev->model, ev->cpu, (unsigned)__builtin_ctz(state->pending));
	if (state->follows_irq && ev->ts - state->last_exit < IRQ_TAIL)
		return (struct waker){ state->last_irq.source, EVIDENCE_INFERRED, 0,
				       state->last_irq.object };
	return irq_waker_now(ev);
}

struct irq_burst irq_last_burst(const struct cpu *cpu)
{
	return state_of(cpu)->burst;
}

void irq_lose_track(struct model *model, struct cpu *cpu, int64_t ts)
{
	irq_abandon(model, cpu, 0, ts);
	state_of(cpu)->pending = 0;
}

void irq_cross_boundary(struct model *model, struct cpu *cpu, int64_t ts)
{
	if (G_UNLIKELY(cpu->depth)) {
		model->anomalies[ANOMALY_IRQ_UNFINISHED] += cpu->depth;
		irq_abandon(model, cpu, 0, ts);
	}
	state_of(cpu)->follows_irq = false;
	state_of(cpu)->sender = 0;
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
			*softirq_of(previous) = cpu->stack[--cpu->depth];
	}
	if (G_UNLIKELY(softirq_of(next)->kind == IRQ_SOFT)) {
		cpu->stack[cpu->depth++] = *softirq_of(next);
		softirq_of(next)->kind = IRQ_HARD;
	}
	state_of(cpu)->follows_irq = false;
	state_of(cpu)->sender = 0;
}

static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	for (struct cpu *cpu = NULL; (cpu = cpu_after(machine, cpu));)
		irq_abandon(model, cpu, 0, ts);
}

static const struct field_spec irq_fields[] = {
	[NUMBER] = { "irq" }, [NAME] = { "?name", AS_TEXT }, { 0 }
};
static const struct field_spec ipi_fields[] = {
	[NUMBER] = { "?vector" }, [NAME] = { "reason", AS_TEXT }, { 0 }
};
static const struct field_spec vector_fields[] = { [NUMBER] = { "vector" }, { 0 } };
static const struct field_spec softirq_fields[] = { [NUMBER] = { "vec" }, { 0 } };
static const struct field_spec timer_fields[] = { [NUMBER] = { "hrtimer timer" }, { 0 } };

#define VECTORS (RECORDED_IRQS | RECORDED_VECTORS)

static const struct handler handlers[] = {
	{ "irq:irq_handler_entry", irq_fields, on_entry, NULL, IRQ_HARD, RECORDED_IRQS },
	{ "irq:irq_handler_exit", irq_fields, on_exit_event, NULL, IRQ_HARD, RECORDED_IRQ_EXITS },
	{ "irq_vectors:vector_entry", vector_fields, on_timer_entry, "local_timer", IRQ_VECTOR,
	  VECTORS },
	{ "irq_vectors:vector_entry", vector_fields, on_entry, NULL, IRQ_VECTOR, VECTORS },
	{ "irq_vectors:vector_exit", vector_fields, on_exit_event, NULL, IRQ_VECTOR,
	  RECORDED_VECTOR_EXITS },
	{ "ipi:ipi_entry", ipi_fields, on_entry, NULL, IRQ_VECTOR, VECTORS },
	{ "ipi:ipi_exit", ipi_fields, on_exit_event, NULL, IRQ_VECTOR, RECORDED_VECTOR_EXITS },
	{ "irq:softirq_entry", softirq_fields, on_entry, NULL, IRQ_SOFT, RECORDED_IRQS },
	{ "irq:softirq_exit", softirq_fields, on_exit_event, NULL, IRQ_SOFT,
	  RECORDED_SOFTIRQ_EXITS },
	{ "irq:softirq_raise", softirq_fields, on_raise },
	{ "timer:hrtimer_expire_entry", timer_fields, on_timer_entry, NULL, FRAME_TIMER,
	  RECORDED_TIMERS },
	{ "timer:hrtimer_expire_exit", timer_fields, on_exit_event, NULL, FRAME_TIMER,
	  RECORDED_TIMER_EXITS },
	{ "timer:timer_expire_entry", timer_fields, on_timer_entry, NULL, FRAME_TIMER,
	  RECORDED_TIMERS },
	{ "timer:timer_expire_exit", timer_fields, on_exit_event, NULL, FRAME_TIMER,
	  RECORDED_TIMER_EXITS },
	{ "net:netif_receive_skb", NULL, on_packet_in },
	{ "net:net_dev_queue", NULL, on_packet_out },
	{ 0 },
};

struct tracker irq_tracker = {
	handlers,
	{ .model = sizeof(uint32_t[SOFTIRQ_VECTORS]),
	  .cpu = sizeof(struct irq_cpu),
	  .thread = sizeof(struct irq_frame) },
	.finish = finish,
};
