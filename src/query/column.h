/*
 * A row of any table is an array of int64_t that starts with a `struct head`. A column says how to
 * get one cell from it and what that cell means, which is all that filtering, sorting, grouping,
 * SQL, the output formats and the browser need.
 */
#pragma once

#include "event/render.h"
#include "store/store.h"

enum cell_kind {
	CELL_INT,
	CELL_REAL,   /* see real_cell() */
	CELL_STRING, /* a string of the store */
	CELL_LABEL,  /* an index into `labels` */
	CELL_POOLED, /* an index into `pool` */
	CELL_TEXT,   /* there is no cell: `render` makes the text */
};

enum unit {
	UNIT_NUMBER,
	UNIT_COUNT,
	UNIT_TIME,
	UNIT_EPOCH,
	UNIT_DURATION,
	UNIT_BYTES,
	UNIT_PERCENT,
	UNIT_RESULT, /* a number, or an address if it is huge */
	UNIT_TEXT,
};

/* How important a column is. A narrow screen drops the higher ranks first. */
enum rank {
	RANK_ESSENTIAL,
	RANK_USEFUL,
	RANK_EXTRA,
	RANK_HIDDEN
};

enum measure {
	MEASURE_NONE,
	MEASURE_SUM,  /* worth summing in a pivot */
	MEASURE_MORE, /* only --group aggregates it, unless the user asks */
};

enum value_type {
	VALUE_NULL,
	VALUE_INT,
	VALUE_REAL,
	VALUE_TEXT
};

struct value {
	enum value_type type;
	union {
		int64_t integer;
		double real;
		const char *text;
	};
};

struct column {
	const char *name;
	enum cell_kind kind;
	enum unit unit;
	size_t slot;
	enum rank rank;
	const char *help;

	enum measure measure;
	/* Derives the cell, if it is not simply the slot. */
	int64_t (*get)(struct store *store, const int64_t *row, size_t slot);
	/* False for NULL. */
	bool (*render)(struct store *store, const int64_t *row, enum notation notation,
		       GString *out);
	uint64_t reads; /* the slots that `get` and `render` read, besides `slot` and the times */
	const char *const *labels;
	const GArray *pool; /* of struct value */
	const char *title;  /* in the browser, if not the name */
};

static inline int64_t column_cell(struct store *store, const struct column *column,
				  const int64_t *row)
{
	return column->get ? column->get(store, row, column->slot) : row[column->slot];
}

static inline uint64_t column_slots(const struct column *column)
{
	return column->slot < 64 ? slot_bit(column->slot) | column->reads : ALL_SLOTS;
}

/* Text may be put in `scratch`, and is then valid until that is next used. */
struct value column_value(struct store *store, const struct column *column, const int64_t *row,
			  enum notation notation, GString *scratch);

/* Orders two rows by one column, NULL last in either direction. */
int column_compare(struct store *store, const struct column *column, bool descending,
		   const int64_t *a, const int64_t *b);

/* Appends a value for people to read: with its unit, and safe for a terminal. NULL adds nothing. */
void value_format(GString *out, struct value value, enum unit unit);

int64_t real_cell(double real);

/* Ready-made values for a column's `get`. */
int64_t get_known_dur(struct store *store, const int64_t *row, size_t slot);
int64_t get_thread(struct store *store, const int64_t *row, size_t slot);
int64_t get_tid(struct store *store, const int64_t *row, size_t slot);
int64_t get_pid(struct store *store, const int64_t *row, size_t slot);
int64_t get_comm(struct store *store, const int64_t *row, size_t slot);
int64_t get_cgroup(struct store *store, const int64_t *row, size_t slot);
int64_t get_container(struct store *store, const int64_t *row, size_t slot);
int64_t get_thread_host(struct store *store, const int64_t *row, size_t slot);
int64_t get_cpu(struct store *store, const int64_t *row, size_t slot);
int64_t get_cpu_host(struct store *store, const int64_t *row, size_t slot);
int64_t get_host(struct store *store, const int64_t *row, size_t slot);

int64_t get_path(struct store *store, const int64_t *row, size_t slot);

/* The columns that many tables share. */
/* clang-format off */
#define TS_COLUMN(help) { "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_ESSENTIAL, help, .title = "start" }
#define DUR_COLUMN(help) \
	{ "dur", CELL_INT, UNIT_DURATION, SLOT_DUR, RANK_ESSENTIAL, help, MEASURE_SUM, get_known_dur, \
	  .title = "duration" }
#define COMM_COLUMN \
	{ "comm", CELL_STRING, UNIT_TEXT, SLOT_THREAD, RANK_ESSENTIAL, "The thread's last name", \
	  .get = get_comm, .title = "thread" }
#define ID_COLUMNS \
	{ "pid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_HIDDEN, "Process id", .get = get_pid }, \
	{ "thread", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_HIDDEN, \
	  "ttop's own id for it, which is never reused", .get = get_thread, .title = "thread id" }
#define THREAD_COLUMNS \
	COMM_COLUMN, \
	{ "tid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_USEFUL, "Thread id", .get = get_tid }, \
	ID_COLUMNS
#define OTHER_THREAD_COLUMNS(prefix, slot, rank, help) \
	{ prefix "_comm", CELL_STRING, UNIT_TEXT, slot, rank, help, .get = get_comm, .title = prefix }, \
	{ prefix "_tid", CELL_INT, UNIT_NUMBER, slot, RANK_EXTRA, "Its thread id", .get = get_tid }, \
	{ prefix "_pid", CELL_INT, UNIT_NUMBER, slot, RANK_HIDDEN, "Its process id", .get = get_pid }, \
	{ prefix "_thread", CELL_INT, UNIT_NUMBER, slot, RANK_HIDDEN, "ttop's own id for it", \
	  .get = get_thread }
#define CGROUP_COLUMNS \
	{ "cgroup", CELL_STRING, UNIT_TEXT, SLOT_THREAD, RANK_HIDDEN, \
	  "The thread's last cgroup, where the trace tells", .get = get_cgroup }, \
	{ "container", CELL_STRING, UNIT_TEXT, SLOT_THREAD, RANK_HIDDEN, \
	  "Its container's id or name, or else its PID namespace", .get = get_container }
#define CPU_COLUMN(slot, rank, help) { "cpu", CELL_INT, UNIT_NUMBER, slot, rank, help, .get = get_cpu }
#define HOST_COLUMN(slot, getter) \
	{ "host", CELL_STRING, UNIT_TEXT, slot, RANK_HIDDEN, "The machine's name", .get = (getter) }
#define EVIDENCE_COLUMN(slot) \
	{ "evidence", CELL_LABEL, UNIT_TEXT, slot, RANK_EXTRA, "seen, inferred or unknown", \
	  .labels = evidence_names }
/* clang-format on */
