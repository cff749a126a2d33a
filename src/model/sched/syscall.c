#include "model/sched/syscall.h"

#include "dialect/abi.h"
#include "model/sched/irq.h"
#include "model/sched/polling.h"

/* The same on every architecture that LTTng runs on. */
enum {
	FUTEX_WAIT = 0,
	FUTEX_LOCK_PI = 6,
	FUTEX_WAIT_BITSET = 9,
	FUTEX_LOCK_PI2 = 13,
	FUTEX_COMMAND = 0x7f
};
/* The value with which C libraries mark a mutex that has waiters. */
enum {
	CONTENDED = 2
};

struct syscalls {
	struct syscall_record *just_ended; /* first, for syscall_just_ended() */
};

enum {
	FLAGS,
	ADDRESS,
	VALUE,
	RESULT = FLAGS,
	UNTIMED
};

static const struct field_spec clone_fields[] = { [FLAGS] = { "?clone_flags flags" }, { 0 } };
static const struct field_spec futex_fields[] = {
	[FLAGS] = { "?op" }, [ADDRESS] = { "?uaddr" }, [VALUE] = { "?val" }, { 0 }
};
static const struct field_spec exit_fields[] = {
	[RESULT] = { "?ret" }, [UNTIMED] = { "?untimed" }, { 0 }
};

static inline void begin_call(const struct current_event *ev, int64_t entry, struct call *call)
{
	call->ts = ev->ts;
	call->entry = entry;
	call->name = ev->binding->subject;
	call->text = ev->binding->subject_text;
	call->kind = (enum call_kind)ev->handler->tag;
	call->trackers = ev->binding->call_trackers;
	call->is_inferred = ev->cpu && !ev->cpu->has_switch && !ev->binding->names_thread;
	call->is_early = call->is_inferred && !ev->cpu->last_switch.head.thread;
}

/* The record is in the store's hands already, and is to be finished before the next is made. */
static ALWAYS_INLINE struct syscall_record *
record_call(struct model *model, const struct thread *thread, const struct call *call)
{
	struct syscall_record *record = writer_new_record(model->writer, SERIES_SYSCALLS, call->ts);

	/* Every member is named, or else GCC clears the record with an instruction that is slow. */
	*record = (struct syscall_record){
		.head = { call->ts, INSTANT, thread_id(thread), record->head.id },
		.entry = call->entry,
		.exit = NONE,
		.ready = NONE,
		.blocked = NONE,
		.name = call->name,
		.ret = NONE,
		.error = 0,
		.evidence = thread ? call->is_inferred : EVIDENCE_UNKNOWN,
		.is_early = call->is_early,
		.op = OP_NONE,
		.fd = NONE,
		.path = 0,
		.old_path = 0,
	};
	return record;
}

static struct syscall_record *record_open_call(struct model *model, const struct thread *thread,
					       const struct call *call, int64_t ts)
{
	struct syscall_record *record = record_call(model, thread, call);

	record->head.dur = open_dur(MAX(ts - call->ts, 0));
	return record;
}

void syscall_abandon(struct model *model, struct thread *thread, int64_t ts)
{
	if (!thread->in_call)
		return;

	struct syscall_record *record = record_open_call(model, thread, &thread->call, ts);

	CALL_HOOKS(model, call_abandoned, model, thread, record);
	thread->in_call = false;
}

/* A thread enters or leaves the kernel. */
static ALWAYS_INLINE void cross_boundary(const struct current_event *ev, enum mode mode)
{
	struct thread *thread = ev->thread;
	struct cpu *cpu = thread->cpu;

	thread->mode = mode;
	thread->stretch.cause = 0;
	if (!cpu)
		return;
	irq_cross_boundary(ev->model, cpu, ev->ts);
	thread->wake.happened = false;
	running_refresh(ev->model, thread, ev->ts, cpu->now.evidence);
}

static void read_arguments(const struct current_event *ev, struct call *call)
{
	if (call->kind == CALL_CLONE) {
		call->flags = get_int(ev, FLAGS, NONE);
	} else if (call->kind == CALL_FUTEX) {
		int64_t command = get_int(ev, FLAGS, NONE) & FUTEX_COMMAND;

		call->flags = MAX(get_int(ev, ADDRESS, 0), 0);
		call->is_lock = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET
					? get_int(ev, VALUE, 0) == CONTENDED
					: command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
	}
}

static void on_entry(const struct current_event *ev)
{
	struct thread *thread = ev->thread;

	if (G_UNLIKELY(!is_task(thread))) {
		struct call orphan;

		begin_call(ev, ev->model->event_count, &orphan);
		record_open_call(ev->model, NULL, &orphan, ev->ts);
		return;
	}
	if (G_UNLIKELY(thread->in_call)) {
		/*
		 * Some calls, such as rt_sigreturn, have no exit event. It was back in user mode.
		 */
		thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
		syscall_abandon(ev->model, thread, thread->call.ts);
	}
	if (thread->now.state == STATE_SYSCALL && thread->cpu) {
		thread->now.state = STATE_USER;
		thread->now.label = 0;
	}
	struct call *call = &thread->call;

	begin_call(ev, ev->model->event_count, call);
	if (call->kind != CALL_OTHER)
		read_arguments(ev, call);
	call->ready = thread->ready;
	call->blocked = thread->blocked;
	call->gap_count = thread->gap_count + ev->machine->gap_count;
	thread->in_call = true;
	cross_boundary(ev, MODE_KERNEL);
}

static void note_result(const struct current_event *ev, struct syscall_record *record)
{
	struct syscalls *syscalls = model_state(ev->model, &syscall_tracker);
	uint32_t *names = machine_state(ev->machine, &syscall_tracker);

	record->exit = ev->model->event_count - MAX(record->entry, 0);
	record->ret = read_result(ev->event, get_field(ev, RESULT));
	syscalls->just_ended = record;
	if (record->ret >= 0 || record->ret <= -ERROR_NUMBERS)
		return;
	if (!names[-record->ret]) {
		struct slice name = abi_error_name(ev->machine->architecture, -record->ret);

		names[-record->ret] =
			name.len ? writer_slice(ev->model->writer, name)
				 : writer_printf(ev->model->writer, "E%" PRId64, -record->ret);
	}
	record->error = names[-record->ret];
}

/* NULL if the thread's open call is not the one that ends here. */
static struct syscall_record *complete(const struct current_event *ev, struct thread *thread)
{
	const struct call *call = &thread->call;
	bool is_doubtful = call->gap_count != thread->gap_count + ev->machine->gap_count;

	/* Across a gap, the exit may be a later call's. */
	if (G_UNLIKELY(is_doubtful) && ev->binding->subject != call->name) {
		syscall_abandon(ev->model, thread, call->ts);
		return NULL;
	}
	struct syscall_record *record = record_call(ev->model, thread, call);

	record->head.dur = get_field(ev, UNTIMED) ? INSTANT : ev->ts - call->ts;
	if (is_doubtful) {
		record->evidence = EVIDENCE_UNKNOWN;
	} else if (thread->cpu) {
		record->ready = thread->ready - call->ready;
		record->blocked = thread->blocked - call->blocked;
	}
	thread->in_call = false;
	return record;
}

static void on_exit_event(const struct current_event *ev)
{
	struct thread *thread = is_task(ev->thread) ? ev->thread : NULL;
	struct syscall_record *record = thread && thread->in_call ? complete(ev, thread) : NULL;

	if (G_UNLIKELY(!record)) {
		struct call lone;

		begin_call(ev, NONE, &lone);
		record = record_call(ev->model, thread, &lone);
	}
	note_result(ev, record);
	if (!thread)
		return;
	if (G_UNLIKELY(thread->now.state == STATE_USER)) {
		thread->now.state = STATE_SYSCALL;
		thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
	}
	if (record->entry != NONE)
		polling_on_call_end(ev, record->ret);
	if (ev->handler->tag == CALL_GETPID && thread->row.vtid == NONE)
		thread_set_pid(ev->model, thread, record->ret, EVIDENCE_INFERRED);
	cross_boundary(ev, MODE_USER);
}

#define ENTRY "syscalls:sys_enter"
#define EXIT "syscalls:sys_exit"

static const struct handler handlers[] = {
	{ ENTRY, NULL, on_entry, "nanosleep clock_nanosleep clock_nanosleep_time64", CALL_SLEEP },
	{ ENTRY, NULL, on_entry, "execve execveat", CALL_EXEC },
	{ ENTRY, clone_fields, on_entry, "clone", CALL_CLONE },
	{ ENTRY, NULL, on_entry, "fork vfork clone3", CALL_FORK },
	{ ENTRY, futex_fields, on_entry, "futex futex_time64", CALL_FUTEX },
	{ ENTRY, NULL, on_entry, "flock fcntl fcntl64", CALL_FILE_LOCK },
	{ ENTRY, NULL, on_entry, "connect", CALL_CONNECT },
	{ ENTRY, NULL, on_entry, "wait4 waitid waitpid", CALL_WAIT },
	{ ENTRY, NULL, on_entry,
	  "poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2 sched_yield", CALL_POLL },
	{ ENTRY, NULL, on_entry, .recorded = RECORDED_SYSCALLS },
	{ EXIT, exit_fields, on_exit_event, "getpid", CALL_GETPID },
	{ EXIT, exit_fields, on_exit_event, .recorded = RECORDED_SYSCALL_EXITS },
	{ "raw_syscalls:sys_enter", .recorded = RECORDED_SYSCALLS },
	{ "raw_syscalls:sys_exit", .recorded = RECORDED_SYSCALL_EXITS },
	{ 0 },
};

struct tracker syscall_tracker = {
	handlers, { .model = sizeof(struct syscalls), .machine = sizeof(uint32_t[ERROR_NUMBERS]) }
};
