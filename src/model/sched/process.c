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

static void inherit(const struct moment *m, struct thread *parent, struct thread *child)
{
	thread_set_pid(child, get_int(m, F_OTHER_PID, NONE), EVIDENCE_SEEN);
	infer_pid(parent, child);
	bool is_process = child->row.pid == child->row.tid;

	child->row.ppid = is_process ? parent->row.pid : parent->row.ppid;
	child->row.parent = parent->row.id;
	child->habits.naps.client = thread_id(parent);
	descriptors_inherit(m->model, parent, child, shares_files(parent, child));
	child->row.program = parent->row.program;
	child->program = parent->program;
	child->row.prio = parent->row.prio;
	child->row.flags |= THREAD_FORKED | (parent->row.tid == KTHREADD ? THREAD_KERNEL : 0);
	if (get_element(m, 1) != NONE) {
		child->row.vtid = get_element(m, -1);
		child->row.vpid = is_process ? child->row.vtid : parent->row.vpid;
	}
	if (m->machine->declares[EVENT_SYSCALL_EXIT])
		child->mode = MODE_KERNEL;
}

void process_on_fork(const struct moment *m)
{
	int64_t parent_tid = get_int(m, F_TID, 0), tid = get_int(m, F_OTHER_TID, 0);
	struct thread *holder = thread_find(m->machine, tid);

	if (parent_tid <= 0 || tid <= 0 || tid == parent_tid)
		return;
	if (holder) {
		m->model->anomalies[ANOMALY_TID_IN_USE]++;
		end_unseen(m->model, holder, m->ts);
	}
	struct thread *parent = thread_get(m->model, m->machine, parent_tid);
	struct thread *child = thread_new(m->model, m->machine, tid, m->ts);

	thread_name(m->model, parent, get_text(m, F_NAME));
	thread_set_pid(parent, get_int(m, F_PID, NONE), EVIDENCE_SEEN);
	inherit(m, parent, child);
	thread_name(m->model, child, get_text(m, F_OTHER_NAME));
	if (m->machine->declares[EVENT_SWITCH])
		waits_make_ready(m->model, child,
				 (struct cause){ WAKE_FORK, EVIDENCE_SEEN, thread_id(parent), 0 },
				 NULL, m->ts);
}

void process_on_exec(const struct moment *m)
{
	int64_t tid = get_int(m, F_TID, 0), old_tid = get_int(m, F_OTHER_TID, tid);
	struct slice program = get_text(m, F_NAME);
	const char *slash = memrchr(program.text, '/', program.len);
	size_t folder = slash ? (size_t)(slash + 1 - program.text) : 0;

	if (tid <= 0)
		return;
	struct thread *former = old_tid != tid ? thread_find(m->machine, old_tid) : NULL;

	if (former && former->row.tid == old_tid)
		thread_take_tid(former, tid, m->ts);
	struct thread *thread = thread_get(m->model, m->machine, tid);

	g_autofree char *path = g_strndup(program.text, program.len);

	thread->row.program = writer_slice(m->model->writer, program);
	thread->program = g_intern_string(path);
	thread->has_executed = true;
	thread->row.flags &= ~THREAD_KERNEL;
	thread->is_dirty = true;
	thread_set_pid(thread, tid, EVIDENCE_SEEN);
	thread_leave_program(m->model, thread, m->ts);
	descriptors_unshare(m->model, thread);
	descriptors_close(m->model, thread->descriptors, 0, INT32_MAX, CLOSE_CLOEXEC);
	thread_name(
		m->model, thread,
		(struct slice){ program.text + folder, MIN(program.len - folder, COMM_SIZE - 1) });
}

void process_on_exit(const struct moment *m)
{
	int64_t tid = get_int(m, F_TID, 0);

	if (tid <= 0)
		return;
	struct thread *thread = thread_get(m->model, m->machine, tid);

	thread_name(m->model, thread, get_text(m, F_NAME));
	thread->is_exiting = thread->is_dirty = true;
	thread->row.exit_ts = m->ts;
	/* Otherwise it lives on until its last switch. */
	if (!m->machine->declares[EVENT_SWITCH])
		end_unseen(m->model, thread, m->ts);
}

/* A thread has one row for each level of PID namespace, and the innermost counts. */
static void note_namespace(const struct moment *m, struct thread *thread)
{
	int64_t level = get_int(m, F_LEVEL, 0);

	if (level <= thread->namespace_level)
		return;
	thread->namespace_level = level;
	thread->row.vtid = get_int(m, F_VTID, NONE);
	thread->row.vpid = get_int(m, F_VPID, NONE);
	thread->is_dirty = true;
}

/* The dump takes a while, so what events have shown already is fresher than what it says. */
void process_on_dump(const struct moment *m)
{
	int64_t tid = get_int(m, F_TID, 0), status = get_int(m, F_STATE, 0);
	struct thread *thread = thread_find_any(m->machine, tid);
	bool has_ended = status == DUMP_ZOMBIE || status == DUMP_DEAD;

	if (tid <= 0 || (!thread && has_ended))
		return;
	thread = thread ? thread : thread_get(m->model, m->machine, tid);
	thread_set_pid(thread, get_int(m, F_PID, NONE), EVIDENCE_SEEN);
	if (thread->row.ppid == NONE)
		thread->row.ppid = get_int(m, F_PPID, NONE);
	if (get_int(m, F_FLAGS, 0) == DUMP_KERNEL_THREAD && !has_ended && !thread->is_exiting)
		thread->row.flags |= THREAD_KERNEL;
	if (!thread->row.name)
		thread_name(m->model, thread, get_text(m, F_NAME));
	note_namespace(m, thread);
	thread->is_dirty = true;
	if (!(thread->row.flags & THREAD_DEAD) && get_int(m, F_TABLE, 0))
		descriptors_identify(m->model, thread, get_int(m, F_TABLE, 0));
	else if (thread->descriptors)
		descriptors_of(m->model, thread);
	if (thread->row.flags & THREAD_DEAD)
		writer_row(m->model->writer, ROWS_THREADS, &thread->row);
	else if (thread->now.state == STATE_UNKNOWN && status == DUMP_WAIT &&
		 m->machine->declares[EVENT_SWITCH])
		waits_infer(m->model, thread, STATE_SLEEPING, m->ts);
}

void process_on_dump_namespace(const struct moment *m)
{
	struct thread *thread = thread_find(m->machine, get_int(m, F_TID, 0));

	if (thread)
		note_namespace(m, thread);
}

/* A vtid is a tid, unless the thread is in a PID namespace, which the kernel's side may show. */
static struct thread *by_vtid(const struct moment *m, int64_t vtid)
{
	struct thread *current = m->cpu ? m->cpu->current : NULL;

	if (current && (current->row.tid == vtid || current->row.vtid == vtid))
		return current;
	struct thread *thread = thread_find(m->machine, vtid);
	struct slice name = get_text(m, F_OWN_NAME);
	bool is_namesake =
		thread && (!name.len || strncmp(thread->comm, name.text, MIN(name.len, 8)) == 0);

	/* A program can move to another CPU between choosing a buffer and reading the clock. */
	if (is_task(current) &&
	    !(is_namesake && thread->row.vtid == NONE && thread->last_out != NONE)) {
		current->row.vtid = vtid;
		current->row.vpid = get_int(m, F_OWN_VPID, current->row.vpid);
		return current;
	}
	if (thread || vtid <= 0)
		return thread ? thread : current;
	return thread_new(m->model, m->machine, vtid,
			  m->machine->declares[EVENT_SWITCH] ? 0 : m->ts);
}

static struct thread *by_tid(const struct moment *m, int64_t tid)
{
	struct cpu *cpu = m->cpu;
	enum event_kind kind = m->binding->meaning.kind;

	if (!cpu)
		return tid ? thread_get(m->model, m->machine, tid) : NULL;
	if (sched_is_current(cpu, tid, m->ts))
		return cpu->current;
	/* A few events come between a switch's own and the change of thread. */
	struct thread *thread = tid ? thread_find_any(m->machine, tid) : cpu->idle;

	if (thread && thread->row.id == cpu->last_switch.old_thread &&
	    kind != EVENT_SYSCALL_ENTRY && kind != EVENT_SYSCALL_EXIT && cpu->current)
		return thread;
	thread = cpu_thread(m->model, cpu, tid);
	if (kind == EVENT_EXEC || kind == EVENT_SWITCH || cpu->is_blind ||
	    !m->machine->declares[EVENT_SWITCH])
		return thread;
	m->model->anomalies[ANOMALY_WRONG_PREVIOUS] += cpu->current != NULL;
	sched_assume(m->model, cpu, thread, m->ts);
	return thread;
}

static void learn_from_contexts(const struct moment *m, struct thread *thread)
{
	struct thread_row *row = &thread->row;
	int64_t vtid = get_int(m, F_OWN_VTID, row->tid);

	if (row->pid_evidence != EVIDENCE_SEEN) {
		thread_set_pid(thread, get_int(m, F_OWN_PID, NONE), EVIDENCE_SEEN);
		if (vtid == row->tid && row->vtid == NONE)
			thread_set_pid(thread, get_int(m, F_OWN_VPID, NONE), EVIDENCE_SEEN);
	}
	if (vtid != row->tid && vtid > 0 && row->vtid == NONE) {
		row->vtid = vtid;
		row->vpid = get_int(m, F_OWN_VPID, NONE);
	}
	if (row->ppid == NONE)
		row->ppid = get_int(m, F_OWN_PPID, NONE);
	/* Userspace remembers a name from a thread's first event, so the kernel's is fresher. */
	if (!m->binding->is_userspace || !row->name || !m->machine->declares[EVENT_SWITCH])
		thread_name(m->model, thread, get_text(m, F_OWN_NAME));
}

struct thread *process_identify(const struct moment *m)
{
	int64_t tid = get_int(m, F_OWN_TID, NONE), vtid = get_int(m, F_OWN_VTID, NONE);
	struct thread *thread = m->cpu ? m->cpu->current : NULL;

	if (tid >= 0)
		thread = by_tid(m, tid);
	else if (vtid != NONE && (m->binding->is_userspace || !thread))
		thread = by_vtid(m, vtid);
	if (is_task(thread))
		learn_from_contexts(m, thread);
	return thread;
}
