/*
 * Tables, and cursors over their rows. A new table is a file in src/tables, an entry in list.h and
 * list.c there, and a line in Makefile.am.
 */
#pragma once

#include "base/progress.h"
#include "query/column.h"
#include "query/threads.h"

#define MAX_MATCHES 8
#define MAX_ARGUMENTS 5

/* Selects the rows whose cell in a column has this value. */
struct match {
	const struct column *column;
	int64_t cell;
};

/* Bounds that a reader tightens while it scans, so that the table can skip chunks. */
struct cutoff {
	int64_t ts_to, min_dur;
};

/*
 * Which rows are wanted. cursor_next() applies all of it, so a table need only use the parts that
 * let it skip work.
 */
struct scan {
	int64_t from, to;           /* rows that overlap this range */
	int64_t ts_from, ts_to;     /* and start in this one */
	int64_t min_dur;            /* or NONE */
	struct thread_set *threads; /* borrowed, or NULL for all */
	struct match matches[MAX_MATCHES];
	size_t match_count;
	int64_t host;

	uint64_t slots; /* a bit for each slot that will be read; the others may be left unset */
	bool ordered;   /* by `ts` */
	const struct cutoff *cutoff;
	const GByteArray *summarised; /* borrowed: the stretches to leave out, or NULL */
	struct progress *progress;
	int64_t arguments[MAX_ARGUMENTS]; /* of a table function; NONE where left out */
	int64_t subject;   /* the thread that such a function is about, in place of a tid; or 0 */
	const void *input; /* borrowed: what an unlisted table reads in place of the store */
};

/* A scan of every row, in no particular order. */
struct scan scan_all(void);

/* Like scan_all(), but with the range and the progress of another scan. */
struct scan scan_within(const struct scan *scan);

static inline int64_t scan_ts_to(const struct scan *scan)
{
	return MIN(MIN(scan->to, scan->ts_to), scan->cutoff ? scan->cutoff->ts_to : INT64_MAX);
}

/* Whether something lies, at least in part, in the scan's range. */
static inline bool scan_overlaps(const struct scan *scan, const struct head *head)
{
	return head->ts < scan->to && head->ts + MAX(head->dur, 1) > scan->from;
}

/* Whether a chunk may hold a row that is wanted. */
bool scan_wants(const struct scan *scan, const struct chunk *chunk);

struct cursor {
	/* NULL at the end. A row is valid until the next call. */
	const int64_t *(*next)(struct cursor *cursor);
	void (*free)(struct cursor *cursor);

	struct store *store;
	const struct table *table;
	struct scan scan;
	bool is_filtered; /* `next` has applied the scan already */
	GError *error;
};

enum table_flag {
	TABLE_TIMELESS = 1 << 0,     /* ranges do not apply */
	TABLE_THREADLESS = 1 << 1,   /* nor do sets of threads */
	TABLE_SMALL = 1 << 2,        /* it is built whole at each scan */
	TABLE_FOLLOWS_VIEW = 1 << 3, /* it sums up a range: in the browser, the visible one */
	/* Its rows are ranked, and an ordered scan gives that order, not time order. */
	TABLE_RANKED = 1 << 4,
	TABLE_COSTLY = 1 << 5, /* it is slow to build, so open_built() caches its last rows */
};

struct table {
	const char *name, *help;
	const struct column *columns; /* until one without a name */
	size_t width;
	/* Allocates a cursor, with its functions set. It need not heed any of the scan. */
	struct cursor *(*open)(struct store *store, const struct table *table,
			       const struct scan *scan, GError **error);
	unsigned flags;
	enum recorded needs;
	enum series series;           /* for open_series() */
	const char *const *arguments; /* their names, if it is a function */
	/* For open_built(): appends every row, in time order. */
	void (*build)(struct store *store, const struct scan *scan, GArray *rows);
	/* If given, only rows for which this holds belong to the table. It reads `keeps_by`. */
	bool (*keeps)(const int64_t *row);
	uint64_t keeps_by;
	const char *sort;  /* how `ttop table` orders it unless told; NULL for time order */
	const char *cause; /* if given, it needs the events of the cause with this name */
};

#define ROW_WIDTH(type) (sizeof(struct type) / sizeof(int64_t))

/* The tables that users can open, and those that only ttop reads. Each list ends with NULL. */
extern const struct table *const tables[], *const unlisted_tables[];

/* One of those, for code that needs a particular table. It must exist. */
const struct table *table_named(const char *name);

/* These fail with ERROR_USAGE and a list of the names there are. */
const struct table *table_find(const char *name, GError **error);
const struct column *table_column(const struct table *table, const char *name, GError **error);

size_t table_column_count(const struct table *table);

struct cursor *cursor_open(struct store *store, const struct table *table, const struct scan *scan,
			   GError **error);
const int64_t *cursor_next(struct cursor *cursor);

/* Frees the cursor. False if it stopped early: by an error, damage or cancellation. */
bool cursor_close(struct cursor *cursor, GError **error);

/* Ready-made values for `open`. */
struct cursor *open_series(struct store *store, const struct table *table, const struct scan *scan,
			   GError **error);
struct cursor *open_built(struct store *store, const struct table *table, const struct scan *scan,
			  GError **error);

/* Orders rows by time. */
int compare_heads(const void *a, const void *b);

/* A cursor over an array of rows, to which it keeps a reference. */
struct cursor *array_cursor(GArray *rows);
