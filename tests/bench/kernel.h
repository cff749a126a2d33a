/* A small simulated kernel: run queues, timers and a disk. What it does, it writes as events. */
#pragma once

#include "tests/bench/events.h"

#define TASK_PRIO 20

/* As sched_switch's prev_state has them on Linux 6.1. */
enum leaving {
	LEAVE_SLEEPING = 1,
	LEAVE_FOR_DISK = 2,
	LEAVE_DEAD = 16,
	LEAVE_PREEMPTED = 256
};

struct task {
	int tid, pid;
	char comm[16];
	struct core *core;     /* where it last ran, or is queued */
	int64_t changed_at;    /* no CPU may act on it before this */
	int64_t work;          /* time to compute before its next syscall */
	GSequenceIter *alarm;  /* while it sleeps */
	int64_t due, sector;   /* of the alarm; the sector is NONE for a timer */
	GList futex_link;      /* its data is set while it is among the futex waiters */
	struct payload result; /* the exit of the syscall that it is in */
	bool is_in_call;

	/* The rest is the workload's. */
	int64_t burst, nap; /* typical times between syscalls, and asleep */
	int fd;
	int calls_left;      /* negative if it lives for ever */
	const char *program; /* what it is yet to exec */
};

struct core {
	int id;
	int64_t now, next_step, next_tick;
	struct task *current; /* NULL when idle */
	struct task idle;
	bool has_acted;
	GQueue ready;
	GSequence *alarms;
};

struct kernel {
	struct recorder *recorder;
	GRand *random;
	int64_t events;
	int core_count;
	struct core *cores;
	GQueue futex_waiters;
};

struct kernel *kernel_new(const char *folder, int core_count, uint32_t seed);

/* Ends the trace, and frees the kernel with its tasks. */
void kernel_finish(struct kernel *kernel);

/* A whole number below `limit`, and a time that is `typical` on average, with a long tail. */
int kernel_pick(struct kernel *kernel, int limit);
int64_t kernel_jitter(struct kernel *kernel, int64_t typical);

/* Writes an event a moment after the CPU's last. */
void kernel_emit(struct kernel *kernel, struct core *core, struct payload payload);

/* Runs until a task has no work left, and returns the CPU on which it must now act. */
struct core *kernel_run(struct kernel *kernel);

/* These two take over a task from g_new0(): one asleep from the start, and one just forked. */
void kernel_add_sleeper(struct kernel *kernel, struct task *task, int64_t due);
void kernel_fork(struct kernel *kernel, struct core *core, struct task *child);

/* What a CPU's current task may do. All but the first take it off the CPU. */
bool kernel_futex_wake(struct kernel *kernel, struct core *core);
void kernel_futex_wait(struct kernel *kernel, struct core *core, int64_t timeout);
void kernel_sleep(struct kernel *kernel, struct core *core, int64_t time);
void kernel_use_disk(struct kernel *kernel, struct core *core, int64_t time);
void kernel_exit(struct kernel *kernel, struct core *core);
