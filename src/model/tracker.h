/*
 * A tracker follows one subject, such as disks or one cause. It names the events that it wants and
 * the hooks that it has, and keeps its state in space that the model sets aside for it. Handlers
 * and hooks run in the order of `model_trackers`, and then in the order of the causes.
 */
#pragma once

#include "dialect/fields.h"
#include "model/machine.h"

struct cpu;
struct current_event;
struct file;
struct network_stall;
struct queueing;
struct thread;
struct wait_end;

/* Of one tracker's handlers, an event gets the first that fits it. */
struct handler {
	const char *event; /* "system:name"; NULL ends a list */
	const struct field_spec *fields;
	void (*run)(const struct current_event *ev); /* may be NULL */
	const char *only;  /* if given, the syscalls or vectors that it is for */
	int tag;           /* for `run`, if several handlers share it */
	unsigned recorded; /* what a machine that declares the event has recorded */
};

/* A wait must fit both. One that is left out fits any wait. */
struct wait_filter {
	unsigned states;   /* state_bit() of each */
	const char *calls; /* syscalls, one of which the thread is in */
};

enum life_event {
	LIFE_EXEC,       /* it runs another program */
	LIFE_EXIT,       /* it has died */
	LIFE_TRACE_ENDS, /* it is alive at the end */
	LIFE_SAVED,      /* it is alive, and what is known of it so far is being stored */
	LIFE_FREED,      /* release its state; an idle task gets only this */
};

/* Any member may be left out. */
struct tracker {
	const struct handler *handlers;
	struct sizes size; /* of its state, which starts as zeros */

	/* The machines exist, and no event has come yet. */
	void (*start)(struct model *model);
	/* Gives the thread that the contexts of an event name. Only one tracker has this. */
	struct thread *(*identify)(const struct current_event *ev);
	/* After each event of a machine that `has_guests`. */
	void (*after_event)(const struct current_event *ev);

	void (*forks)(struct model *model, struct thread *parent, struct thread *child);
	void (*life)(struct model *model, struct thread *thread, enum life_event event, int64_t ts);
	/* The thread's open syscall will have no exit. `record` is still to be finished. */
	void (*call_abandoned)(struct model *model, struct thread *thread,
			       struct syscall_record *record);

	/* `thread->now` is a wait that has just begun. */
	void (*wait_begins)(struct model *model, struct thread *thread);
	struct wait_filter waits; /* which waits `wait_ends` is for */
	void (*wait_ends)(struct model *model, struct wait_end *end);
	/* A thread that was ready, with no gap since, gets a CPU; or else the trace ends. */
	void (*ready_ends)(struct model *model, struct thread *thread, int64_t ts, bool runs);
	/* `thread->now` is a long time in one CPU's queue, and has not been written yet. */
	void (*queueing_ends)(struct model *model, const struct queueing *queueing);
	/* `cpu->now` is an interrupt or a softirq, and has not been written yet. */
	void (*interrupt_ends)(struct model *model, struct cpu *cpu, int64_t ts);
	/* A guest's CPU is about to leave the state in `cpu->away`. */
	void (*away_ends)(struct model *model, struct cpu *cpu, int64_t ts);

	/* A file that has a conversation or a lock is closed for good. */
	void (*file_closes)(struct model *model, struct file *file);
	/* TCP has held a connection's data back, and now sends it. */
	void (*network_stalls)(struct model *model, const struct network_stall *stall);

	/* A stream stops or resumes recording. Only one tracker has these. */
	void (*gap_opens)(struct model *model, const struct gap *gap);
	void (*gap_closes)(struct model *model, const struct gap *gap);
	/* Events of the machine are missing before or after `ts`: close what is open. */
	void (*forget)(struct model *model, struct machine *machine, int64_t ts);
	/* The same for the end of the trace. It comes before the threads' LIFE_TRACE_ENDS. */
	void (*finish)(struct model *model, struct machine *machine, int64_t ts);
	/* Writes what is still in memory, so that readers see all up to `trace->until`. */
	void (*save)(struct model *model, struct trace_row *trace);
	/* Release its state in a machine and its CPUs, and then in the model. */
	void (*clear_machine)(struct model *model, struct machine *machine);
	void (*clear)(struct model *model);

	/* The model fills these in, the same way in every run. */
	struct sizes at;
	uint8_t cause;
};

/* The model's own trackers, then NULL. The layer above defines this. */
extern struct tracker *const model_trackers[];

/* Fills in the model's trackers, listeners and sizes. `core` is the sizes without any tracker. */
void trackers_arrange(struct model *model, struct sizes core);

#define CALL_HOOKS(model, hook, ...)                                                               \
	do {                                                                                       \
		for (struct tracker *const *each_ = (model)->trackers; *each_; each_++)            \
			if ((*each_)->hook)                                                        \
				(*each_)->hook(__VA_ARGS__);                                       \
	} while (0)

/* Takes the first tracker out of a set. NULL if it is empty. */
static inline const struct tracker *next_tracker(const struct model *model, uint64_t *set)
{
	if (!*set)
		return NULL;

	const struct tracker *tracker = model->listeners.all[__builtin_ctzll(*set)];

	*set &= *set - 1;
	return tracker;
}

/* The trackers that want to hear of waits in this syscall. */
uint64_t trackers_for_call(const struct model *model, struct slice name);

static inline void *model_state(const struct model *model, const struct tracker *tracker)
{
	return (char *)model + tracker->at.model;
}

static inline void *machine_state(const struct machine *machine, const struct tracker *tracker)
{
	return (char *)machine + tracker->at.machine;
}

static inline void *cpu_state(const struct cpu *cpu, const struct tracker *tracker)
{
	return (char *)cpu + tracker->at.cpu;
}

static inline void *thread_state(const struct thread *thread, const struct tracker *tracker)
{
	return (char *)thread + tracker->at.thread;
}

/* The shortest instance of its cause that a tracker is to keep. */
static inline int64_t tracker_floor(const struct model *model, const struct tracker *tracker)
{
	return model->setup->causes[tracker->cause].floor;
}

/* The same as CALL_HOOKS for a hook that has a set in struct listeners, which is faster. */
#define CALL_LISTENERS(model, hook, ...)                                                           \
	do {                                                                                       \
		uint64_t set_ = (model)->listeners.hook;                                           \
		for (const struct tracker *each_; (each_ = next_tracker(model, &set_));)           \
			each_->hook(model, __VA_ARGS__);                                           \
	} while (0)
