/* Threads: who they are, and the lane of each. */
#pragma once

#include "model/binding.h"
#include "model/delegation.h"
#include "model/stalls.h"

#define COMM_SIZE 16

/* Who or what ended a wait, or is behind the code that runs: see struct interval_info. */
struct waker {
	uint8_t source, evidence;
	uint32_t peer, object;
};

/* The wake-up that made a thread ready. */
struct wake {
	bool happened;
	bool came_early; /* while the thread was still on its CPU */
	bool is_placed;  /* the scheduler has chosen a CPU */
	int64_t ts;
	int64_t late;        /* how long before that its timer was due, or NONE */
	int64_t reported_at; /* by the first event that found it off its CPU, or NONE */
	int64_t placed_at;   /* if `is_placed` */
	struct waker waker;
};

/* For the wait_ends hook. `thread->now` is the wait, and has not been written yet. */
struct wait_end {
	const struct current_event *ev; /* the wake-up, or NULL if the trace shows none */
	struct thread *thread;
	struct thread *by; /* the thread that ends it, or NULL if anything else does */
	struct waker waker;
	int64_t from, ts;
	bool has_start; /* the trace shows the thread going to sleep */
	bool is_open;   /* the trace ends first */
};

enum call_kind {
	CALL_OTHER,
	CALL_SLEEP,
	CALL_EXEC,
	CALL_CLONE,
	CALL_GETPID,
	CALL_FORK,
	CALL_FUTEX,
	CALL_FILE_LOCK,
	CALL_CONNECT,
	CALL_WAIT, /* for a child */
	CALL_POLL, /* it returns 0 if there was nothing */
};

/* A syscall that has been entered. */
struct call {
	enum call_kind kind;
	bool is_inferred, is_early; /* see struct syscall_record */
	bool is_lock;               /* a futex is waited on as a mutex is */
	uint32_t name;
	const char *text; /* the same, interned */
	int64_t ts, entry;
	int64_t flags;                     /* of a clone; the address of a futex */
	int64_t ready, blocked, gap_count; /* the running totals at its entry */
	uint64_t trackers;                 /* those that hear of waits in it */
};

enum mode {
	MODE_UNKNOWN,
	MODE_USER,
	MODE_KERNEL
};

/* Kernel threads that do an interrupt's work for it, and so pass its wake-ups on. */
enum relay {
	RELAY_NONE,
	RELAY_SOFTIRQS,
	RELAY_IRQ
};

/* When a thread joined a CPU's queue, and that CPU's and its machine's running totals then. */
struct queue_entry {
	int64_t ts, interrupted, spare;
};

struct thread {
	struct thread_row row;
	struct machine *machine;
	struct lane_builder lane;
	struct interval_info now; /* what has held since the lane's end */
	struct cpu *cpu;          /* where it runs, or NULL */
	struct cpu *queue;        /* where it is ready to run, or NULL */
	char comm[COMM_SIZE + 1];
	const char *program; /* interned, or NULL */
	enum mode mode;
	enum relay relay;
	bool is_exiting, is_dirty, has_executed;
	bool has_swapped_tid; /* a leader whose tid another thread took by exec */
	bool is_compat;       /* a 32-bit program on a 64-bit machine */
	bool is_unfollowed;   /* it has come or gone without a switch */
	bool has_sure_pid;    /* it is inferred, from flags that leave no doubt */

	enum state left_as; /* how it last left a CPU, and when; or NONE */
	int64_t last_out;
	struct wake wake;
	struct waker relayed_waker;       /* what a relay is passing on */
	const struct kernel_stack *stack; /* the one that it left its CPU with, or NULL */
	struct queue_entry queued;        /* while `queue` is set */

	bool in_call;
	struct call call;
	int64_t ready, blocked, gap_count; /* running totals: two times, and gaps that it crossed */

	struct blame stretch; /* see label_begin() */
	struct stall_sums *stalls;
	struct thread_history history;
};

static inline uint32_t thread_id(const struct thread *thread)
{
	return thread ? (uint32_t)thread->row.id : 0;
}

static inline bool is_idle(const struct thread *thread)
{
	return thread->row.flags & THREAD_IDLE;
}

/* A thread with a history of its own: known, and not an idle task. */
static inline bool is_task(const struct thread *thread)
{
	return thread && !is_idle(thread);
}

static inline enum call_kind call_kind(const struct thread *thread)
{
	return thread->in_call ? thread->call.kind : CALL_OTHER;
}

static inline bool is_lock_wait(const struct thread *thread)
{
	return call_kind(thread) == CALL_FILE_LOCK ||
	       (call_kind(thread) == CALL_FUTEX && thread->call.is_lock);
}

/* Whether the thread waits outside any syscall, as it does in a page fault. */
static inline bool is_faulting(const struct thread *thread)
{
	return thread->now.state == STATE_DISK_SLEEPING && thread->mode == MODE_USER &&
	       !thread->is_exiting;
}

static inline bool is_kernel_thread(const struct thread *thread)
{
	return thread->row.flags & THREAD_KERNEL;
}

static inline bool runs_in_kernel(const struct thread *thread)
{
	return thread->mode == MODE_KERNEL || is_kernel_thread(thread);
}

static inline bool in_same_process(const struct thread *a, const struct thread *b)
{
	return a == b ||
	       (a->machine == b->machine && a->row.pid == b->row.pid && a->row.pid != NONE);
}

/* The pid of the event in hand. All processes whose pids are unknown share 0. */
static inline void *process_key(const struct current_event *ev)
{
	int64_t pid = is_task(ev->thread) ? ev->thread->row.pid : NONE;

	if (pid == NONE)
		pid = event_int(ev->event, ev->binding->contexts.vpid, 0);
	return GINT_TO_POINTER((int32_t)pid);
}

/* A live thread, or NULL. thread_find_any() also gives one that has just died. */
struct thread *thread_find(const struct machine *machine, int64_t tid);
struct thread *thread_find_any(const struct machine *machine, int64_t tid);

/* A new thread whose life starts at `ts`, in an unknown state. */
struct thread *thread_new(struct model *model, struct machine *machine, int64_t tid, int64_t ts);

/* The live thread with this tid. One that is met for the first time has been there all along. */
struct thread *thread_get(struct model *model, struct machine *machine, int64_t tid);

/* The main thread of its process if that is known and alive, or else the thread itself. */
struct thread *thread_leader(const struct thread *thread);

/* A thread that only a log names. No event can find it by its tid, which may be in use again. */
struct thread *thread_new_detached(struct model *model, struct machine *machine, int64_t tid);

/* A machine's live threads in order of id; with NULL, every machine's and the idle tasks too. */
GPtrArray *threads_alive(const struct model *model, const struct machine *machine);

struct thread *thread_new_idle(struct model *model, struct machine *machine, int32_t cpu);

void thread_rename(struct model *model, struct thread *thread, struct slice name);

static inline void thread_name(struct model *model, struct thread *thread, struct slice name)
{
	size_t len = MIN(name.len, COMM_SIZE);

	if (len && (thread->comm[len] || memcmp(thread->comm, name.text, len) != 0))
		thread_rename(model, thread, name);
}

/* The same from a field of the event in hand. Most tracers copy the kernel's whole array. */
static inline void thread_name_by(const struct current_event *ev, struct thread *thread,
				  size_t field)
{
	const struct field *name = get_field(ev, field);

	if (!name || name->variable || name->size != COMM_SIZE ||
	    memcmp(thread->comm, event_at(ev->event, name), COMM_SIZE) != 0)
		thread_name(ev->model, thread, get_text(ev, field));
}

/* What was seen replaces what was inferred, never the reverse. */
void thread_set_pid(struct model *model, struct thread *thread, int64_t pid,
		    enum evidence evidence);

/* Exec from a thread that does not lead its process: it takes the leader's tid. */
void thread_take_tid(struct thread *thread, int64_t tid, int64_t ts);

void thread_sum_stall(struct model *model, struct thread *thread, const struct interval_info *info,
		      int64_t until);

/* Extends the thread's lane to `until`, unless it reaches that far already. */
static inline void thread_put(struct model *model, struct thread *thread,
			      const struct interval_info *info, int64_t until)
{
	if (G_UNLIKELY(info->blame.cause))
		thread_sum_stall(model, thread, info, until);
	if (!info_is_running(info) && until > thread->lane.end)
		delegation_pause(model, &thread->history, info, until);
	writer_interval(model->writer, &thread->lane, info, until);
}

/* Ends the current interval at `ts`. The caller then sets `now`. */
static inline void thread_close_interval(struct model *model, struct thread *thread, int64_t ts)
{
	thread->is_dirty = true;
	thread_put(model, thread, &thread->now, ts);
}

/* The same, and starts one with `info`. */
static inline void thread_become(struct model *model, struct thread *thread, int64_t ts,
				 struct interval_info info)
{
	thread_close_interval(model, thread, ts);
	thread->now = info;
}

/* Stores what is known so far. If `is_final`, the lane ends at `ts`. */
void thread_save(struct model *model, struct thread *thread, int64_t ts, bool is_final);

/* Ends the life of a thread that is on no CPU. It stays findable for a while, then is freed. */
void thread_finish(struct model *model, struct thread *thread, int64_t ts);

void thread_free(struct model *model, struct thread *thread);
