#include "model/sched/syscall.h"

#include "dialect/abi.h"
#include "model/io/file_calls.h"
#include "model/io/files.h"
#include "model/net/links.h"
#include "model/sched/delays.h"
#include "model/sched/irq.h"

/* The same on every architecture that LTTng runs on. */
enum {
	TRY_AGAIN = -11
};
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

static enum call_kind kind_of(struct slice name)
{
	static const char *const names[] = {
		[CALL_SLEEP] = " nanosleep clock_nanosleep clock_nanosleep_time64 ",
		[CALL_EXEC] = " execve execveat ",
		[CALL_CLONE] = " clone ",
		[CALL_GETPID] = " getpid ",
		[CALL_FORK] = " fork vfork clone3 ",
		[CALL_FUTEX] = " futex futex_time64 ",
		[CALL_FILE_LOCK] = " flock fcntl fcntl64 ",
		[CALL_WAIT] = " wait4 waitid waitpid ",
		[CALL_POLL] = (" poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2 "
			       "sched_yield "),
		[CALL_KILL] = " kill tkill tgkill ",
	};
	g_autofree char *word = g_strdup_printf(" %.*s ", (int)name.len, name.text);

	for (enum call_kind kind = CALL_OTHER + 1; kind < G_N_ELEMENTS(names); kind++)
		if (strstr(names[kind], word))
			return kind;
	return CALL_OTHER;
}

void syscall_classify(struct binding *binding, const struct event_class *class)
{
	if (binding->meaning.kind != EVENT_SYSCALL_ENTRY &&
	    binding->meaning.kind != EVENT_SYSCALL_EXIT)
		return;
	binding->call_kind = kind_of(binding->meaning.subject);
	binding->file_call = file_call_bind(class, binding->meaning.subject);
}

static NEVER_INLINE uint32_t identify_raw(const struct current_event *ev, enum call_kind *kind)
{
	int64_t number = get_int(ev, F_NUMBER, 0);
	uint64_t known = intmap_get(&ev->machine->raw_calls, (uint64_t)number);

	if (!known) {
		struct slice name = abi_syscall_name(
			abi_architecture(ev->binding->channel->source->machine), number);
		uint32_t id =
			name.len ? writer_slice(ev->model->writer, name)
				 : writer_printf(ev->model->writer, "syscall_%" PRId64, number);

		known = (uint64_t)kind_of(name) << 32 | id;
		intmap_set(&ev->machine->raw_calls, (uint64_t)number, known);
	}
	*kind = (enum call_kind)(known >> 32);
	return (uint32_t)known;
}

/* A call's name as a string, and its kind, by the event's class or else its raw number. */
static inline uint32_t identify(const struct current_event *ev, enum call_kind *kind)
{
	*kind = ev->binding->call_kind;
	return G_UNLIKELY(ev->binding->meaning.fields[F_NUMBER]) ? identify_raw(ev, kind)
								 : ev->binding->subject;
}

static inline void begin_call(const struct current_event *ev, int64_t entry, struct call *call)
{
	call->ts = ev->ts;
	call->entry = entry;
	call->name = identify(ev, &call->kind);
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

static void record_open_call(struct model *model, const struct thread *thread,
			     const struct call *call, int64_t ts)
{
	struct syscall_record *record = record_call(model, thread, call);

	record->head.dur = open_dur(MAX(ts - call->ts, 0));
	if (thread && call->use.how) {
		record->op = files_op(call);
		record->fd = call->use.fd;
		record->path = call->use.name;
	}
}

void syscall_abandon(struct model *model, struct thread *thread, int64_t ts)
{
	if (thread->in_call)
		record_open_call(model, thread, &thread->call, ts);
	files_release(model, &thread->call);
	thread->in_call = false;
}

/* No interrupt can be under way when a thread enters or leaves the kernel. */
static ALWAYS_INLINE void cross_boundary(const struct current_event *ev, enum mode mode)
{
	struct thread *thread = ev->thread;
	struct cpu *cpu = thread->cpu;

	thread->mode = mode;
	if (!cpu)
		return;
	if (G_UNLIKELY(cpu->depth)) {
		ev->model->anomalies[ANOMALY_IRQ_UNFINISHED] += cpu->depth;
		irq_abandon(ev->model, cpu, 0, ev->ts);
	}
	thread->wake.happened = false;
	cpu->left_irq_at = NONE;
	cpu->sender = 0;
	running_refresh(ev->model, thread, ev->ts, cpu->now.evidence);
}

/* By its name, or in a raw syscall by its place. */
static int64_t get_argument(const struct current_event *ev, enum role role, int64_t place)
{
	return ev->binding->meaning.fields[role] ? get_int(ev, role, 0) : get_element(ev, place);
}

static void read_arguments(const struct current_event *ev, struct call *call)
{
	if (call->kind == CALL_CLONE) {
		call->flags = get_argument(ev, F_FLAGS, 0);
	} else if (call->kind == CALL_KILL) {
		links_on_signal(ev);
	} else if (call->kind == CALL_FUTEX) {
		int64_t command = get_argument(ev, F_FLAGS, 1) & FUTEX_COMMAND;

		call->flags = MAX(get_argument(ev, F_ADDRESS, 0), 0);
		call->is_lock = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET
					? get_argument(ev, F_SIZE, 2) == CONTENDED
					: command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
	}
}

void syscall_on_entry(const struct current_event *ev)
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
	if (ev->binding->file_call)
		files_on_entry(ev, call);
	thread->in_call = true;
	cross_boundary(ev, MODE_KERNEL);
}

static void read_result(const struct current_event *ev, struct syscall_record *record)
{
	const struct field *field = ev->binding->meaning.fields[F_RESULT];
	uint32_t *names = ev->model->error_names;

	record->exit = ev->model->event_count - MAX(record->entry, 0);
	record->ret = get_int(ev, F_RESULT, NONE);
	if (field && field->size == sizeof(uint32_t) && record->ret > UINT32_MAX - ERROR_NUMBERS)
		record->ret = (int32_t)record->ret;
	if (record->ret >= 0 || record->ret <= -ERROR_NUMBERS)
		return;
	if (!names[-record->ret]) {
		struct slice name = abi_error_name(-record->ret);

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
	enum call_kind kind;

	/* Across a gap, the exit may be a later call's. */
	if (G_UNLIKELY(is_doubtful) && identify(ev, &kind) != call->name) {
		syscall_abandon(ev->model, thread, call->ts);
		return NULL;
	}
	struct syscall_record *record = record_call(ev->model, thread, call);

	record->head.dur = ev->ts - call->ts;
	if (is_doubtful) {
		record->evidence = EVIDENCE_UNKNOWN;
	} else if (thread->cpu) {
		record->ready = thread->ready - call->ready;
		record->blocked = thread->blocked - call->blocked;
	}
	thread->in_call = false;
	return record;
}

/* Calls that return 0 for success, such as those that read a clock, neither count nor end a run. */
static void watch_for_polling(const struct current_event *ev, struct thread *thread, int64_t result)
{
	enum call_kind kind = thread->call.kind;

	if (result > 0 && G_UNLIKELY(thread->habits.polling.count))
		delays_end_polling(ev->model, thread);
	else if (result == TRY_AGAIN ? kind != CALL_FUTEX : !result && kind == CALL_POLL)
		delays_on_fruitless_call(ev->model, thread, ev->ts);
}

void syscall_on_exit(const struct current_event *ev)
{
	struct thread *thread = is_task(ev->thread) ? ev->thread : NULL;
	struct syscall_record *record = thread && thread->in_call ? complete(ev, thread) : NULL;

	if (G_UNLIKELY(!record)) {
		struct call lone;

		begin_call(ev, NONE, &lone);
		record = record_call(ev->model, thread, &lone);
	}
	read_result(ev, record);
	if (thread && thread->call.use.how)
		files_on_exit(ev, &thread->call, record);
	if (!thread)
		return;
	if (G_UNLIKELY(thread->now.state == STATE_USER)) {
		thread->now.state = STATE_SYSCALL;
		thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
	}
	if (record->entry != NONE)
		watch_for_polling(ev, thread, record->ret);
	if (ev->binding->call_kind == CALL_GETPID && thread->row.vtid == NONE)
		thread_set_pid(thread, record->ret, EVIDENCE_INFERRED);
	cross_boundary(ev, MODE_USER);
}
