/* What every tracker shares: the model, and the machines in it. */
#pragma once

#include "base/intmap.h"
#include "dialect/abi.h"
#include "dialect/names.h"
#include "event/feed.h"
#include "model/setup.h"
#include "store/writer.h"

#define MAX_TRACKERS 128
#define MAX_LISTENERS 64
#define REMEMBERED_DEAD 1024

/* Traces do not give the size of a page, and this is the usual one. */
#define PAGE_BYTES 4096

/* A truth that is kept in an intmap, where 0 means that nobody has asked yet. */
enum answer {
	ANSWER_NO = 1,
	ANSWER_YES
};

struct current_event;

struct machine {
	const struct host *host;
	struct host_row row;
	GPtrArray *cpus;                /* by number, with holes */
	GHashTable *threads;            /* by tid, with those that died lately */
	struct thread *shortcuts[1024]; /* some of those, by the low bits of their tids */
	unsigned recorded;              /* enum recorded */
	GHashTable *events;             /* the names that it declares, without their spelling */
	struct intmap answers;          /* what machine_declares() has found so far */
	bool has_guests;
	bool is_filtered; /* only the switches of some of its tasks were recorded */
	enum architecture architecture;

	int spare_cpus;                  /* those that are idle, with no thread ready for them */
	int64_t spare_time, spare_since; /* see machine_spare_time() */

	int blind_cpus;          /* those whose switches are not being recorded now */
	int64_t last_blind_from; /* when a CPU last became one of those */
	int64_t seen_since;      /* every switch of every CPU has been recorded since then */
	int64_t gap_count;       /* how often a channel without switches has begun or ended a gap */
	int64_t losses;          /* how often a gap that may hide function calls has done so */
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

/* How many bytes each structure has, or where a tracker's part of it starts. */
struct sizes {
	size_t model, machine, cpu, thread;
};

/* The trackers that have frequent hooks, and sets of them with a bit for each place in `all`. */
struct listeners {
	const struct tracker *all[MAX_LISTENERS];
	size_t count;
	/* Those that have these hooks. */
	uint64_t wait_begins, ready_ends, queueing_ends, interrupt_ends, file_closes,
		network_stalls;
	uint64_t by_state[STATE_COUNT]; /* those that hear of waits in each state */
	uint64_t any_call;              /* those whose filter names no syscall */
};

struct model {
	struct sources *sources;
	struct writer *writer;
	struct lookahead lookahead;
	struct symbols *symbols;
	const struct model_setup *setup;

	struct tracker *trackers[MAX_TRACKERS + 1]; /* until NULL */
	struct listeners listeners;
	struct sizes sizes;
	struct thread *(*identify)(const struct current_event *ev); /* that hook */

	struct delegation *delegation;
	GPtrArray *machines, *bindings;
	GHashTable *live; /* the threads that have not ended */
	struct thread *dead[REMEMBERED_DEAD];
	int64_t now, thread_count, dead_count, event_count, lost_events;
	int64_t anomalies[ANOMALIES];
};

/* The machine is allocated with room for every tracker's state. */
struct machine *machine_new(struct model *model, const struct host *host);
void machine_free(struct machine *machine);

static inline struct machine *machine_of(const struct model *model, const struct channel *channel)
{
	return model->machines->pdata[channel->source->host->id];
}

/* Notes that the machine could record this event. False if that was known. */
bool machine_add_event(struct machine *machine, struct event_name name);

/* Whether it could record `event`, a "system:name" in a string that lives as long as the model. */
bool machine_declares(struct machine *machine, const char *event);

/* Whether it has the events that a cause needs. See struct cause for the form of `needs`. */
bool machine_meets(const struct machine *machine, const char *needs);

/* For how long, up to `ts`, at least one CPU has been spare. */
static inline int64_t machine_spare_time(const struct machine *machine, int64_t ts)
{
	return machine->spare_time + (machine->spare_cpus ? ts - machine->spare_since : 0);
}
