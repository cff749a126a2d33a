/* Each thread's and process's use within a range. Unlike other tables, these are clipped to it. */
#include "analysis/cells.h"
#include "base/intmap.h"
#include "query/summaries.h"
#include "tables/list.h"

struct row {
	struct head head;
	int64_t threads, executing, ready, disk_sleeping, read, written, load;
};

#define USAGE_COLUMNS                                                                              \
	{ "load",                                                                                  \
	  CELL_REAL,                                                                               \
	  UNIT_PERCENT,                                                                            \
	  SLOT(row, load),                                                                         \
	  RANK_ESSENTIAL,                                                                          \
	  "Its share of one CPU",                                                                  \
	  .title = "% of a CPU" },                                                                 \
		{ "executing", CELL_INT,   UNIT_DURATION, SLOT(row, executing),                    \
		  RANK_USEFUL, "On a CPU", MEASURE_SUM,   .title = "on CPU" },                     \
		{ "ready",          CELL_INT,       UNIT_DURATION,                                 \
		  SLOT(row, ready), RANK_ESSENTIAL, "Waiting for a CPU",                           \
		  MEASURE_SUM },                                                                   \
		{ "read",          CELL_INT,       UNIT_BYTES,                                     \
		  SLOT(row, read), RANK_ESSENTIAL, "From files, pipes and sockets",                \
		  MEASURE_SUM },                                                                   \
		{ "written",      CELL_INT,  UNIT_BYTES, SLOT(row, written),                       \
		  RANK_ESSENTIAL, "To them", MEASURE_SUM },                                        \
		{ "disk_sleeping", CELL_INT,                                                       \
		  UNIT_DURATION,   SLOT(row, disk_sleeping),                                       \
		  RANK_USEFUL,     "In an uninterruptible sleep",                                  \
		  MEASURE_SUM,     .title = "disk wait" },                                         \
		HOST_COLUMN(SLOT_THREAD, get_thread_host)

static const struct column thread_columns[] = {
	THREAD_COLUMNS, USAGE_COLUMNS, CGROUP_COLUMNS, { 0 }
};

static const struct column process_columns[] = {
	{ "comm", CELL_STRING, UNIT_TEXT, SLOT_THREAD, RANK_ESSENTIAL,
	  "Its main thread's last name", .get = get_comm, .title = "process" },
	{ "pid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_ESSENTIAL,
	  "Process id; a thread whose pid is unknown stands alone", .get = get_pid },
	USAGE_COLUMNS,
	{ "threads", CELL_INT, UNIT_COUNT, SLOT(row, threads), RANK_EXTRA,
	  "Those that did something", MEASURE_SUM },
	CGROUP_COLUMNS,
	{ 0 },
};

static struct row *row_of(GArray *rows, int64_t thread)
{
	return &g_array_index(rows, struct row, thread - 1);
}

static void add_bytes(GArray *rows, const struct syscall_record *call, int64_t count)
{
	if (count <= 0 || call->head.thread < 1 || call->head.thread > rows->len)
		return;

	struct row *row = row_of(rows, call->head.thread);
	int64_t *total = call->op == OP_READ ? &row->read : &row->written;

	*total = wrapping_add(*total, count);
}

static void add_transfers(void *rows, const struct summary_group *group)
{
	add_bytes(rows, (const void *)group->member, group->sums[0]);
}

/* A call's bytes count where it returned. */
static void add_io(struct store *store, const struct scan *scan, GArray *rows)
{
	struct scan calls = scan_within(scan);
	g_autoptr(GByteArray) summarised =
		summaries_visit(store, SUMMARY_TRANSFERS, &calls, add_transfers, rows);

	calls.from = scan->from - 1;
	calls.threads = scan->threads;
	calls.summarised = summarised;
	calls.slots = slot_bit(SLOT(syscall_record, ret)) | slot_bit(SLOT_THREAD);

	struct cursor *cursor = cursor_open(store, &table_file_ops, &calls, NULL);

	for (const struct syscall_record *call; (call = (const void *)cursor_next(cursor));) {
		int64_t end = call->head.ts + dur_extent(call->head.dur);

		if (end >= scan->from && end < scan->to)
			add_bytes(rows, call, call_bytes(call));
	}
	cursor_close(cursor, NULL);
}

/* Makes one row for every thread, at index id - 1. */
static void measure(struct store *store, const struct scan *scan, GArray *rows)
{
	int64_t from = MAX(scan->from, 0),
		to = MAX(MIN(scan->to, store->catalog->trace.until), from);
	int64_t no_io = store->catalog->trace.recorded & RECORDED_SYSCALLS ? 0 : NONE;
	const struct thread_entry *thread;

	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++) {
		struct row row = { { from, to - from, id, id }, .read = no_io, .written = no_io };

		if (!(thread->flags & THREAD_IDLE) &&
		    (!scan->threads || thread_set_has(scan->threads, id)) &&
		    !progress_cancelled(scan->progress)) {
			struct lane_totals totals = thread_totals(store, thread, from, to);

			row.executing = time_on_cpu(totals.time);
			row.ready = totals.time[STATE_READY];
			row.disk_sleeping = totals.time[STATE_DISK_SLEEPING];
		}
		g_array_append_val(rows, row);
	}
	if (!no_io)
		add_io(store, scan, rows);
	for (struct row *row = row_of(rows, 1); rows->len && row <= row_of(rows, rows->len); row++)
		row->threads =
			(!scan->threads || thread_set_has(scan->threads, row->head.thread)) &&
			(row->executing || row->ready || row->disk_sleeping || row->read > 0 ||
			 row->written > 0);
}

static void keep_active(const struct store *store, GArray *rows)
{
	guint kept = 0;

	for (guint id = 1; id <= rows->len; id++) {
		struct row row = *row_of(rows, id);

		row.load = real_cell(100 * (double)row.executing / (double)MAX(row.head.dur, 1));
		if (!(store->catalog->trace.recorded & RECORDED_SWITCHES))
			row.load = row.executing = row.ready = row.disk_sleeping = NONE;
		if (row.threads)
			*row_of(rows, ++kept) = row;
	}
	g_array_set_size(rows, kept);
}

static void build_threads(struct store *store, const struct scan *scan, GArray *rows)
{
	measure(store, scan, rows);
	keep_active(store, rows);
}

static void build_processes(struct store *store, const struct scan *scan, GArray *rows)
{
	measure(store, scan, rows);
	for (guint id = 1; id <= rows->len; id++) {
		const struct thread_entry *thread = catalog_thread(store->catalog, id);
		const struct thread_entry *leader = leader_of(store->catalog, thread);
		const int64_t *own = (const int64_t *)row_of(rows, id);

		if (leader == thread || !row_of(rows, id)->threads ||
		    (scan->threads && !thread_set_has(scan->threads, leader->id)))
			continue;
		for (size_t slot = SLOT(row, threads); slot < SLOT(row, load); slot++) {
			int64_t *sum = (int64_t *)row_of(rows, leader->id) + slot;

			*sum = *sum == NONE ? NONE : wrapping_add(*sum, own[slot]);
		}
		row_of(rows, id)->threads = 0;
	}
	keep_active(store, rows);
}

const struct table table_top = {
	"top",
	"Each thread's CPU, ready time and I/O within the range",
	thread_columns,
	ROW_WIDTH(row),
	open_built,
	TABLE_SMALL | TABLE_FOLLOWS_VIEW,
	RECORDED_SWITCHES,
	.build = build_threads,
	.sort = "-load",
};

const struct table table_top_processes = {
	"top_processes",   "The same for each process",
	process_columns,   ROW_WIDTH(row),
	open_built,        TABLE_SMALL | TABLE_FOLLOWS_VIEW,
	RECORDED_SWITCHES, .build = build_processes,
	.sort = "-load",
};
