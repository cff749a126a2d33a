#include "model/sched/process.h"

#include "dialect/state_dump.h"
#include "model/sched/sched.h"
#include "model/sched/waits.h"

#define CLONE_THREAD_FLAG 0x10000
#define KTHREADD 2

enum {
	TID,
	NAME,
	PID,
	OTHER_TID,
	OTHER_NAME,
	OTHER_PID,
	VTIDS
};

static const struct field_spec fork_fields[] = {
	[TID] = { "parent_pid", AS_TID },          [NAME] = { "?parent_comm", AS_TEXT },
	[PID] = { "?parent_tgid", AS_TGID },       [OTHER_TID] = { "child_pid", AS_TID },
	[OTHER_NAME] = { "?child_comm", AS_TEXT }, [OTHER_PID] = { "?child_tgid", AS_TGID },
	[VTIDS] = { "?vtids", AS_INTS },           { 0 },
};

enum {
	OLD_TID = PID
};

static const struct field_spec exec_fields[] = { [TID] = { "pid", AS_TID },
						 [NAME] = { "filename", AS_TEXT },
						 [OLD_TID] = { "?old_pid", AS_TID },
						 { 0 } };
static const struct field_spec exit_fields[] = {
	[TID] = { "pid", AS_TID }, [NAME] = { "?comm", AS_TEXT }, { 0 }
};

enum {
	VTID = PID + 1,
	VPID,
	LEVEL,
	PPID,
	TYPE,
	STATUS
};

static const struct field_spec dump_fields[] = {
	[TID] = { "tid" },        [NAME] = { "?name", AS_TEXT },
	[PID] = { "?pid" },       [VTID] = { "?vtid" },
	[VPID] = { "?vpid" },     [LEVEL] = { "?ns_level" },
	[PPID] = { "?ppid" },     [TYPE] = { "?type" },
	[STATUS] = { "?status" }, { 0 },
};

struct lineage {
	int64_t deepest; /* the deepest level of PID namespace that the dump has given */
	int64_t clone_flags;
	bool has_clone_flags; /* for the child that it is making now */
};

static struct lineage *lineage_of(const struct thread *thread)
{
	return thread_state(thread, &process_tracker);
}

static void end_unseen(struct model *model, struct thread *thread, int64_t ts)
{
	if (thread->cpu)
		sched_lose_track(model, thread->cpu, ts);
	waits_abandon(model, thread, ts);
	sched_retire(model, thread, ts);
}

/* Old tracers do not give a child's pid, but the call that makes it tells. */
static void infer_pid(struct model *model, const struct thread *parent, struct thread *child)
{
	struct lineage *lineage = lineage_of(parent);
	int64_t flags = lineage->has_clone_flags          ? lineage->clone_flags
			: call_kind(parent) == CALL_CLONE ? parent->call.flags
							  : NONE;
	bool is_thread = flags != NONE && flags & CLONE_THREAD_FLAG;

	lineage->has_clone_flags = false;
	child->has_sure_pid = flags != NONE && (!is_thread || parent->has_sure_pid ||
						parent->row.pid_evidence == EVIDENCE_SEEN);
	thread_set_pid(model, child, is_thread ? parent->row.pid : child->row.tid,
		       EVIDENCE_INFERRED);
}

static void inherit(const struct current_event *ev, struct thread *parent, struct thread *child)
{
	thread_set_pid(ev->model, child, get_int(ev, OTHER_PID, NONE), EVIDENCE_SEEN);
	infer_pid(ev->model, parent, child);
	bool is_process = child->row.pid == child->row.tid;

	child->row.ppid = is_process ? parent->row.pid : parent->row.ppid;
	child->row.parent = parent->row.id;
	child->row.program = parent->row.program;
	child->program = parent->program;
	child->is_compat = parent->is_compat;
	child->row.prio = parent->row.prio;
	child->row.flags |= THREAD_FORKED | (parent->row.tid == KTHREADD ? THREAD_KERNEL : 0);
	if (get_element(ev, VTIDS, 1) != NONE) {
		child->row.vtid = get_element(ev, VTIDS, -1);
		child->row.vpid = is_process ? child->row.vtid : parent->row.vpid;
	}
	if (is_recorded(ev->machine, RECORDED_SYSCALL_EXITS))
		child->mode = MODE_KERNEL;
	CALL_HOOKS(ev->model, forks, ev->model, parent, child);
}

static void on_fork(const struct current_event *ev)
{
	int64_t parent_tid = get_int(ev, TID, 0), tid = get_int(ev, OTHER_TID, 0);
	struct thread *holder = thread_find(ev->machine, tid);

	if (parent_tid <= 0 || tid <= 0 || tid == parent_tid)
		return;
	if (holder) {
		ev->model->anomalies[ANOMALY_TID_IN_USE]++;
		end_unseen(ev->model, holder, ev->ts);
	}
	struct thread *parent = thread_get(ev->model, ev->machine, parent_tid);
	struct thread *child = thread_new(ev->model, ev->machine, tid, ev->ts);

	thread_name(ev->model, parent, get_text(ev, NAME));
	thread_set_pid(ev->model, parent, get_int(ev, PID, NONE), EVIDENCE_SEEN);
	inherit(ev, parent, child);
	thread_name(ev->model, child, get_text(ev, OTHER_NAME));
	if (is_recorded(ev->machine, RECORDED_SWITCHES))
		waits_make_ready(ev->model, child,
				 (struct waker){ WAKE_FORK, EVIDENCE_SEEN, thread_id(parent), 0 },
				 NULL, ev->ts);
}

static const struct field_spec new_task_fields[] = { { "clone_flags" }, { 0 } };

/* clone3 has its flags in memory, where the call's own event does not reach. */
static void on_new_task(const struct current_event *ev)
{
	if (!is_task(ev->thread))
		return;
	lineage_of(ev->thread)->clone_flags = get_int(ev, 0, NONE);
	lineage_of(ev->thread)->has_clone_flags = true;
}

static void on_exec(const struct current_event *ev)
{
	int64_t tid = get_int(ev, TID, 0), old_tid = get_int(ev, OLD_TID, tid);
	struct slice program = get_text(ev, NAME);
	const char *slash = memrchr(program.text, '/', program.len);
	size_t folder = slash ? (size_t)(slash + 1 - program.text) : 0;

	if (tid <= 0)
		return;
	struct thread *former = old_tid != tid ? thread_find(ev->machine, old_tid) : NULL;

	if (former && former->row.tid == old_tid)
		thread_take_tid(former, tid, ev->ts);
	struct thread *thread = thread_get(ev->model, ev->machine, tid);

	thread->row.program = writer_slice(ev->model->writer, program);
	thread->program = slice_intern(program);
	thread->has_executed = true;
	if (!delegation_follows(&thread->history))
		delegation_doubt(ev->model, &thread->history);
	thread->row.flags &= ~THREAD_KERNEL;
	thread->is_dirty = true;
	thread_set_pid(ev->model, thread, tid, EVIDENCE_SEEN);
	CALL_HOOKS(ev->model, life, ev->model, thread, LIFE_EXEC, ev->ts);
	thread_name(
		ev->model, thread,
		(struct slice){ program.text + folder, MIN(program.len - folder, COMM_SIZE - 1) });
}

static void on_thread_exit(const struct current_event *ev)
{
	int64_t tid = get_int(ev, TID, 0);

	if (tid <= 0)
		return;
	struct thread *thread = thread_get(ev->model, ev->machine, tid);

	thread_name(ev->model, thread, get_text(ev, NAME));
	thread->is_exiting = thread->is_dirty = true;
	thread->row.exit_ts = ev->ts;
	running_dies(ev->model, thread, ev->ts);
	/* Otherwise it lives on until its last switch. */
	if (!is_recorded(ev->machine, RECORDED_SWITCHES))
		end_unseen(ev->model, thread, ev->ts);
}

/* A thread has one row for each level of PID namespace, and the innermost counts. */
static void note_namespace(const struct current_event *ev, struct thread *thread)
{
	int64_t level = get_int(ev, LEVEL, 0), *deepest = &lineage_of(thread)->deepest;

	if (level <= *deepest)
		return;
	*deepest = level;
	thread->row.vtid = get_int(ev, VTID, NONE);
	thread->row.vpid = get_int(ev, VPID, NONE);
	thread->is_dirty = true;
}

/* The dump takes a while, so what events have shown already is fresher than what it says. */
static void on_dump(const struct current_event *ev)
{
	int64_t tid = get_int(ev, TID, 0), status = get_int(ev, STATUS, 0);
	struct thread *thread = thread_find_any(ev->machine, tid);
	bool has_ended = status == DUMP_ZOMBIE || status == DUMP_DEAD;

	if (tid <= 0 || (!thread && has_ended))
		return;
	thread = thread ? thread : thread_get(ev->model, ev->machine, tid);
	thread_set_pid(ev->model, thread, get_int(ev, PID, NONE), EVIDENCE_SEEN);
	if (thread->row.ppid == NONE)
		thread->row.ppid = get_int(ev, PPID, NONE);
	if (get_int(ev, TYPE, 0) == DUMP_KERNEL_THREAD && !has_ended && !thread->is_exiting)
		thread->row.flags |= THREAD_KERNEL;
	if (!thread->row.name)
		thread_name(ev->model, thread, get_text(ev, NAME));
	note_namespace(ev, thread);
	thread->is_dirty = true;
	if (thread->row.flags & THREAD_DEAD)
		writer_row(ev->model->writer, ROWS_THREADS, &thread->row);
	else if (thread->now.state == STATE_UNKNOWN && status == DUMP_WAIT &&
		 is_recorded(ev->machine, RECORDED_SWITCHES))
		waits_infer(ev->model, thread, STATE_SLEEPING, ev->ts);
}

static void on_dump_namespace(const struct current_event *ev)
{
	struct thread *thread = thread_find(ev->machine, get_int(ev, TID, 0));

	if (thread)
		note_namespace(ev, thread);
}

static const struct handler handlers[] = {
	{ "sched:sched_process_fork", fork_fields, on_fork, .recorded = RECORDED_FORKS },
	{ "task:task_newtask", new_task_fields, on_new_task },
	{ "sched:sched_process_exec", exec_fields, on_exec },
	{ "sched:sched_process_exit", exit_fields, on_thread_exit, .recorded = RECORDED_EXITS },
	{ "state_dump:process", dump_fields, on_dump, .recorded = RECORDED_DUMP },
	{ "ttop:thread", dump_fields, on_dump },
	{ "state_dump:pid_namespace", dump_fields, on_dump_namespace },
	{ 0 },
};

struct tracker process_tracker = { handlers, { .thread = sizeof(struct lineage) } };
