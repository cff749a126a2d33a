#include "model/sched/sched.h"

#include "dialect/task_state.h"
#include "model/sched/filter.h"
#include "model/sched/irq.h"
#include "model/sched/queueing.h"
#include "model/sched/syscall.h"
#include "model/sched/waits.h"
#include "model/source_rows.h"

enum {
	OLD_TID,
	OLD_NAME,
	OLD_PRIO,
	OLD_STATE,
	NEW_TID,
	NEW_NAME,
	NEW_PRIO
};

static const struct field_spec switch_fields[] = {
	[OLD_TID] = { "?prev_pid", AS_TID },    [OLD_NAME] = { "?prev_comm", AS_TEXT },
	[OLD_PRIO] = { "?prev_prio", AS_PRIO }, [OLD_STATE] = { "prev_state" },
	[NEW_TID] = { "next_pid", AS_TID },     [NEW_NAME] = { "?next_comm", AS_TEXT },
	[NEW_PRIO] = { "?next_prio", AS_PRIO }, { 0 },
};

static enum state_bits *state_bits_of(const struct machine *machine)
{
	return machine_state(machine, &sched_tracker);
}

void sched_lose_track(struct model *model, struct cpu *cpu, int64_t ts)
{
	struct thread *thread = cpu->current;

	irq_lose_track(model, cpu, ts);
	cpu->last_switch.evidence = EVIDENCE_UNKNOWN;
	cpu->has_switch = false;
	cpu->turn_count = 0;
	cpu->unknown_since = ts;
	cpu_set_current(cpu, NULL);
	cpu_refresh(model, cpu, ts);
	if (!is_task(thread))
		return;
	syscall_abandon(model, thread, ts);
	thread->mode = MODE_UNKNOWN;
	thread->stretch = (struct blame){ 0 };
	thread->wake.happened = false;
	thread->last_out = NONE;
	thread_become(model, thread, ts,
		      (struct interval_info){ STATE_UNKNOWN, EVIDENCE_UNKNOWN, .cpu = NO_CPU });
}

static void leave_other_cpu(struct model *model, struct thread *thread, int64_t ts)
{
	if (G_LIKELY(!thread->cpu))
		return;
	model->anomalies[ANOMALY_TWO_CPUS]++;
	sched_lose_track(model, thread->cpu, ts);
}

void sched_assume(struct model *model, struct cpu *cpu, struct thread *thread, int64_t ts)
{
	if (cpu->current)
		sched_lose_track(model, cpu, ts);
	leave_other_cpu(model, thread, ts);
	if (is_task(thread) && thread->now.state != STATE_UNKNOWN) {
		waits_abandon(model, thread, ts);
		syscall_abandon(model, thread, ts);
		thread->mode = MODE_UNKNOWN;
	}
	cpu_set_current(cpu, thread);
	cpu_refresh(model, cpu, ts);
	running_refresh(model, thread, ts, EVIDENCE_INFERRED);
}

void sched_correct(struct model *model, struct cpu *cpu, struct thread *thread, int64_t ts)
{
	static const struct interval_info unknown = { STATE_UNKNOWN, EVIDENCE_UNKNOWN,
						      .cpu = NO_CPU };

	model->anomalies[ANOMALY_WRONG_PREVIOUS] += cpu->current != NULL;
	/* If a gap can explain it, the thread's wait is good up to that gap. */
	if (is_task(thread) && !thread->cpu &&
	    (cpu->current || (!cpu->is_blind && cpu->machine->seen_since <= thread->lane.end))) {
		thread->now = unknown;
		thread->mode = MODE_UNKNOWN;
		waits_abandon(model, thread, ts);
		syscall_abandon(model, thread, ts);
	}
	if (cpu->current && cpu->now.state != STATE_IRQ) {
		cpu->current->now = unknown;
		cpu_disown(cpu, ts);
	}
	sched_assume(model, cpu, thread, ts);
}

bool sched_is_current(struct cpu *cpu, int64_t tid, int64_t ts)
{
	struct thread *thread = cpu->current;

	if (G_LIKELY(!thread || thread->row.tid == tid))
		return thread != NULL;
	if (thread->has_swapped_tid)
		return thread_find(cpu->machine, tid) == thread;
	if (!thread->in_call || thread->call.kind != CALL_EXEC || thread->row.pid != tid)
		return false;
	thread_take_tid(thread, tid, ts);
	return true;
}

/* The thread that a switch says is leaving, when that is not the one thought to be there. */
static struct thread *correct_previous(const struct current_event *ev, int64_t tid)
{
	struct cpu *cpu = ev->cpu;
	struct thread *thread = cpu_thread(ev->model, cpu, tid);
	bool is_new = !cpu->current && !cpu->is_blind && !thread->cpu &&
		      thread->now.state == STATE_UNKNOWN && !ev->machine->is_filtered;

	/* The look-ahead did not reach this far, so say now what it would have found. */
	if (is_new)
		sched_assume(ev->model, cpu, thread, MAX(cpu->unknown_since, thread->lane.end));
	else
		sched_correct(ev->model, cpu, thread, ev->ts);
	return thread;
}

static void close_switch(struct model *model, struct cpu *cpu, int64_t ts, bool by_switch)
{
	const struct switch_record *record = &cpu->last_switch;

	if (!record->head.thread)
		return;
	struct switch_record *closed = writer_record(model->writer, SERIES_SWITCHES, &record->head);

	closed->head.dur = ts - record->head.ts;
	closed->closed = by_switch;
}

void sched_retire(struct model *model, struct thread *thread, int64_t ts)
{
	syscall_abandon(model, thread, ts);
	thread_finish(model, thread, ts);
}

static enum state switch_out(const struct current_event *ev, struct thread *thread)
{
	struct machine *machine = ev->machine;

	if (is_idle(thread))
		return STATE_READY;
	thread_name_by(ev, thread, OLD_NAME);
	thread->row.prio = get_prio(ev, OLD_PRIO);
	struct outgoing_task task = { thread->comm, thread->is_exiting,
				      is_recorded(machine, RECORDED_EXITS) };
	enum state state =
		task_state_decode(state_bits_of(machine), get_int(ev, OLD_STATE, 0), task);

	if (state == STATE_DEAD)
		sched_retire(ev->model, thread, ev->ts);
	else
		waits_begin(ev->model, thread, ev->cpu, state, ev->ts);
	return state;
}

static void switch_in(const struct current_event *ev, struct thread *thread,
		      struct switch_record *record)
{
	if (is_idle(thread))
		return;
	thread_name_by(ev, thread, NEW_NAME);
	thread->row.prio = record->prio;
	waits_end(ev->model, thread, record);
	running_refresh(ev->model, thread, ev->ts, EVIDENCE_SEEN);
}

/* A tracer may leave it to the reader to know which thread leaves. NULL if that is not known. */
static struct thread *find_previous(const struct current_event *ev)
{
	int64_t tid = get_int(ev, OLD_TID, NONE);

	if (tid == NONE || sched_is_current(ev->cpu, tid, ev->ts))
		return ev->cpu->current;
	return correct_previous(ev, tid);
}

/* What a filter left out may happen at any time after this. */
static NEVER_INLINE void forget_left_out(const struct current_event *ev, struct thread *previous)
{
	if (is_task(previous) && is_left_out(previous) && !(previous->row.flags & THREAD_DEAD))
		waits_abandon(ev->model, previous, ev->ts);
	if (is_left_out(ev->cpu->current))
		sched_lose_track(ev->model, ev->cpu, ev->ts);
}

static void on_switch(const struct current_event *ev)
{
	struct cpu *cpu = ev->cpu;

	if (!cpu)
		return;

	struct thread *previous = find_previous(ev);
	struct thread *next = cpu_thread(ev->model, cpu, get_int(ev, NEW_TID, 0));
	bool is_known = previous != NULL;

	previous = is_known ? previous : cpu->idle;
	if (next != previous)
		leave_other_cpu(ev->model, next, ev->ts);
	close_switch(ev->model, cpu, ev->ts, true);
	irq_switch(ev->model, cpu, previous, next, ev->ts);
	cpu_set_current(cpu, next);
	cpu->has_switch = true;
	/* Every member is named, or else GCC clears the record with an instruction that is slow. */
	cpu->last_switch = (struct switch_record){
		.head = { ev->ts, 0, next->row.id, 0 },
		.away = NONE,
		.ready = NONE,
		.cpu = cpu->id,
		.prio = get_prio(ev, NEW_PRIO),
		.old_thread = is_known ? previous->row.id : 0,
		.old_state = STATE_READY,
		.prev_state = NONE,
		.waker = 0,
		.source = NONE,
		.evidence = EVIDENCE_SEEN,
		.closed = false,
	};
	if (next != previous) {
		cpu->last_switch.old_state = switch_out(ev, previous);
		switch_in(ev, next, &cpu->last_switch);
		queueing_note_turn(cpu, next, cpu->last_switch.prio, ev->ts);
	}
	cpu_refresh(ev->model, cpu, ev->ts);
	if (G_UNLIKELY(ev->machine->is_filtered))
		forget_left_out(ev, previous);
}

static void start(struct model *model)
{
	for (guint i = 0; i < model->machines->len; i++) {
		struct machine *machine = model->machines->pdata[i];

		*state_bits_of(machine) =
			machine_declares(machine, OLD_TASK_STATES)
				? BITS_OLD
				: task_state_bits(
					  source_rows_main_source(model->sources, machine->host)
						  ->kernel);
	}
}

static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	for (struct cpu *cpu = NULL; (cpu = cpu_after(machine, cpu));)
		close_switch(model, cpu, ts, false);
}

static void on_life(struct model *model, struct thread *thread, enum life_event event, int64_t ts)
{
	if (event != LIFE_TRACE_ENDS)
		return;
	waits_abandon(model, thread, ts);
	syscall_abandon(model, thread, ts);
}

static const struct handler handlers[] = {
	{ "sched:sched_switch", switch_fields, on_switch, .recorded = RECORDED_SWITCHES },
	{ 0 },
};

struct tracker sched_tracker = {
	handlers,         { .machine = sizeof(enum state_bits) }, .start = start, .life = on_life,
	.finish = finish,
};
