/*
 * The store's plain rows: what there is one of per thread, host or chunk, and may be corrected
 * later. Each is a struct of int64_t alone, starting with its id, so one writer and one reader
 * serve them all. Text is the id of a string; string 0 and thread 0 mean "none".
 */
#pragma once

#include "store/states.h"

enum row_kind {
	ROWS_TRACE,
	ROWS_HOSTS,
	ROWS_SOURCES,
	ROWS_CHANNELS,
	ROWS_CLASSES,
	ROWS_CPUS,
	ROWS_THREADS,
	ROWS_GAPS,
	ROWS_NOTES,
	ROWS_COUNTERS,
	ROWS_LATE_NAMES,
	ROWS_SITES,
	ROWS_CHUNKS,
	ROWS_SUMMARIES,
	ROW_KINDS,
};

struct trace_row {
	int64_t id;
	int64_t start;    /* epoch ns of the first event */
	int64_t until;    /* the last event indexed so far */
	int64_t expected; /* where the trace seems to end */
	int64_t events, lost_events;
	int64_t recorded;
	int64_t key; /* a hash of the sources that it was built from */
	int64_t complete;
	int64_t setup;   /* a hash of the causes and floors that it was built with */
	int64_t checked; /* a bit for each cause whose events were recorded */
};

struct host_row {
	int64_t id, name, kernel, tracer, cpus;
	int64_t covered_from, covered_to; /* the stretch that all its CPUs recorded */
	int64_t offset, drift, accuracy;  /* at the trace's start; in parts of 10^15 */
	int64_t packets, early_before, early_after, runs_on; /* see struct host_clock */
};

#define DRIFT_PARTS 1e15

struct source_row {
	int64_t id, host, path, uuid, reader, tracer, kernel, machine;
	int64_t is_kernel, clock_offset, bytes;
};

struct channel_row {
	int64_t id, source;
	int64_t blob; /* its CPUs and the names of the events it declares */
};

struct class_row {
	int64_t id, channel, host, name, blob, events;
};

struct cpu_row {
	int64_t id;   /* see cpu_id() */
	int64_t vcpu; /* the thread that runs it, if it is a guest's; else 0 */
};

enum thread_flag {
	THREAD_IDLE = 1 << 0, /* a CPU's idle task, which has no lane */
	THREAD_KERNEL = 1 << 1,
	THREAD_FORKED = 1 << 2, /* born during the trace */
	THREAD_DEAD = 1 << 3,
	THREAD_CALLS = 1 << 4, /* it has lanes of calls, of marks, or of memory */
	THREAD_MARKS = 1 << 5,
	THREAD_HEAP = 1 << 6,
	THREAD_SERVER = 1 << 7, /* it has read a request */
	THREAD_SPANS = 1 << 8,  /* it has lanes of spans */
};

struct thread_row {
	int64_t id, host, tid, pid, ppid, pid_evidence;
	int64_t vtid, vpid;           /* in its innermost PID namespace, if it is in one */
	int64_t former_tid, retid_ts; /* exec from a non-leader changed its tid at that time */
	int64_t parent;               /* the thread that forked it */
	int64_t name, program, prio, flags;
	int64_t cgroup, container;
	int64_t ts, end, exit_ts;
	int64_t exit_code, exit_signal;
	int64_t outer_calls,
		inner_calls; /* its calls' stored depths run from -outer to inner - 1 */
	int64_t time[STATE_COUNT];
};

struct gap_row {
	int64_t id, ts, dur, host, cpu, channel, kind, events, packets, detail;
	int64_t hides_switches; /* so what ran on the CPU is unknown */
};

enum note_kind {
	NOTE_WARNING,
	NOTE_ANOMALY, /* `count` events contradicted the model in this way */
};

struct note_row {
	int64_t id, kind, text, count;
};

/* What a counter's lane holds, in the order in which lanes are shown. */
enum counter_kind {
	COUNTER_MESSAGES,  /* a running total, with the last one's text as its object */
	COUNTER_BUSY,      /* requests in flight; its state is STATE_USER while there are any */
	COUNTER_BYTES,     /* a running total */
	COUNTER_MEMORY,    /* bytes */
	COUNTER_FREQUENCY, /* kHz */
	COUNTER_EVENTS,    /* a running total, less `first` */
	COUNTER_LEVEL,
	COUNTER_SPANS, /* no value: the name of each span is a label, and `name` is their kind or
			  "spans" */
	COUNTER_KINDS,
};

struct counter_row {
	int64_t id, host, kind, name, cpu, thread;
	int64_t subject; /* the disk that it is about */
	int64_t first, peak;
};

/* A record's path is a string or, if that was not known in time, the complement of one of these. */
struct late_name_row {
	int64_t id, name;
};

enum site_flag {
	SITE_NAMED = 1 << 0, /* and not just module+offset, or an address */
	SITE_KERNEL = 1 << 1,
	SITE_TRACER = 1 << 2,
	SITE_PYTHON = 1 << 3,
};

/* A place in code. Ids start at 1. */
struct site_row {
	int64_t id, name, place, module, flags;
};

/* What a reader needs to pass over a chunk of records or a block of events. */
struct chunk_row {
	int64_t id; /* also its blob's */
	int64_t series, count, first_id;
	int64_t first_ts, last_ts, end, longest;
	int64_t threads; /* thread_bit() of each thread in it */
	int64_t stretch; /* the run of chunks with which it is summed up, or 0 */
};

/* Sums up the chunks of one stretch: see store/summariser.h. */
struct summary_row {
	int64_t id; /* also its blob's */
	int64_t kind, stretch;
	int64_t first_ts, end;
};

static inline int64_t thread_bit(int64_t thread)
{
	return (int64_t)(UINT64_C(1) << ((uint64_t)thread % 64));
}

struct row_schema {
	const char *table, *columns;
	size_t width;
};

extern const struct row_schema row_schemas[ROW_KINDS];

#define MAX_ROW_WIDTH 40
