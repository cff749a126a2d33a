#include "model/sched/identity.h"

#include "model/sched/filter.h"
#include "model/sched/sched.h"

/* A vtid is a tid, unless the thread is in a PID namespace, which the kernel's side may show. */
static struct thread *by_vtid(const struct current_event *ev, int64_t vtid)
{
	struct thread *current = ev->cpu ? ev->cpu->current : NULL;

	if (current && (current->row.tid == vtid || current->row.vtid == vtid))
		return current;
	struct thread *thread = thread_find(ev->machine, vtid);
	struct slice name = event_text(ev->event, ev->binding->contexts.name);
	bool is_namesake =
		thread && (!name.len || strncmp(thread->comm, name.text, MIN(name.len, 8)) == 0);

	/* A program can move to another CPU between choosing a buffer and reading the clock. */
	if (is_task(current) &&
	    !(is_namesake && thread->row.vtid == NONE && thread->last_out != NONE)) {
		current->row.vtid = vtid;
		current->row.vpid =
			event_int(ev->event, ev->binding->contexts.vpid, current->row.vpid);
		return current;
	}
	if (thread || vtid <= 0)
		return thread ? thread : current;
	return thread_new(ev->model, ev->machine, vtid,
			  is_recorded(ev->machine, RECORDED_SWITCHES) ? 0 : ev->ts);
}

static struct thread *by_tid(const struct current_event *ev, int64_t tid)
{
	struct cpu *cpu = ev->cpu;
	enum event_role role = ev->binding->role;

	if (!cpu)
		return tid ? thread_get(ev->model, ev->machine, tid) : NULL;
	if (sched_is_current(cpu, tid, ev->ts))
		return cpu->current;
	/* A few events come between a switch's own and the change of thread. */
	struct thread *thread = tid ? thread_find_any(ev->machine, tid) : cpu->idle;

	if (thread && thread->row.id == cpu->last_switch.old_thread && role != ROLE_SYSCALL_ENTRY &&
	    role != ROLE_SYSCALL_EXIT && cpu->current)
		return thread;
	thread = cpu_thread(ev->model, cpu, tid);
	if (role == ROLE_EXEC || role == ROLE_SWITCH || cpu->is_blind || is_left_out(thread) ||
	    !is_recorded(ev->machine, RECORDED_SWITCHES))
		return thread;
	sched_correct(ev->model, cpu, thread, ev->ts);
	return thread;
}

static void learn_from_contexts(const struct current_event *ev, struct thread *thread)
{
	struct thread_row *row = &thread->row;
	int64_t vtid = event_int(ev->event, ev->binding->contexts.vtid, row->tid);

	if (row->pid_evidence != EVIDENCE_SEEN) {
		thread_set_pid(ev->model, thread,
			       event_int(ev->event, ev->binding->contexts.pid, NONE),
			       EVIDENCE_SEEN);
		if (vtid == row->tid && row->vtid == NONE)
			thread_set_pid(ev->model, thread,
				       event_int(ev->event, ev->binding->contexts.vpid, NONE),
				       EVIDENCE_SEEN);
	}
	if (vtid != row->tid && vtid > 0 && row->vtid == NONE) {
		row->vtid = vtid;
		row->vpid = event_int(ev->event, ev->binding->contexts.vpid, NONE);
	}
	if (row->ppid == NONE)
		row->ppid = event_int(ev->event, ev->binding->contexts.ppid, NONE);
	/* Userspace remembers a name from a thread's first event, so the kernel's is fresher. */
	if (!ev->binding->is_userspace || !row->name ||
	    !is_recorded(ev->machine, RECORDED_SWITCHES))
		thread_name(ev->model, thread, event_text(ev->event, ev->binding->contexts.name));
}

static struct thread *identify(const struct current_event *ev)
{
	int64_t tid = event_int(ev->event, ev->binding->contexts.tid, NONE),
		vtid = event_int(ev->event, ev->binding->contexts.vtid, NONE);
	struct thread *thread = ev->cpu ? ev->cpu->current : NULL;

	if (tid >= 0)
		thread = by_tid(ev, tid);
	else if (vtid != NONE && (ev->binding->is_userspace || !thread))
		thread = by_vtid(ev, vtid);
	if (is_task(thread))
		learn_from_contexts(ev, thread);
	return thread;
}

struct tracker identity_tracker = { .identify = identify };
