/* What the trackers know about the traced machines at the current event. */
#pragma once

#include "base/intmap.h"
#include "dialect/dialect.h"
#include "dialect/task_state.h"
#include "event/feed.h"
#include "store/writer.h"

#define COMM_SIZE 16
#define MAX_NESTING 8
#define SOFTIRQ_VECTORS 16
#define REMEMBERED_DEAD 1024
#define ERROR_NUMBERS 4096

/* Who or what is behind something: see struct interval_info. */
struct waker {
	uint8_t source, evidence;
	uint32_t peer, object;
};

#define FRAME_TIMER (IRQ_VECTOR + 1)

/* When a timer was due, and for how long it had been set. */
struct expiry {
	int64_t due, asked;
};

/* An interrupt, a softirq or an expiring timer that has been entered. */
struct irq_frame {
	int kind; /* enum irq_kind, or FRAME_TIMER */
	int64_t number, ts;
	uint32_t name, thread;
	struct waker cause;
	struct expiry expiry;
};

struct wake {
	bool happened;
	bool came_early; /* while the thread was still on its CPU */
	bool is_placed;  /* the scheduler has chosen a CPU */
	int64_t ts;
	int64_t late;        /* how long before that its timer was due, or NONE */
	int64_t reported_at; /* by the first event that found it off its CPU, or NONE */
	struct waker cause;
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
	CALL_WAIT, /* for a child */
	CALL_POLL, /* it returns 0 if there was nothing */
	CALL_KILL,
};

/* What a syscall that has been entered does with files. It owns its file and its texts. */
struct file_use {
	const struct file_call *how; /* NULL if nothing */
	struct file *file;
	char *path, *other_path;
	int64_t fd, name, flags, command, other;
};

/* A syscall that has been entered. */
struct call {
	enum call_kind kind;
	bool is_inferred, is_early; /* see struct syscall_record */
	uint32_t name;
	int64_t ts, entry;
	bool is_lock;                      /* a futex is waited on as a mutex is */
	int64_t flags;                     /* of a clone; the address of a futex */
	int64_t ready, blocked, gap_count; /* the counters below, and the machine's, at its entry */
	struct file_use use;
};

enum mode {
	MODE_UNKNOWN,
	MODE_USER,
	MODE_KERNEL
};

/* Kernel threads that pass on an interrupt's work. */
enum relay {
	RELAY_NONE,
	RELAY_SOFTIRQS,
	RELAY_IRQ
};

/* What episodes.c follows in a thread. Times are 0 where there is none. */
struct habits {
	struct naps {
		int64_t from, to,
			total; /* the longest, and all since `client` asked for something */
		uint32_t client;
	} naps;
	struct rhythm {
		int64_t tick, period, missed_from, missed_to;
		uint32_t call;
		int strength;
	} rhythm;
	struct polling {
		int64_t from, to, count, ready;
		uint32_t call;
	} polling;
	int64_t boosted_at, own_prio, lent_prio;
};

struct thread {
	struct thread_row row;
	struct machine *machine;
	struct lane_builder lane;
	struct interval_info now; /* what has held since the lane's end */
	struct cpu *cpu;          /* where it runs, or NULL */
	struct cpu *queue;        /* where it is ready to run, or NULL */
	char comm[COMM_SIZE + 1];
	enum mode mode;
	enum relay relay;
	bool is_exiting, is_dirty;
	bool has_swapped_tid; /* a leader whose tid another thread took by exec */
	int64_t namespace_level;

	enum state left_as;
	int64_t last_out; /* or NONE */
	struct wake wake;
	struct waker relayed_waker; /* what a relay is passing on */
	struct irq_frame softirq;   /* on real-time kernels, the one it was preempted in */

	struct descriptors *descriptors;
	bool has_own_descriptors; /* only until its process is known */

	bool in_call;
	struct call call;
	int64_t ready, blocked,
		gap_count; /* running totals: two times, and the gaps that it crossed */
	struct habits habits;
	struct calls *calls;
	const char *program; /* interned, or NULL */
	bool has_executed, is_in_guest;
	struct vm_exit_record *vm_exit; /* its last, if it runs a guest */
	struct byte_stream *offered;    /* the one whose writer last ended its poll */
};

struct blind_spot {
	int64_t from, to;
};

/* A disk request that is done. */
struct completion {
	int64_t ts, sector, bytes;
	enum disk_op op;
	const char *disk;
};

struct cpu {
	int32_t id;
	struct machine *machine;
	struct thread *current; /* NULL while unknown */
	struct thread *idle;
	struct lane_builder lane;
	struct interval_info now;
	int64_t queued;

	struct irq_frame stack[MAX_NESTING];
	int depth;
	struct waker raised[SOFTIRQ_VECTORS];
	unsigned pending; /* softirqs that have been raised */
	struct waker last_irq;
	int64_t left_irq_at; /* if nothing but interrupts has happened since, else NONE */
	uint32_t sender;     /* a thread that has sent a packet in its current syscall */

	int64_t interrupted_at; /* when a hard interrupt last ended */
	struct masking {
		int64_t since, gap_count;
		bool is_on;
	} masked; /* whether its interrupts are off */
	struct arrival {
		uint64_t key;
		int64_t ts;
	} arrival; /* the last packet */
	struct vcpu_away {
		uint8_t state; /* STATE_IRQ in the hypervisor, STATE_READY if preempted, else 0 */
		int32_t host_cpu;
		int64_t since;
		uint32_t name;
	} away;                       /* for a guest's CPU */
	struct completion completion; /* the last */

	bool has_switch;
	struct switch_record last_switch;

	int recorders; /* streams that record its switches now */
	bool has_stream, is_blind;
	int64_t unknown_since; /* while `current` is NULL and no gap is open */
	GArray *blind_spots;
	GHashTable *last_events;
	struct calls *calls; /* of its idle task */
};

/* A connection that is being opened: a hash of the far end, and the near one as a string. */
struct opening_packet {
	uint64_t peer;
	uint32_t local;
};

/* A guest's CPU, and the thread that runs it. */
struct guest_cpu {
	struct cpu *cpu;
	int64_t tid;
	bool is_written;
};

/* A segment that a thread sent, or its last on one connection. */
struct sending {
	uint64_t key;
	int64_t ts;
	const struct machine *machine;
	uint32_t thread;
	struct byte_stream *stream;
};

struct machine {
	const struct host *host;
	struct host_row row;
	GPtrArray *cpus;                /* by number, with holes */
	GHashTable *threads;            /* by tid; the lately dead too */
	struct thread *shortcuts[1024]; /* some of those, by the low bits of their own tids */
	bool declares[EVENT_KINDS];
	enum state_bits state_bits;
	int blind_cpus;
	int64_t seen_since; /* every switch of every CPU has been recorded */
	int64_t last_blind_from, named_cpus;
	bool has_cpu_streams;
	GTree *files;       /* the open ones, by path */
	GHashTable *tables; /* of descriptors, by pid or by address */
	struct disks *disks;
	struct timers *timers;
	GArray *guest_cpus;         /* or NULL */
	GHashTable *spaces, *heaps; /* by process_key() */
	struct calls *calls;        /* of no known thread */
	int64_t losses;             /* how often a gap has begun or ended that may hide calls */
	struct counter *throughput[2];
	struct opening_packet openings[1024];
	struct intmap raw_calls; /* the kind and name of each syscall number */
	int64_t gap_count;       /* how often a channel without switches has begun or ended a gap */
};

/* Ways in which events can contradict the model. */
enum anomaly {
	ANOMALY_WRONG_PREVIOUS,
	ANOMALY_TWO_CPUS,
	ANOMALY_NOT_WOKEN,
	ANOMALY_IRQ_EXIT,
	ANOMALY_IRQ_UNFINISHED,

	ANOMALY_TID_IN_USE,
	ANOMALIES,
};

struct current_event;

/* What the model keeps for one event class. */
struct binding {
	struct class_row row;
	const struct channel *channel;
	struct machine *machine;
	void (*handler)(const struct current_event *ev);
	uint32_t subject; /* as a string */
	bool is_plain;    /* its CPU's thread is its own, and the handler is all that it needs */
	bool names_thread, is_userspace, may_repeat, has_stack;
	bool is_timer; /* a vector that only runs timers */
	enum call_kind call_kind;
	struct file_call *file_call;
	GPtrArray *perf_counters;
	struct meaning meaning;
};

struct model {
	struct sources *sources;
	struct writer *writer;
	struct lookahead lookahead;
	struct symbols *symbols;
	struct sites *sites;
	struct sending *sendings;
	GPtrArray *machines, *bindings;
	GHashTable *live; /* the threads that have not ended */
	struct thread *dead[REMEMBERED_DEAD];
	int64_t thread_count, dead_count, event_count, gap_count, lost_events;
	int64_t now, late_name_count, pipe_count;
	GPtrArray *counters;
	struct intmap counter_index;
	GPtrArray *switch_names; /* by channel: what it calls a switch, or NULL */
	uint32_t error_names[ERROR_NUMBERS], softirq_names[SOFTIRQ_VECTORS];

	int64_t anomalies[ANOMALIES];
	struct phrase {
		uint64_t key;
		uint32_t string;
	} phrases[4096];
	struct link_record links[2048];
	struct caller {
		uint64_t address;
		struct byte_stream *in, *out;
	} callers[1024]; /* sockets that await an accept, on any machine */
};

/* The event in hand. */
struct current_event {
	struct model *model;
	const struct event *event;
	const struct binding *binding;
	struct machine *machine;
	struct cpu *cpu;       /* or NULL */
	struct thread *thread; /* whose time it is: NULL if unknown, and perhaps an idle task */
	int64_t ts;
};

static inline int64_t get_int(const struct current_event *ev, enum role role, int64_t absent)
{
	return event_int(ev->event, ev->binding->meaning.fields[role], absent);
}

static inline struct slice get_text(const struct current_event *ev, enum role role)
{
	return event_text(ev->event, ev->binding->meaning.fields[role]);
}

static inline int64_t get_element(const struct current_event *ev, int64_t index)
{
	return event_element(ev->event, ev->binding->meaning.fields[F_VALUES], index);
}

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

/* The pid of the event in hand. All processes whose pids are unknown share 0. */
static inline void *process_key(const struct current_event *ev)
{
	int64_t pid = is_task(ev->thread) ? ev->thread->row.pid : NONE;

	return GINT_TO_POINTER((int32_t)(pid == NONE ? get_int(ev, F_OWN_VPID, 0) : pid));
}
