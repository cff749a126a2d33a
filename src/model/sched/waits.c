#include "model/sched/waits.h"

#include "model/sched/filter.h"
#include "model/sched/irq.h"
#include "model/sched/queueing.h"

/* The kernel reports a wake-up as sched_waking, and then as sched_wakeup. */
enum {
	FIRST_STEP,
	SECOND_STEP
};

enum {
	TID,
	NAME,
	CPU
};

static const struct field_spec wake_fields[] = {
	[TID] = { "pid", AS_TID }, [NAME] = { "?comm", AS_TEXT }, [CPU] = { "?target_cpu" }, { 0 }
};
static const struct field_spec migrate_fields[] = {
	[TID] = { "pid", AS_TID }, [NAME] = { "?comm", AS_TEXT }, [CPU] = { "dest_cpu" }, { 0 }
};

static const struct interval_info unknown = { STATE_UNKNOWN, EVIDENCE_UNKNOWN, .cpu = NO_CPU };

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

static void put(struct model *model, struct thread *thread, const struct interval_info *info,
		int64_t until)
{
	int64_t dur = MAX(until - thread->lane.end, 0);

	thread->ready += info->state == STATE_READY ? dur : 0;
	thread->blocked += state_is_wait(info->state) ? dur : 0;
	thread_put(model, thread, info, until);
}

/* Writes the current interval up to `hidden`, which is unknown. The rest can only be inferred. */
static void skip_hidden(struct model *model, struct thread *thread, struct blind_spot hidden)
{
	put(model, thread, &thread->now, hidden.from);
	put(model, thread, &unknown, hidden.to);
	thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
	thread->gap_count++;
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

static void set_waker(struct interval_info *info, struct waker waker)
{
	info->source = waker.source;
	info->peer = waker.peer;
	info->object = waker.object ? waker.object : info->object;
}

static void enter_ready(struct model *model, struct thread *thread, struct waker waker,
			struct cpu *queue, int64_t ts)
{
	struct interval_info ready = { STATE_READY, waker.evidence == EVIDENCE_INFERRED,
				       .label = thread->now.label,
				       .cpu = queue ? queue->id : NO_CPU };

	set_waker(&ready, waker);
	thread_become(model, thread, ts, ready);
	cpu_enqueue(model, thread, queue, ts);
}

void waits_make_ready(struct model *model, struct thread *thread, struct waker waker,
		      struct cpu *queue, int64_t ts)
{
	skip_gaps(model, thread, ts);
	set_waker(&thread->now, waker);

	int64_t late = MIN(info_detail(&thread->now, WAKE_TIMER), ts - thread->lane.end);

	if (waker.evidence == EVIDENCE_INFERRED)
		thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
	put(model, thread, &thread->now, ts);
	enter_ready(model, thread, waker, queue, ts);
	thread->wake = (struct wake){
		.happened = true, .ts = ts, .late = late, .reported_at = ts, .waker = waker
	};
	thread->relayed_waker = waker;
}

/* Makes `thread->now` the wait that the thread left `cpu` for. */
static void describe_sleep(struct model *model, struct thread *thread, int32_t cpu)
{

	thread->now = (struct interval_info){ (uint8_t)thread->left_as, .cpu = cpu,
					      .label = thread->now.label };
	if (G_UNLIKELY(thread->stretch.cause))
		thread->now.blame = thread->stretch;
	CALL_LISTENERS(model, wait_begins, thread);
}

static void announce_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	const struct listeners *all = &model->listeners;
	uint64_t listeners = all->by_state[thread->now.state] &
			     (all->any_call | (thread->in_call ? thread->call.trackers : 0));

	end->from = thread->lane.end;
	end->has_start = thread->last_out != NONE;
	for (const struct tracker *tracker; (tracker = next_tracker(model, &listeners));)
		tracker->wait_ends(model, end);
}

void waits_begin(struct model *model, struct thread *thread, struct cpu *cpu, enum state state,
		 int64_t ts)
{
	thread->left_as = state;
	thread->last_out = ts;
	thread_close_interval(model, thread, ts);
	if (state == STATE_READY) {
		thread->now = (struct interval_info){ STATE_READY, .cpu = cpu->id,
						      .label = thread->now.label };
		thread->wake.happened = false;
		cpu_enqueue(model, thread, cpu, ts);
		return;
	}
	describe_sleep(model, thread, cpu->id);
	if (thread->wake.happened) {
		thread->wake.ts = ts;
		if (!machine_declares(thread->machine, "sched:sched_wakeup"))
			thread->wake.reported_at = ts;
		enter_ready(model, thread, thread->wake.waker, cpu, ts);
	}
}

void waits_infer(struct model *model, struct thread *thread, enum state state, int64_t ts)
{
	const struct machine *machine = thread->machine;
	/* While every CPU is recorded, a thread that no event has named cannot have changed. */
	bool reaches_back = !machine->blind_cpus && !machine->is_filtered && state != STATE_READY &&
			    is_recorded(machine, RECORDED_WAKEUPS);

	thread_become(model, thread, reaches_back ? machine->seen_since : ts,
		      (struct interval_info){ (uint8_t)state, EVIDENCE_INFERRED, .cpu = NO_CPU });
	if (state != STATE_READY && is_recorded(machine, RECORDED_SYSCALL_EXITS))
		thread->mode = MODE_KERNEL;
}

/* The CPU that a wake-up names, if it is one that the machine is known to have. */
static struct cpu *target_of(const struct current_event *ev)
{
	int64_t number = get_int(ev, CPU, NO_CPU);

	return number >= 0 && number < ev->machine->cpus->len ? ev->machine->cpus->pdata[number]
							      : NULL;
}

static struct thread *subject_of(const struct current_event *ev)
{
	int64_t tid = get_int(ev, TID, 0);
	struct thread *thread = tid > 0 ? thread_get(ev->model, ev->machine, tid) : NULL;

	if (thread && !thread->row.name)
		thread_name(ev->model, thread, get_text(ev, NAME));
	return thread && is_left_out(thread) ? NULL : thread;
}

static struct waker waker_of(const struct current_event *ev, const struct thread *woken)
{
	bool has_vectors = is_recorded(ev->machine, RECORDED_VECTORS);
	struct waker waker = irq_waker(ev, woken);

	if (waker.source != WAKE_THREAD && waker.source != WAKE_IRQ)
		return waker;
	/* Without timer events, a sleep's end would be blamed on whatever its timer interrupted. */
	if (call_kind(woken) == CALL_SLEEP && !is_recorded(ev->machine, RECORDED_TIMERS) &&
	    (waker.source == WAKE_IRQ || (!has_vectors && !ev->thread->in_call)))
		return (struct waker){ WAKE_TIMER, EVIDENCE_INFERRED, 0, 0 };
	/* sched_wakeup may come later than the waking, in an interrupt on the sleeper's CPU. */
	if (ev->handler->tag == SECOND_STEP && !has_vectors)
		waker.evidence = MAX(waker.evidence, EVIDENCE_INFERRED);
	return waker;
}

static void wake(const struct current_event *ev, struct thread *thread)
{
	if (thread->now.state == STATE_UNKNOWN)
		waits_infer(ev->model, thread, STATE_SLEEPING, ev->ts);

	struct wait_end end = { ev, thread, NULL, waker_of(ev, thread), .ts = ev->ts };

	if (end.waker.source == WAKE_THREAD && end.waker.peer == thread_id(ev->thread))
		end.by = ev->thread;
	skip_gaps(ev->model, thread, ev->ts);
	announce_wait_end(ev->model, &end);
	waits_make_ready(ev->model, thread, end.waker, target_of(ev), ev->ts);
}

static void on_waking(const struct current_event *ev)
{
	struct thread *thread = subject_of(ev);

	if (!thread)
		return;
	if (thread->cpu) {
		thread->wake = (struct wake){ .happened = true,
					      .came_early = true,
					      .late = NONE,
					      .reported_at = NONE,
					      .waker = waker_of(ev, thread) };
		return;
	}
	if (thread->now.state == STATE_READY && thread->wake.happened && thread->wake.came_early &&
	    !thread->wake.is_placed) {
		/*
		 * The last sched_waking came while the thread was on its CPU, and cancelled an
		 * earlier sleep. This sleep is real: restore it.
		 */
		describe_sleep(ev->model, thread, thread->now.cpu);
	} else if (thread->now.state == STATE_READY && skip_gaps(ev->model, thread, ev->ts)) {
		waits_abandon(ev->model, thread, thread->lane.end);
	}
	if (thread->now.state != STATE_READY)
		wake(ev, thread);
}

static void place(const struct current_event *ev, struct thread *thread, bool keep_past)
{
	struct cpu *queue = target_of(ev);

	if (!queue || thread->now.state != STATE_READY || queue == thread->queue)
		return;
	if (keep_past) {
		if (!skip_gaps(ev->model, thread, ev->ts))
			queueing_end(ev->model, thread, thread->queue, ev->ts);
		put(ev->model, thread, &thread->now, ev->ts);
	}
	thread->now.cpu = queue->id;
	cpu_enqueue(ev->model, thread, queue, ev->ts);
}

static void on_wakeup(const struct current_event *ev)
{
	struct thread *thread = subject_of(ev);

	if (!thread)
		return;
	if (thread->cpu) {
		thread->wake.happened = false;
		return;
	}
	/* It may have run and slept again where nothing was recorded. */
	if (thread->now.state == STATE_READY && ev->ts - thread->lane.end > MILLISECOND &&
	    skip_gaps(ev->model, thread, ev->ts))
		waits_abandon(ev->model, thread, thread->lane.end);
	if (thread->now.state != STATE_READY)
		wake(ev, thread);
	place(ev, thread, false);
	if (thread->wake.came_early && !thread->wake.is_placed)
		thread->wake.reported_at = ev->ts;
	thread->wake.is_placed = true;
	thread->wake.placed_at = ev->ts;
}

static void on_wakeup_new(const struct current_event *ev)
{
	struct thread *thread = subject_of(ev);
	struct waker waker = { WAKE_FORK, EVIDENCE_SEEN,
			       is_task(ev->thread) ? thread_id(ev->thread) : 0, 0 };

	if (!thread || thread->cpu)
		return;
	if (thread->now.state == STATE_UNKNOWN && thread->last_out == NONE &&
	    !thread->lane.chunk.len) {
		/* Its fork was not traced, but this is as good. */
		thread->row.ts = thread->lane.end = ev->ts;
		thread->row.flags |= THREAD_FORKED;
		thread->row.parent = waker.peer < thread->row.id ? waker.peer : 0;
	}
	if (thread->now.state != STATE_READY)
		waits_make_ready(ev->model, thread, waker, NULL, ev->ts);
	place(ev, thread, false);
	thread->wake = (struct wake){ .happened = true,
				      .is_placed = true,
				      .ts = ev->ts,
				      .reported_at = ev->ts,
				      .placed_at = ev->ts,
				      .waker = waker };
}

static void on_migrate(const struct current_event *ev)
{
	struct thread *thread = thread_find(ev->machine, get_int(ev, TID, 0));

	if (thread)
		place(ev, thread, !thread->wake.happened || thread->wake.is_placed);
}

/* The latency runs to `ts`, and is known if the thread got `cpu` then with no gap before. */
static void record_wakeup(struct model *model, struct thread *thread, int64_t cpu, int64_t ts,
			  bool is_known, enum evidence evidence)
{
	const struct wake *wake = &thread->wake;
	bool has_event = wake->waker.source != WAKE_FORK || wake->is_placed;

	if (wake->happened && wake->reported_at != NONE && has_event) {
		int64_t dur = MAX(ts - wake->reported_at, 0);
		struct wakeup_record record = { { wake->reported_at, is_known ? dur : open_dur(dur),
						  thread->row.id, 0 },
						cpu,
						wake->waker.source,
						wake->waker.peer,
						MAX(wake->waker.evidence, evidence) };

		writer_record(model->writer, SERIES_WAKEUPS, &record.head);
	}
	thread->wake.happened = false;
}

/* It was woken unseen. If any CPU has had a gap meanwhile, that is where. */
static void explain_missing_wake(struct model *model, struct thread *thread, int64_t ts)
{
	const struct machine *machine = thread->machine;

	if (!is_recorded(machine, RECORDED_WAKEUPS))
		announce_wait_end(model, &(struct wait_end){ NULL, thread, .ts = ts });
	else if (machine->blind_cpus || machine->seen_since > thread->lane.end)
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
		record->waker = thread->wake.waker.peer;
		record->source = thread->wake.waker.source;
	}
	if (thread->now.state != STATE_READY || ready_since == NONE)
		return;
	record->ready = record->head.ts - ready_since;
}

/*
 * sched_waking names the CPU that the thread last ran on, and not the one that it will be queued
 * on. A thread that was preempted or placed did wait where the trace said, even if it then moved.
 */
static struct cpu *queue_of(const struct thread *thread)
{
	return thread->queue && (!thread->wake.happened || thread->wake.is_placed) ? thread->queue
										   : thread->cpu;
}

void waits_end(struct model *model, struct thread *thread, struct switch_record *record)
{
	int64_t ts = record->head.ts;
	bool crossed_gap = skip_gaps(model, thread, ts);

	if (state_is_wait(thread->now.state) && crossed_gap)
		thread->now.state = STATE_READY;
	else if (state_is_wait(thread->now.state))
		explain_missing_wake(model, thread, ts);
	if (thread->now.state == STATE_READY) {
		struct cpu *queue = crossed_gap ? thread->cpu : queue_of(thread);

		thread->now.cpu = queue->id;
		queueing_end(model, thread, crossed_gap ? NULL : queue, ts);
	}
	record->away = thread->last_out == NONE ? NONE : ts - thread->last_out;
	record->prev_state = thread->last_out == NONE ? NONE : thread->left_as;
	if (!crossed_gap)
		describe_wait(thread, record);
	if (record->ready != NONE)
		CALL_LISTENERS(model, ready_ends, thread, ts, true);
	record_wakeup(model, thread, record->cpu, ts, !crossed_gap,
		      crossed_gap ? EVIDENCE_UNKNOWN : EVIDENCE_SEEN);
	put(model, thread, &thread->now, ts);
	cpu_enqueue(model, thread, NULL, ts);
	thread->stack = NULL;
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

int64_t waits_known_until(const struct thread *thread, int64_t ts)
{
	struct blind_spot hidden;
	bool is_cut = !thread->cpu && thread->now.cpu != NO_CPU &&
		      hidden_part(thread->machine->cpus->pdata[cpu_number(thread->now.cpu)],
				  thread->lane.end, ts, &hidden);

	return is_cut ? hidden.from : ts;
}

static void announce_open(struct model *model, struct thread *thread, int64_t ts)
{
	struct wait_end end = { NULL, thread, .ts = waits_known_until(thread, ts),
				.is_open = true };

	if (thread->now.evidence != EVIDENCE_SEEN || thread->last_out == NONE || thread->cpu)
		return;
	if (state_is_wait(thread->now.state)) {
		announce_wait_end(model, &end);
	} else if (thread->now.state == STATE_READY) {
		if (end.ts == ts)
			queueing_end(model, thread, thread->queue, ts);
		CALL_LISTENERS(model, ready_ends, thread, end.ts, false);
	}
}

/* Every thread is still in its call, so a tracker can tell who holds what another waits for. */
static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	g_autoptr(GPtrArray) threads = threads_alive(model, machine);

	for (guint i = 0; i < threads->len; i++)
		announce_open(model, threads->pdata[i], ts);
}

static const struct handler handlers[] = {
	{ "sched:sched_waking", wake_fields, on_waking, NULL, FIRST_STEP, RECORDED_WAKEUPS },
	{ "sched:sched_wakeup", wake_fields, on_wakeup, NULL, SECOND_STEP, RECORDED_WAKEUPS },
	{ "sched:sched_wakeup_new", wake_fields, on_wakeup_new },
	{ "sched:sched_migrate_task", migrate_fields, on_migrate },
	{ 0 },
};

struct tracker waits_tracker = { handlers, .finish = finish };
