#include "model/process/deaths.h"

#include "dialect/signals.h"

/* The `result` of a signal that was neither ignored nor pending already. */
#define QUEUED 0
#define DEFAULT_HANDLER 0
#define EXIT_CODE_MASK 0xff

struct ending {
	struct death death; /* only a process's main thread has this */
	bool has_code;      /* the same; some thread has called exit_group */
	int code;
};

enum {
	SIGNAL,
	CODE,
	TARGET,
	RESULT,
	HANDLER = TARGET,
	EXIT_CODE = SIGNAL
};

static const struct field_spec generate_fields[] = { [SIGNAL] = { "sig" },
						     [CODE] = { "?code" },
						     [TARGET] = { "pid" },
						     [RESULT] = { "?result res" },
						     { 0 } };
static const struct field_spec deliver_fields[] = {
	[SIGNAL] = { "sig" }, [CODE] = { "?code" }, [HANDLER] = { "sa_handler" }, { 0 }
};
static const struct field_spec exit_fields[] = { [EXIT_CODE] = { "error_code" }, { 0 } };

/* The main thread may be the first to die. */
static struct ending *ending_of(const struct thread *thread)
{
	const struct thread *leader = thread_find_any(thread->machine, thread->row.pid);

	return thread_state(leader && in_same_process(leader, thread) ? leader : thread,
			    &deaths_tracker);
}

struct death *death_of(const struct thread *thread)
{
	return &ending_of(thread)->death;
}

/* A positive code means that the kernel sent it, in whichever thread it happened to run. */
static void on_generate(const struct current_event *ev)
{
	int signal = (int)get_int(ev, SIGNAL, 0), code = (int)get_int(ev, CODE, 0);
	int64_t tid = get_int(ev, TARGET, 0);

	if (tid <= 0 || !signal_action(signal) || get_int(ev, RESULT, QUEUED) != QUEUED)
		return;

	const struct thread *target = thread_find_any(ev->machine, tid);

	if (target && (target->row.flags & THREAD_DEAD || target->is_exiting))
		return;

	struct death *death = death_of(thread_get(ev->model, ev->machine, tid));

	if (!death->is_fatal)
		*death = (struct death){ ev->ts, signal, code,
					 code > 0 ? 0 : thread_id(acting_thread(ev)),
					 .is_fatal = signal == SIGNAL_KILL };
}

/*
 * The kernel ends a process by a SIGKILL to each of its threads, whichever signal was fatal. It
 * does the same to the other threads of one that calls exit_group or exec.
 */
static void on_deliver(const struct current_event *ev)
{
	int signal = (int)get_int(ev, SIGNAL, 0);
	struct ending *ending = is_task(ev->thread) ? ending_of(ev->thread) : NULL;
	struct death *death = ending ? &ending->death : NULL;

	if (death && signal_action(signal) && get_int(ev, HANDLER, 0) == DEFAULT_HANDLER)
		running_dies(ev->model, ev->thread, ev->ts);
	if (!death || death->is_fatal || ending->has_code || !signal_action(signal))
		return;
	if (get_int(ev, HANDLER, 0) != DEFAULT_HANDLER) {
		death->signal = 0;
		return;
	}
	if (signal != SIGNAL_KILL && signal != death->signal)
		*death = (struct death){ ev->ts, signal, (int)get_int(ev, CODE, 0) };
	death->is_fatal = signal != SIGNAL_KILL || signal_action(death->signal) == ACTION_TERMINATE;
}

static void on_exit_group(const struct current_event *ev)
{
	struct ending *ending = is_task(ev->thread) ? ending_of(ev->thread) : NULL;

	if (ending && !ending->has_code && !ending->death.is_fatal) {
		ending->has_code = true;
		ending->code = (int)get_int(ev, EXIT_CODE, 0) & EXIT_CODE_MASK;
	}
}

static void on_exit_call(const struct current_event *ev)
{
	if (is_task(ev->thread))
		ev->thread->row.exit_code = get_int(ev, EXIT_CODE, 0) & EXIT_CODE_MASK;
}

static void on_life(struct model *model G_GNUC_UNUSED, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	if ((event != LIFE_EXIT && event != LIFE_TRACE_ENDS) || thread->row.exit_code != NONE)
		return;

	const struct ending *ending = ending_of(thread);

	if (ending->death.is_fatal)
		thread->row.exit_signal = ending->death.signal;
	else if (ending->has_code)
		thread->row.exit_code = ending->code;
}

static const struct handler handlers[] = {
	{ "signal:signal_generate", generate_fields, on_generate },
	{ "signal:signal_deliver", deliver_fields, on_deliver },
	{ "syscalls:sys_enter", exit_fields, on_exit_group, "exit_group" },
	{ "syscalls:sys_enter", exit_fields, on_exit_call, "exit" },
	{ 0 },
};

struct tracker deaths_tracker = { handlers, { .thread = sizeof(struct ending) }, .life = on_life };
