/*
 * Records: what there is one of per syscall, switch or interrupt. Like plain rows they are
 * structs of int64_t alone, but they are written once, when they close, in compressed chunks.
 * In each struct, the members that tend to repeat from record to record come last.
 */
#pragma once

#include "store/states.h"

enum series {
	SERIES_EVENTS, /* blocks of events, not records */
	SERIES_SYSCALLS,
	SERIES_SWITCHES,
	SERIES_WAKEUPS,
	SERIES_IRQS,
	SERIES_FILE_OPS, /* the second side of syscalls that have two; read with the syscalls */
	SERIES_SOCKETS,
	SERIES_DISK,
	SERIES_COUNTERS,
	SERIES_MESSAGES,
	SERIES_EPISODES,
	SERIES_LINKS,
	SERIES_CALLS,
	SERIES_STACKS,
	SERIES_ALLOCATIONS,
	SERIES_CLUES,
	SERIES_VM_EXITS,
	SERIES_STALLS,
	SERIES_REQUESTS,
	SERIES_SPANS,
	SERIES_DELEGATIONS,
	SERIES_COUNT,
};

/* How every record, and every row of every table, begins. */
struct head {
	int64_t ts;
	int64_t dur; /* or open_dur(), if it is not known */
	int64_t thread;
	int64_t id; /* with `ts`, unique in its table */
};

/* The `dur` of something that was seen to last `so_far`, but whose length is unknown. */
static inline int64_t open_dur(int64_t so_far)
{
	return ~so_far;
}

#define INSTANT (-1) /* open_dur(0) */

static inline int64_t dur_extent(int64_t dur)
{
	return dur < 0 ? ~dur : dur;
}

enum file_op {
	OP_NONE,
	OP_READ,
	OP_WRITE,
	OP_OTHER
};

/* If a call has both events and a known `dur`, it lasts exactly from the one to the other. */
struct syscall_record {
	struct head head;
	int64_t entry, exit; /* its entry's event number, and how many later the exit is */
	int64_t ready, blocked;
	int64_t name, ret, error, evidence;
	int64_t is_early; /* made before its CPU's first switch, and no context names the thread */
	int64_t op, fd, path, old_path;
};

struct switch_record {
	struct head head;
	int64_t away; /* since it last left a CPU */
	int64_t ready;
	int64_t cpu, prio, old_thread, old_state, prev_state;
	int64_t waker, source, evidence, closed;
};

struct wakeup_record {
	struct head head;
	int64_t cpu, source, waker, evidence;
};

struct irq_record {
	struct head head;
	int64_t cpu, kind, number, name;
};

struct socket_record {
	struct head head;
	int64_t fd, name, kind, local, peer, sent, received, blocked;
};

/* Which end of a connection a socket is. */
enum socket_side {
	SIDE_UNKNOWN,
	SIDE_CLIENT,
	SIDE_SERVER
};

enum outcome {
	OUTCOME_ANSWERED,
	OUTCOME_TIMED_OUT, /* the client gave up */
	OUTCOME_PENDING,   /* the trace ends first, and `dur` is open */
};

struct request_record {
	struct head head;
	int64_t queued; /* from its arrival at the server to the first read there, or NONE */
	int64_t acked;  /* how soon the server's kernel acknowledged it, if before the answer; or
			   NONE */
	int64_t sent, received;
	int64_t object, service; /* the socket's name, and what all requests to that server share */
	int64_t peer, side, outcome;
	int64_t evidence; /* inferred if only who spoke first says which side it is */
};

struct disk_record {
	struct head head;
	int64_t queued, sector, device, counter, op, bytes, error, path, evidence;
};

struct counter_record {
	struct head head;
	int64_t value, host, cpu, name;
};

struct message_record {
	struct head head;
	int64_t host, source, level, text;
};

/* A stretch that may be worth a finding. Each kind says what its `value` is. */
enum episode_kind {
	EPISODE_LATE, /* from its wake-up or its timer's due time until it ran; the timer's part */
	EPISODE_PREEMPTED,
	EPISODE_DISK_SLEEP, /* the own priority of `peer`, which ended it */
	EPISODE_LOCK,       /* the same, for a real-time thread's wait for a lock */
	EPISODE_MISS,       /* a cycle that outlasted its period; that period */
	EPISODE_POLLING,    /* how many calls found nothing */
	EPISODE_BOOST,      /* its own priority, while it had `prio` */
	EPISODE_CONNECT,    /* a wait in connect(2) */
	/* A latency tracer's sample: how much of it `peer`, or the interrupt `object`, took. */
	EPISODE_TIMER_LATENCY,
	EPISODE_OS_NOISE,
	EPISODE_HARDWARE_LATENCY,
	/* What the kernel logged: the text of the line. In these, `peer` is the host. */
	EPISODE_HUNG_TASK,
	EPISODE_LOCKUP,
	EPISODE_RCU_STALL,
	EPISODE_OOPS,
	EPISODE_IO_ERROR,
};

struct episode_record {
	struct head head;
	int64_t value;
	int64_t kind, prio, cpu, peer, object, call;
};

/* A part of what one thread sent to another. */
struct link_record {
	struct head head;
	int64_t count, bytes;
	int64_t peer, kind;
};

struct call_record {
	struct head head;
	int64_t depth; /* less its thread's `outer_calls` */
	int64_t address, site, evidence;
};

enum span_flag {
	SPAN_OVERLAPS = 1 << 0, /* it ended on another thread, or before one that began within it */
	SPAN_RECURSES = 1 << 1, /* another of its kind lies within it */
};

struct span_record {
	struct head head;
	int64_t event; /* the number of the one that began it */
	int64_t key;   /* the value of its id field, if that is a number; else NONE */
	int64_t depth, cpu, host;
	int64_t name, kind; /* such as "callback Planner", and "callback" */
	int64_t flags, evidence;
	int64_t label; /* never stored: a GQuark, for the pairs that a user asks for */
};

enum stack_kind {
	STACK_AT_EVENT,
	STACK_AT_SWITCH,
	STACK_AT_WAKING,
	STACK_AT_ENTRY,
	STACK_AFTER_CALL, /* these two stand for the `span` before them */
	STACK_SAMPLED,
};

struct stack_record {
	struct head head;
	int64_t span, weight; /* `weight` is a sample's period, in its event's unit */
	int64_t event, kind, cpu;
	int64_t frames; /* a string: the ids of sites, innermost first, with spaces between */
};

struct allocation_record {
	struct head head;
	int64_t address;
	int64_t bytes, caller, evidence;
};

/* Whose time a clue may claim. */
enum clue_scope {
	SCOPE_THREAD,  /* that of its head */
	SCOPE_PROCESS, /* that of every thread in the same process */
	SCOPE_CPU,     /* that of threads which run on its CPU, are ready for it or slept on it */
	SCOPE_HOST,    /* that of every thread on its CPU's machine */
	SCOPE_NONE,    /* nobody's: it is an instance by itself, as a death is */
	SCOPE_PRIVATE, /* nobody's, and only its cause's `find` reads it */
};

#define CLUE_FIGURES 3

/* A cause's account of one stretch of time. The cause's templates say what its figures are. */
struct clue_record {
	struct head head;
	int64_t figures[CLUE_FIGURES];
	int64_t cause, scope, cpu, culprit, object, evidence, proof;
	int64_t frames; /* see struct stack_record */
};

/* Intervals of one thread that are close together and have the same label, summed. */
struct stall_record {
	struct head head; /* from the start of the first to the end of the last */
	int64_t lost, count, worst_ts, worst_dur; /* intervals that touch count as one */
	int64_t cause, culprit, object, evidence, proof;
	int64_t call, cpu, prio; /* of the worst */
	int64_t has_late_timer;  /* one of them is a wait that such a timer ended */
};

/*
 * Waits of one thread, in a row, that other processes ended. With no thread it says that the
 * records before its end are of no use.
 */
struct delegation_record {
	struct head head;
	int64_t running; /* of other processes on those waits' paths; NONE if it is not worked out
			  */
};

struct vm_exit_record {
	struct head head;
	int64_t ready, blocked;
	int64_t vcpu, reason, code;
};

#define MAX_RECORD_WIDTH 20
#define CHUNK_RECORDS 4096

/* The index of a member, when its struct is seen as an array of int64_t. */
#define SLOT(type, member) (offsetof(struct type, member) / sizeof(int64_t))

enum {
	SLOT_TS,
	SLOT_DUR,
	SLOT_THREAD,
	SLOT_ID,
	HEAD_WIDTH
};

#define ALL_SLOTS UINT64_MAX

static inline uint64_t slot_bit(size_t slot)
{
	return UINT64_C(1) << slot;
}

static inline size_t series_size(enum series series)
{
	static const uint8_t sizes[SERIES_COUNT] = {
		[SERIES_SYSCALLS] = sizeof(struct syscall_record),
		[SERIES_SWITCHES] = sizeof(struct switch_record),
		[SERIES_WAKEUPS] = sizeof(struct wakeup_record),
		[SERIES_IRQS] = sizeof(struct irq_record),
		[SERIES_FILE_OPS] = sizeof(struct syscall_record),
		[SERIES_SOCKETS] = sizeof(struct socket_record),
		[SERIES_DISK] = sizeof(struct disk_record),
		[SERIES_COUNTERS] = sizeof(struct counter_record),
		[SERIES_MESSAGES] = sizeof(struct message_record),
		[SERIES_EPISODES] = sizeof(struct episode_record),
		[SERIES_LINKS] = sizeof(struct link_record),
		[SERIES_CALLS] = sizeof(struct call_record),
		[SERIES_STACKS] = sizeof(struct stack_record),
		[SERIES_ALLOCATIONS] = sizeof(struct allocation_record),
		[SERIES_CLUES] = sizeof(struct clue_record),
		[SERIES_STALLS] = sizeof(struct stall_record),
		[SERIES_REQUESTS] = sizeof(struct request_record),
		[SERIES_SPANS] = sizeof(struct span_record),
		[SERIES_VM_EXITS] = sizeof(struct vm_exit_record),
		[SERIES_DELEGATIONS] = sizeof(struct delegation_record),
	};

	return sizes[series];
}

static inline size_t series_width(enum series series)
{
	return series_size(series) / sizeof(int64_t);
}
