/* A signal or a debugger stopped the thread. */
#include "causes/ids.h"
#include "dialect/signals.h"
#include "model/cpus.h"
#include "model/labels.h"

/* How soon after the signal all of a process's threads have stopped. */
#define GROUP_STOP (50 * MILLISECOND)

struct stopping {
	/* The last signal that could stop the process. Only its main thread has this. */
	struct stop {
		int64_t ts;
		uint32_t sender, signal;
	} stop;
	int64_t resumed_at;
};

enum {
	BY_SIGNAL,
	BY_DEBUGGER,
	BY_UNKNOWN
};

enum {
	TARGET,
	SIGNAL
};

static const struct field_spec fields[] = { [TARGET] = { "pid" }, [SIGNAL] = { "sig" }, { 0 } };

static struct tracker tracker;

/* The machine's last signal to stop. */
struct last_stop {
	int64_t ts, tid;
};

static struct stop *stop_of(const struct thread *thread)
{
	struct stopping *state = thread_state(thread_leader(thread), &tracker);

	return &state->stop;
}

static void on_signal(const struct current_event *ev)
{
	int64_t signal = get_int(ev, SIGNAL, 0), tid = get_int(ev, TARGET, 0);

	if (signal < SIGNAL_STOP || signal > SIGNAL_LAST_STOP || tid <= 0)
		return;

	g_autofree char *name = signal_name(signal);

	*(struct last_stop *)machine_state(ev->machine, &tracker) =
		(struct last_stop){ ev->ts, tid };
	*stop_of(thread_get(ev->model, ev->machine, tid)) =
		(struct stop){ ev->ts, thread_id(acting_thread(ev)),
			       writer_string(ev->model->writer, name) };
}

/* The target of a call may not exist, or may be in another PID namespace. */
static void on_kill(const struct current_event *ev)
{
	if (!machine_declares(ev->machine, "signal:signal_generate") &&
	    thread_find(ev->machine, get_int(ev, TARGET, 0)))
		on_signal(ev);
}

static bool is_debugger(const struct wait_end *end)
{
	return end->by && end->by->in_call && g_str_equal(end->by->call.text, "ptrace");
}

/* A signal stops a whole process. So where pids are not recorded, it tells whose a thread is. */
static void on_wait_begin(struct model *model, struct thread *thread)
{
	const struct last_stop *last = machine_state(thread->machine, &tracker);

	if (G_LIKELY(thread->now.state != STATE_STOPPED) || thread->row.pid != NONE || !last->tid ||
	    model->now - last->ts > GROUP_STOP)
		return;

	const struct thread *target = thread_find(thread->machine, last->tid);

	if (target && (target == thread || !stop_of(thread)->signal))
		thread_set_pid(model, thread, target->row.pid == NONE ? last->tid : target->row.pid,
			       EVIDENCE_INFERRED);
}

/* A signal that came before the thread's last stop has had its effect already. */
static void on_wait_end(struct model *model G_GNUC_UNUSED, struct wait_end *end)
{
	struct stopping *own = thread_state(end->thread, &tracker);
	const struct stop *stop = stop_of(end->thread);
	struct blame blame = { CAUSE_STOPPED, .proof = BY_UNKNOWN };

	if (is_debugger(end))
		blame = (struct blame){ CAUSE_STOPPED, .proof = BY_DEBUGGER,
					.culprit = thread_id(end->by) };
	else if (stop->signal && stop->ts >= own->resumed_at)
		blame = (struct blame){ CAUSE_STOPPED, .proof = BY_SIGNAL, .object = stop->signal,
					.culprit = stop->sender };
	own->resumed_at = end->ts;
	label_interval(end->thread, blame);
}

static const struct handler handlers[] = {
	{ "signal:signal_generate", fields, on_signal },
	{ "syscalls:sys_enter", fields, on_kill, "kill tkill tgkill" },
	{ 0 },
};

static struct tracker tracker = {
	handlers,
	{ .machine = sizeof(struct last_stop), .thread = sizeof(struct stopping) },
	.wait_begins = on_wait_begin,
	.waits.states = 1U << STATE_STOPPED,
	.wait_ends = on_wait_end,
};

const struct cause cause_stopped = {
	.needs = "signal:signal_generate sched:sched_switch",
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_CULPRIT,
	.clause = "was stopped[ by {culprit}][ with {object}]",
	.summary = "{victim} stood still for {dur}, stopped[ by {culprit}][ with {object}]",
	.proofs =
		(const char *const[]){
			[BY_SIGNAL] = "{victim} was in the stopped state for {dur}, after a "
				      "{object}[ from {culprit}]",
			[BY_DEBUGGER] = "{victim} was in the stopped state for {dur}, until "
					"{culprit} called ptrace",
			[BY_UNKNOWN] = "{victim} was in the stopped state for {dur}",
			NULL,
		},
	.advice = "Find out why {culprit|something} stops it; kill -CONT resumes a process",
	.subject = "who stopped a thread",
	.manual = "A signal or a debugger stopped the thread. The culprit is who did it, and the "
		  "object is the signal.",
};
