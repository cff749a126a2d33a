/* The words that the model and the queries share. Stores hold these numbers. */
#pragma once

#include "event/sources.h"

/* A thread's state. A CPU is STATE_USER while any thread runs, or STATE_IRQ or STATE_IDLE. */
enum state {
	STATE_UNKNOWN,
	STATE_USER,
	STATE_SYSCALL,
	STATE_IRQ,
	STATE_READY,
	STATE_SLEEPING,
	STATE_DISK_SLEEPING,
	STATE_STOPPED,
	STATE_PARKED,
	STATE_IDLE,
	STATE_COUNT,
	STATE_DEAD = STATE_COUNT, /* how a thread may leave a CPU; never part of a lane */
};

static inline unsigned state_bit(unsigned state)
{
	return 1U << state;
}

/* The states before STATE_SLEEPING, in which a thread does not wait. */
#define WAKEFUL_STATES ((1U << STATE_SLEEPING) - 1)

enum evidence {
	EVIDENCE_SEEN,
	EVIDENCE_INFERRED,
	EVIDENCE_UNKNOWN,
};

/* Why a thread lost time. All zeros is no cause. */
struct blame {
	uint8_t cause; /* its place in src/causes/list.h, from 1 */
	uint8_t evidence;
	uint8_t proof;            /* which of the cause's proofs applies */
	uint32_t object, culprit; /* a string or a late name, and a thread; either may be 0 */
};

static inline bool blame_equals(const struct blame *a, const struct blame *b)
{
	return a->cause == b->cause && a->evidence == b->evidence && a->proof == b->proof &&
	       a->object == b->object && a->culprit == b->culprit;
}

/* Stores keep one bit for each cause, and none for cause 0. */
#define MAX_CAUSES 62

/* What ended a wait. */
enum wake_source {
	WAKE_UNKNOWN,
	WAKE_THREAD,
	WAKE_FORK,
	WAKE_TIMER,
	WAKE_DISK,
	WAKE_NETWORK,
	WAKE_IRQ,
	WAKE_SOURCES,
};

enum irq_kind {
	IRQ_HARD,
	IRQ_SOFT,
	IRQ_VECTOR,
};

/* The name of what interrupts a guest's CPU from an exit until its thread enters it again. */
#define HYPERVISOR "hypervisor"

enum disk_op {
	DISK_READ,
	DISK_WRITE,
	DISK_DISCARD,
	DISK_FLUSH,
	DISK_OTHER
};

enum link_kind {
	LINK_FORK,
	LINK_SOCKET,
	LINK_PIPE,
	LINK_FUTEX,
	LINK_SIGNAL,
};

/* Priorities are on the kernel's scale, where lower is more urgent. */
#define FIRST_NORMAL_PRIO 100
#define NORMAL_PRIO 120

static inline bool is_real_time(int64_t prio)
{
	return prio != NONE && prio < FIRST_NORMAL_PRIO;
}

/* What a trace was set up to record, as bits. */
enum recorded {
	RECORDED_SWITCHES = 1 << 0,
	RECORDED_WAKEUPS = 1 << 1,
	RECORDED_SYSCALLS = 1 << 2,
	RECORDED_IRQS = 1 << 3,
	RECORDED_FORKS = 1 << 4,
	RECORDED_TIMERS = 1 << 5,
	RECORDED_DUMP = 1 << 6,
	RECORDED_DISK = 1 << 7,
	RECORDED_COUNTERS = 1 << 8,
	RECORDED_MESSAGES = 1 << 9,
	RECORDED_CALLS = 1 << 10,
	RECORDED_STACKS = 1 << 11,
	RECORDED_SWITCH_STACKS = 1 << 12,
	RECORDED_HEAP = 1 << 13,
	RECORDED_SPANS = 1 << 14,
	RECORDED_KVM = 1 << 15,
	RECORDED_SAMPLES = 1 << 24,
	RECORDED_NO_TIMES = 1 << 25,    /* its times give the order of events, and no more */
	RECORDED_PROVISIONAL = 1 << 26, /* only a window of the trace is indexed */
	RECORDED_CUT = 1 << 30, /* the store is cut from another, so its events cannot rebuild it */

	/* Only the model asks about the rest. */
	RECORDED_SYSCALL_EXITS = 1 << 16,
	RECORDED_EXITS = 1 << 17, /* of threads */
	RECORDED_VECTORS = 1 << 18,
	RECORDED_IRQ_EXITS = 1 << 19,
	RECORDED_SOFTIRQ_EXITS = 1 << 20,
	RECORDED_VECTOR_EXITS = 1 << 21,
	RECORDED_TIMER_EXITS = 1 << 22,
	RECORDED_NAMED_STACKS = 1 << 23, /* at switches, with the names of the kernel's functions */
};

/* Each ends with NULL. */
extern const char *const state_names[];
extern const char *const evidence_names[];
extern const char *const wake_source_names[];
extern const char *const irq_kind_names[];
extern const char *const gap_kind_names[];
extern const char *const link_kind_names[];
extern const char *const disk_op_names[];

static inline bool state_is_on_cpu(enum state state)
{
	return state >= STATE_USER && state <= STATE_IRQ;
}

static inline bool state_is_wait(enum state state)
{
	return state >= STATE_SLEEPING && state <= STATE_IDLE;
}

/* One number for a CPU and its host. */
static inline int32_t cpu_id(uint32_t host, int32_t number)
{
	return number == NO_CPU ? NO_CPU : (int32_t)host * MAX_CPUS + number;
}

static inline int64_t cpu_number(int64_t id)
{
	return id % MAX_CPUS;
}

static inline int64_t cpu_host(int64_t id)
{
	return id / MAX_CPUS;
}
