#include "model/sched/process.h"

#include "model/io/descriptors.h"
#include "model/sched/sched.h"
#include "model/sched/waits.h"

#define CLONE_THREAD_FLAG 0x10000
#define CLONE_FILES_FLAG 0x400
#define KTHREADD 2

/* The state dump's `status` and `type`. */
enum {
	DUMP_WAIT_FORK = 1,
	DUMP_WAIT_CPU,
	DUMP_EXIT,
	DUMP_ZOMBIE,
	DUMP_WAIT,
	DUMP_RUN,
	DUMP_DEAD
};
enum {
	DUMP_KERNEL_THREAD = 1
};

static void end_unseen(struct model *model, struct thread *thread, int64_t ts)
{
	if (thread->cpu)
		sched_lose_track(model, thread->cpu, ts);
	waits_abandon(model, thread, ts);
	sched_retire(model, thread, ts);
}

/* Old tracers do not give a child's pid, but the call that makes it tells. */
static void infer_pid(const struct thread *parent, struct thread *child)
{
	const struct call *call = parent->in_call ? &parent->call : NULL;
	bool is_thread = call && call->kind == CALL_CLONE && call->flags != NONE &&
			 (call->flags & CLONE_THREAD_FLAG);

	thread_set_pid(child, is_thread ? parent->row.pid : child->row.tid, EVIDENCE_INFERRED);
}

static bool shares_files(const struct thread *parent, const struct thread *child)
{
	if (parent->in_call && parent->call.kind == CALL_CLONE && parent->call.flags != NONE)
		return parent->call.flags & CLONE_FILES_FLAG;
	return child->row.pid != child->row.tid;
}

static void inherit(const struct current_event *ev, struct thread *parent, struct thread *child)
{
	thread_set_pid(child, get_int(ev, F_OTHER_PID, NONE), EVIDENCE_SEEN);
	infer_pid(parent, child);
	bool is_process = child->row.pid == child->row.tid;

	child->row.ppid = is_process ? parent->row.pid : parent->row.ppid;
	child->row.parent = parent->row.id;
	child->habits.naps.client = thread_id(parent);
	descriptors_inherit(ev->model, parent, child, shares_files(parent, child));
	child->row.program = parent->row.program;
	child->program = parent->program;
	child->row.prio = parent->row.prio;
	child->row.flags |= THREAD_FORKED | (parent->row.tid == KTHREADD ? THREAD_KERNEL : 0);
	if (get_element(ev, 1) != NONE) {
		child->row.vtid = get_element(ev, -1);
		child->row.vpid = is_process ? child->row.vtid : parent->row.vpid;
	}
	if (ev->machine->declares[EVENT_SYSCALL_EXIT])
		child->mode = MODE_KERNEL;
}

void process_on_fork(const struct current_event *ev)
{
	int64_t parent_tid = get_int(ev, F_TID, 0), tid = get_int(ev, F_OTHER_TID, 0);
	struct thread *holder = thread_find(ev->machine, tid);

	if (parent_tid <= 0 || tid <= 0 || tid == parent_tid)
		return;
	if (holder) {
		ev->model->anomalies[ANOMALY_TID_IN_USE]++;
		end_unseen(ev->model, holder, ev->ts);
	}
	struct thread *parent = thread_get(ev->model, ev->machine, parent_tid);
	struct thread *child = thread_new(ev->model, ev->machine, tid, ev->ts);

	thread_name(ev->model, parent, get_text(ev, F_NAME));
	thread_set_pid(parent, get_int(ev, F_PID, NONE), EVIDENCE_SEEN);
	inherit(ev, parent, child);
	thread_name(ev->model, child, get_text(ev, F_OTHER_NAME));
	if (ev->machine->declares[EVENT_SWITCH])
		waits_make_ready(ev->model, child,
				 (struct waker){ WAKE_FORK, EVIDENCE_SEEN, thread_id(parent), 0 },
				 NULL, ev->ts);
}

void process_on_exec(const struct current_event *ev)
{
	int64_t tid = get_int(ev, F_TID, 0), old_tid = get_int(ev, F_OTHER_TID, tid);
	struct slice program = get_text(ev, F_NAME);
	const char *slash = memrchr(program.text, '/', program.len);
	size_t folder = slash ? (size_t)(slash + 1 - program.text) : 0;

	if (tid <= 0)
		return;
	struct thread *former = old_tid != tid ? thread_find(ev->machine, old_tid) : NULL;

	if (former && former->row.tid == old_tid)
		thread_take_tid(former, tid, ev->ts);
	struct thread *thread = thread_get(ev->model, ev->machine, tid);

	g_autofree char *path = g_strndup(program.text, program.len);

	thread->row.program = writer_slice(ev->model->writer, program);
	thread->program = g_intern_string(path);
	thread->has_executed = true;
	thread->row.flags &= ~THREAD_KERNEL;
	thread->is_dirty = true;
	thread_set_pid(thread, tid, EVIDENCE_SEEN);
	thread_leave_program(ev->model, thread, ev->ts);
	descriptors_unshare(ev->model, thread);
	descriptors_close(ev->model, thread->descriptors, 0, INT32_MAX, CLOSE_CLOEXEC);
	thread_name(
		ev->model, thread,
		(struct slice){ program.text + folder, MIN(program.len - folder, COMM_SIZE - 1) });
}

void process_on_exit(const struct current_event *ev)
{
	int64_t tid = get_int(ev, F_TID, 0);

	if (tid <= 0)
		return;
	struct thread *thread = thread_get(ev->model, ev->machine, tid);

	thread_name(ev->model, thread, get_text(ev, F_NAME));
	thread->is_exiting = thread->is_dirty = true;
	thread->row.exit_ts = ev->ts;
	/* Otherwise it lives on until its last switch. */
	if (!ev->machine->declares[EVENT_SWITCH])
		end_unseen(ev->model, thread, ev->ts);
}

/* A thread has one row for each level of PID namespace, and the innermost counts. */
static void note_namespace(const struct current_event *ev, struct thread *thread)
{
	int64_t level = get_int(ev, F_LEVEL, 0);

	if (level <= thread->namespace_level)
		return;
	thread->namespace_level = level;
	thread->row.vtid = get_int(ev, F_VTID, NONE);
	thread->row.vpid = get_int(ev, F_VPID, NONE);
	thread->is_dirty = true;
}

/* The dump takes a while, so what events have shown already is fresher than what it says. */
void process_on_dump(const struct current_event *ev)
{
	int64_t tid = get_int(ev, F_TID, 0), status = get_int(ev, F_STATE, 0);
	struct thread *thread = thread_find_any(ev->machine, tid);
	bool has_ended = status == DUMP_ZOMBIE || status == DUMP_DEAD;

	if (tid <= 0 || (!thread && has_ended))
		return;
	thread = thread ? thread : thread_get(ev->model, ev->machine, tid);
	thread_set_pid(thread, get_int(ev, F_PID, NONE), EVIDENCE_SEEN);
	if (thread->row.ppid == NONE)
		thread->row.ppid = get_int(ev, F_PPID, NONE);
	if (get_int(ev, F_FLAGS, 0) == DUMP_KERNEL_THREAD && !has_ended && !thread->is_exiting)
		thread->row.flags |= THREAD_KERNEL;
	if (!thread->row.name)
		thread_name(ev->model, thread, get_text(ev, F_NAME));
	note_namespace(ev, thread);
	thread->is_dirty = true;
	if (!(thread->row.flags & THREAD_DEAD) && get_int(ev, F_TABLE, 0))
		descriptors_identify(ev->model, thread, get_int(ev, F_TABLE, 0));
	else if (thread->descriptors)
		descriptors_of(ev->model, thread);
	if (thread->row.flags & THREAD_DEAD)
		writer_row(ev->model->writer, ROWS_THREADS, &thread->row);
	else if (thread->now.state == STATE_UNKNOWN && status == DUMP_WAIT &&
		 ev->machine->declares[EVENT_SWITCH])
		waits_infer(ev->model, thread, STATE_SLEEPING, ev->ts);
}

void process_on_dump_namespace(const struct current_event *ev)
{
	struct thread *thread = thread_find(ev->machine, get_int(ev, F_TID, 0));

	if (thread)
		note_namespace(ev, thread);
}

/* A vtid is a tid, unless the thread is in a PID namespace, which the kernel's side may show. */
static struct thread *by_vtid(const struct current_event *ev, int64_t vtid)
{
	struct thread *current = ev->cpu ? ev->cpu->current : NULL;

	if (current && (current->row.tid == vtid || current->row.vtid == vtid))
		return current;
	struct thread *thread = thread_find(ev->machine, vtid);
	struct slice name = get_text(ev, F_OWN_NAME);
	bool is_namesake =
		thread && (!name.len || strncmp(thread->comm, name.text, MIN(name.len, 8)) == 0);

	/* A program can move to another CPU between choosing a buffer and reading the clock. */
	if (is_task(current) &&
	    !(is_namesake && thread->row.vtid == NONE && thread->last_out != NONE)) {
		current->row.vtid = vtid;
		current->row.vpid = get_int(ev, F_OWN_VPID, current->row.vpid);
		return current;
	}
	if (thread || vtid <= 0)
		return thread ? thread : current;
	return thread_new(ev->model, ev->machine, vtid,
			  ev->machine->declares[EVENT_SWITCH] ? 0 : ev->ts);
}

static struct thread *by_tid(const struct current_event *ev, int64_t tid)
{
	struct cpu *cpu = ev->cpu;
	enum event_kind kind = ev->binding->meaning.kind;

	if (!cpu)
		return tid ? thread_get(ev->model, ev->machine, tid) : NULL;
	if (sched_is_current(cpu, tid, ev->ts))
		return cpu->current;
	/* A few events come between a switch's own and the change of thread. */
	struct thread *thread = tid ? thread_find_any(ev->machine, tid) : cpu->idle;

	if (thread && thread->row.id == cpu->last_switch.old_thread &&
	    kind != EVENT_SYSCALL_ENTRY && kind != EVENT_SYSCALL_EXIT && cpu->current)
		return thread;
	thread = cpu_thread(ev->model, cpu, tid);
	if (kind == EVENT_EXEC || kind == EVENT_SWITCH || cpu->is_blind ||
	    !ev->machine->declares[EVENT_SWITCH])
		return thread;
	ev->model->anomalies[ANOMALY_WRONG_PREVIOUS] += cpu->current != NULL;
	sched_assume(ev->model, cpu, thread, ev->ts);
	return thread;
}

static void learn_from_contexts(const struct current_event *ev, struct thread *thread)
{
	struct thread_row *row = &thread->row;
	int64_t vtid = get_int(ev, F_OWN_VTID, row->tid);

	if (row->pid_evidence != EVIDENCE_SEEN) {
		thread_set_pid(thread, get_int(ev, F_OWN_PID, NONE), EVIDENCE_SEEN);
		if (vtid == row->tid && row->vtid == NONE)
			thread_set_pid(thread, get_int(ev, F_OWN_VPID, NONE), EVIDENCE_SEEN);
	}
	if (vtid != row->tid && vtid > 0 && row->vtid == NONE) {
		row->vtid = vtid;
		row->vpid = get_int(ev, F_OWN_VPID, NONE);
	}
	if (row->ppid == NONE)
		row->ppid = get_int(ev, F_OWN_PPID, NONE);
	/* Userspace remembers a name from a thread's first event, so the kernel's is fresher. */
	if (!ev->binding->is_userspace || !row->name || !ev->machine->declares[EVENT_SWITCH])
		thread_name(ev->model, thread, get_text(ev, F_OWN_NAME));
}

struct thread *process_identify(const struct current_event *ev)
{
	int64_t tid = get_int(ev, F_OWN_TID, NONE), vtid = get_int(ev, F_OWN_VTID, NONE);
	struct thread *thread = ev->cpu ? ev->cpu->current : NULL;

	if (tid >= 0)
		thread = by_tid(ev, tid);
	else if (vtid != NONE && (ev->binding->is_userspace || !thread))
		thread = by_vtid(ev, vtid);
	if (is_task(thread))
		learn_from_contexts(ev, thread);
	return thread;
}
