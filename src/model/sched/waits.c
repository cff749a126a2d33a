#include "model/sched/waits.h"

#include "model/net/links.h"
#include "model/net/packets.h"
#include "model/sched/delays.h"
#include "model/sched/irq.h"
#include "model/sched/wait_names.h"

static const struct facts unknown = { STATE_UNKNOWN, EVIDENCE_UNKNOWN, .cpu = NO_CPU };

/* What gaps on a CPU have hidden of [from, to), from the first to the last. False if nothing. */
static bool hidden_part(const struct cpu *cpu, int64_t from, int64_t to, struct blind_spot *hidden)
{
	const struct blind_spot *spots = (const void *)cpu->blind_spots->data;
	guint low = 0, count = cpu->blind_spots->len;

	if (G_LIKELY(!count || spots[count - 1].to <= from))
		return false;
	for (guint high = count - 1; low < high;) {
		guint middle = (low + high) / 2;

		if (spots[middle].to <= from)
			low = middle + 1;
		else
			high = middle;
	}
	*hidden = (struct blind_spot){ MAX(spots[low].from, from), MIN(spots[count - 1].to, to) };
	return hidden->from < hidden->to;
}

static void put(struct model *model, struct thread *thread, const struct facts *facts,
		int64_t until)
{
	int64_t dur = MAX(until - thread->lane.end, 0);

	thread->ready += facts->state == STATE_READY ? dur : 0;
	thread->blocked += state_is_wait(facts->state) ? dur : 0;
	writer_interval(model->writer, &thread->lane, facts, until);
}

/* Writes the current interval up to `hidden`, which is unknown. The rest can only be inferred. */
static void skip_hidden(struct model *model, struct thread *thread, struct blind_spot hidden)
{
	put(model, thread, &thread->now, hidden.from);
	put(model, thread, &unknown, hidden.to);
	thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
	thread->doubts++;
}

/* A thread that waits may run on its last CPU at any time, so that CPU's gaps hide its state. */
static bool skip_gaps(struct model *model, struct thread *thread, int64_t ts)
{
	struct blind_spot hidden;

	if (thread->now.cpu == NO_CPU || thread->now.state == STATE_UNKNOWN ||
	    !hidden_part(thread->machine->cpus->pdata[cpu_number(thread->now.cpu)],
			 thread->lane.end, ts, &hidden))
		return false;
	skip_hidden(model, thread, hidden);
	return true;
}

static void set_cause(struct facts *facts, struct cause cause)
{
	facts->source = cause.source;
	facts->peer = cause.peer;
	facts->object = cause.object ? cause.object : facts->object;
}

static void enter_ready(struct model *model, struct thread *thread, struct cause cause,
			struct cpu *queue, int64_t ts)
{
	struct facts ready = { STATE_READY, cause.evidence == EVIDENCE_INFERRED,
			       .label = thread->now.label, .cpu = queue ? queue->id : NO_CPU };

	set_cause(&ready, cause);
	thread_become(model, thread, ts, ready);
	cpu_enqueue(model, thread, queue, ts);
}

void waits_make_ready(struct model *model, struct thread *thread, struct cause cause,
		      struct cpu *queue, int64_t ts)
{
	skip_gaps(model, thread, ts);
	set_cause(&thread->now, cause);

	int64_t late = MIN(facts_detail(&thread->now, WAKE_TIMER), ts - thread->lane.end);

	if (cause.evidence == EVIDENCE_INFERRED)
		thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
	put(model, thread, &thread->now, ts);
	enter_ready(model, thread, cause, queue, ts);
	thread->wake = (struct wake){
		.happened = true, .ts = ts, .late = late, .reported_at = ts, .cause = cause
	};
	thread->errand = cause;
}

void waits_begin(struct model *model, struct thread *thread, struct cpu *cpu, enum state state,
		 int64_t ts)
{
	struct facts facts = { (uint8_t)state, .cpu = cpu->id, .label = thread->now.label };

	if (state != STATE_READY)
		facts.object = objects_at_sleep(model, thread, state);
	thread->left_as = state;
	thread->last_out = ts;
	thread_become(model, thread, ts, facts);
	if (state == STATE_READY) {
		thread->wake.happened = false;
		cpu_enqueue(model, thread, cpu, ts);
	} else if (thread->wake.happened) {
		thread->wake.ts = ts;
		enter_ready(model, thread, thread->wake.cause, cpu, ts);
	}
}

void waits_infer(struct model *model, struct thread *thread, enum state state, int64_t ts)
{
	const struct machine *machine = thread->machine;
	/* While every CPU is recorded, a thread that no event has named cannot have changed. */
	bool reaches_back = !machine->blind_cpus && state != STATE_READY &&
			    (machine->declares[EVENT_WAKING] || machine->declares[EVENT_WAKEUP]);

	thread_become(model, thread, reaches_back ? machine->seen_since : ts,
		      (struct facts){ (uint8_t)state, EVIDENCE_INFERRED, .cpu = NO_CPU });
	if (state != STATE_READY && machine->declares[EVENT_SYSCALL_EXIT])
		thread->mode = MODE_KERNEL;
}

/* The CPU that a wake-up names, if it is one that the machine is known to have. */
static struct cpu *target_of(const struct moment *m)
{
	int64_t number = get_int(m, F_CPU, NO_CPU);

	return number >= 0 && number < m->machine->cpus->len ? m->machine->cpus->pdata[number]
							     : NULL;
}

static struct thread *subject_of(const struct moment *m)
{
	int64_t tid = get_int(m, F_TID, 0);
	struct thread *thread = tid > 0 ? thread_get(m->model, m->machine, tid) : NULL;

	if (thread && !thread->row.name)
		thread_name(m->model, thread, get_text(m, F_NAME));
	return thread;
}

static struct cause cause_of(const struct moment *m, const struct thread *woken)
{
	const bool *declares = m->machine->declares;
	struct cause cause = irq_waker(m, woken);

	if (cause.source != WAKE_THREAD && cause.source != WAKE_IRQ)
		return cause;
	/* Without timer events, a sleep's end would be blamed on whatever its timer interrupted. */
	if (woken->in_call && woken->call.kind == CALL_SLEEP && !declares[EVENT_TIMER_ENTRY] &&
	    (cause.source == WAKE_IRQ || (!declares[EVENT_VECTOR_ENTRY] && !m->thread->in_call)))
		return (struct cause){ WAKE_TIMER, EVIDENCE_INFERRED, 0, 0 };
	/* sched_wakeup may come later than the waking, in an interrupt on the sleeper's CPU. */
	if (m->binding->meaning.kind == EVENT_WAKEUP && !declares[EVENT_VECTOR_ENTRY])
		cause.evidence = MAX(cause.evidence, EVIDENCE_INFERRED);
	return cause;
}

static void wake(const struct moment *m, struct thread *thread)
{
	if (thread->now.state == STATE_UNKNOWN)
		waits_infer(m->model, thread, STATE_SLEEPING, m->ts);

	struct cause cause = cause_of(m, thread);
	struct thread *waker = cause.source == WAKE_THREAD && cause.peer == thread_id(m->thread)
				       ? m->thread
				       : NULL;

	skip_gaps(m->model, thread, m->ts);
	objects_at_wake(m, thread, cause);

	const struct sending *packet = cause.source == WAKE_NETWORK ? packets_arriving(m) : NULL;

	if (packet) {
		cause.peer = packet->thread;
		thread->now.value = m->ts - packet->ts + 1;
		links_on_arrival(thread, packet->conduit);
	}
	if (thread->last_out != NONE)
		episodes_on_wake(m->model, thread, waker, cause.source, m->ts);
	if (waker)
		links_on_wake(m->model, thread, waker);
	waits_make_ready(m->model, thread, cause, target_of(m), m->ts);
}

void waits_on_waking(const struct moment *m)
{
	struct thread *thread = subject_of(m);

	if (!thread)
		return;
	if (thread->cpu) {
		thread->wake = (struct wake){ .happened = true,
					      .came_early = true,
					      .late = NONE,
					      .reported_at = NONE,
					      .cause = cause_of(m, thread) };
		return;
	}
	if (thread->now.state == STATE_READY && thread->wake.happened && thread->wake.came_early &&
	    !thread->wake.is_placed) {
		/* The early waking had only kept it from an earlier sleep. */
		thread->now = (struct facts){ (uint8_t)thread->left_as, .cpu = thread->now.cpu,
					      .label = thread->now.label,
					      .object = objects_at_sleep(m->model, thread,
									 thread->left_as) };
	} else if (thread->now.state == STATE_READY && skip_gaps(m->model, thread, m->ts)) {
		waits_abandon(m->model, thread, thread->lane.end);
	}
	if (thread->now.state != STATE_READY)
		wake(m, thread);
}

static void place(const struct moment *m, struct thread *thread, bool keep_past)
{
	struct cpu *queue = target_of(m);

	if (!queue || thread->now.state != STATE_READY || queue == thread->queue)
		return;
	if (keep_past) {
		skip_gaps(m->model, thread, m->ts);
		put(m->model, thread, &thread->now, m->ts);
	}
	thread->now.cpu = queue->id;
	cpu_enqueue(m->model, thread, queue, m->ts);
}

void waits_on_wakeup(const struct moment *m)
{
	struct thread *thread = subject_of(m);

	if (!thread)
		return;
	if (thread->cpu) {
		thread->wake.happened = false;
		return;
	}
	/* It may have run and slept again where nothing was recorded. */
	if (thread->now.state == STATE_READY && m->ts - thread->lane.end > MILLISECOND &&
	    skip_gaps(m->model, thread, m->ts))
		waits_abandon(m->model, thread, thread->lane.end);
	if (thread->now.state != STATE_READY)
		wake(m, thread);
	place(m, thread, false);
	if (thread->wake.came_early && !thread->wake.is_placed)
		thread->wake.reported_at = m->ts;
	thread->wake.is_placed = true;
}

void waits_on_wakeup_new(const struct moment *m)
{
	struct thread *thread = subject_of(m);
	struct cause cause = { WAKE_FORK, EVIDENCE_SEEN,
			       is_task(m->thread) ? thread_id(m->thread) : 0, 0 };

	if (!thread || thread->cpu)
		return;
	if (thread->now.state == STATE_UNKNOWN && thread->last_out == NONE &&
	    !thread->lane.chunk.len) {
		/* Its fork was not traced, but this is as good. */
		thread->row.ts = thread->lane.end = m->ts;
		thread->row.flags |= THREAD_FORKED;
		thread->row.parent = cause.peer < thread->row.id ? cause.peer : 0;
	}
	if (thread->now.state != STATE_READY)
		waits_make_ready(m->model, thread, cause, NULL, m->ts);
	place(m, thread, false);
	thread->wake = (struct wake){ .happened = true,
				      .is_placed = true,
				      .ts = m->ts,
				      .reported_at = m->ts,
				      .cause = cause };
}

void waits_on_migrate(const struct moment *m)
{
	struct thread *thread = thread_find(m->machine, get_int(m, F_TID, 0));

	if (thread)
		place(m, thread, !thread->wake.happened || thread->wake.is_placed);
}

/* The latency runs to `ts`, and is known if the thread got `cpu` then with no gap before. */
static void record_wakeup(struct model *model, struct thread *thread, int64_t cpu, int64_t ts,
			  bool is_known, enum evidence evidence)
{
	const struct wake *wake = &thread->wake;
	bool has_event = wake->cause.source != WAKE_FORK || wake->is_placed;

	if (wake->happened && wake->reported_at != NONE && has_event) {
		int64_t dur = MAX(ts - wake->reported_at, 0);
		struct wakeup_record record = { { wake->reported_at, is_known ? dur : open_dur(dur),
						  thread->row.id, 0 },
						cpu,
						wake->cause.source,
						wake->cause.peer,
						MAX(wake->cause.evidence, evidence) };

		writer_record(model->writer, SERIES_WAKEUPS, &record.head);
	}
	thread->wake.happened = false;
}

/* It was woken unseen. If any CPU has had a gap meanwhile, that is where. */
static void explain_missing_wake(struct model *model, struct thread *thread, int64_t ts)
{
	const struct machine *machine = thread->machine;

	if (!machine->declares[EVENT_WAKING] && !machine->declares[EVENT_WAKEUP])
		return;
	if (machine->blind_cpus || machine->seen_since > thread->lane.end)
		skip_hidden(model, thread,
			    (struct blind_spot){
				    CLAMP(machine->last_blind_from, thread->lane.end, ts), ts });
	else
		model->anomalies[ANOMALY_NOT_WOKEN] += thread->now.evidence == EVIDENCE_SEEN;
}

static void describe_wait(const struct thread *thread, struct switch_record *record)
{
	int64_t ready_since = thread->wake.happened ? thread->wake.ts : thread->last_out;

	if (thread->wake.happened) {
		record->waker = thread->wake.cause.peer;
		record->source = thread->wake.cause.source;
	}
	if (thread->now.state != STATE_READY || ready_since == NONE)
		return;
	record->ready = record->head.ts - ready_since;
}

void waits_end(struct model *model, struct thread *thread, struct switch_record *record)
{
	int64_t ts = record->head.ts;
	bool crossed_gap = skip_gaps(model, thread, ts);

	if (state_is_wait(thread->now.state) && crossed_gap)
		thread->now.state = STATE_READY;
	else if (state_is_wait(thread->now.state))
		explain_missing_wake(model, thread, ts);
	if (thread->now.state == STATE_READY)
		thread->now.cpu = (int32_t)record->cpu;
	record->away = thread->last_out == NONE ? NONE : ts - thread->last_out;
	record->prev_state = thread->last_out == NONE ? NONE : thread->left_as;
	if (!crossed_gap)
		describe_wait(thread, record);
	if (record->ready != NONE)
		episodes_on_run(model, thread, ts);
	record_wakeup(model, thread, record->cpu, ts, !crossed_gap,
		      crossed_gap ? EVIDENCE_UNKNOWN : EVIDENCE_SEEN);
	put(model, thread, &thread->now, ts);
	cpu_enqueue(model, thread, NULL, ts);
}

void waits_abandon(struct model *model, struct thread *thread, int64_t ts)
{
	if (thread->cpu) {
		thread->wake.happened = false;
		return;
	}
	skip_gaps(model, thread, ts);
	record_wakeup(model, thread, thread->now.cpu, ts, false, EVIDENCE_SEEN);
	put(model, thread, &thread->now, ts);
	thread->now = unknown;
	cpu_enqueue(model, thread, NULL, ts);
}

void waits_finish(struct model *model, struct thread *thread, int64_t ts)
{
	struct blind_spot hidden;
	bool is_cut = !thread->cpu && thread->now.cpu != NO_CPU &&
		      hidden_part(thread->machine->cpus->pdata[cpu_number(thread->now.cpu)],
				  thread->lane.end, ts, &hidden);

	episodes_finish(model, thread, is_cut ? hidden.from : ts);
	waits_abandon(model, thread, ts);
}
