#include "tables/list.h"

static struct thread_row thread_of(const struct store *store, const int64_t *row)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[SLOT_THREAD]);

	g_assert(thread);
	return thread_details(store->catalog, thread);
}

/* A row is only a head, so this reads the catalog: `slot` is an index into struct thread_row. */
static int64_t get_member(struct store *store, const int64_t *row, size_t slot)
{
	struct thread_row thread = thread_of(store, row);

	return ((const int64_t *)&thread)[slot];
}

static int64_t get_executing(struct store *store, const int64_t *row, size_t slot G_GNUC_UNUSED)
{
	return time_on_cpu(thread_of(store, row).time);
}

static int64_t get_running(struct store *store, const int64_t *row, size_t slot)
{
	return get_executing(store, row, slot) + thread_of(store, row).time[STATE_READY];
}

static int64_t get_waiting(struct store *store, const int64_t *row, size_t slot G_GNUC_UNUSED)
{
	struct thread_row thread = thread_of(store, row);

	return thread.time[STATE_SLEEPING] + thread.time[STATE_DISK_SLEEPING];
}

#define MEMBER(name) SLOT(thread_row, name)
#define TIME_COLUMN(name, state, rank, help)                                                       \
	{                                                                                          \
		name, CELL_INT, UNIT_DURATION, MEMBER(time) + (state), rank, help, MEASURE_MORE,   \
			get_member                                                                 \
	}

static const struct column columns[] = {
	{ "comm", CELL_STRING, UNIT_TEXT, SLOT_THREAD, RANK_ESSENTIAL, "The thread's last name",
	  .get = get_comm, .title = "thread" },
	{ "tid", CELL_INT, UNIT_NUMBER, MEMBER(tid), RANK_ESSENTIAL, "Its last thread id",
	  .get = get_member },
	{ "pid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_USEFUL, "Process id", .get = get_pid },
	{ "ppid", CELL_INT, UNIT_NUMBER, MEMBER(ppid), RANK_EXTRA, "The parent's process id",
	  .get = get_member },
	{ "executing", CELL_INT, UNIT_DURATION, SLOT_THREAD, RANK_ESSENTIAL,
	  "On a CPU, interrupts included", MEASURE_SUM, get_executing },
	{ "ready", CELL_INT, UNIT_DURATION, MEMBER(time) + STATE_READY, RANK_ESSENTIAL,
	  "Waiting for a CPU", MEASURE_SUM, get_member },
	{ "running", CELL_INT, UNIT_DURATION, SLOT_THREAD, RANK_HIDDEN, "Executing or ready",
	  MEASURE_MORE, get_running },
	TIME_COLUMN("sleeping", STATE_SLEEPING, RANK_USEFUL, "In an interruptible sleep"),
	TIME_COLUMN("disk_sleeping", STATE_DISK_SLEEPING, RANK_USEFUL,
		    "In an uninterruptible sleep"),
	{ "waiting", CELL_INT, UNIT_DURATION, SLOT_THREAD, RANK_HIDDEN, "In either sleep",
	  MEASURE_MORE, get_waiting },
	TIME_COLUMN("stopped", STATE_STOPPED, RANK_HIDDEN, "Stopped by a signal or a debugger"),
	TIME_COLUMN("parked", STATE_PARKED, RANK_HIDDEN, "A parked kernel thread"),
	TIME_COLUMN("idle", STATE_IDLE, RANK_EXTRA, "A kernel thread with no work"),
	TIME_COLUMN("unknown", STATE_UNKNOWN, RANK_EXTRA, "The trace does not say"),
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_EXTRA, "Its fork, or 0 if it was there before",
	  .title = "start" },
	{ "dur", CELL_INT, UNIT_DURATION, SLOT_DUR, RANK_EXTRA, "Its life within the trace",
	  MEASURE_MORE, .title = "life" },
	{ "exit_ts", CELL_INT, UNIT_TIME, MEMBER(exit_ts), RANK_HIDDEN, "When it began to exit",
	  .get = get_member },
	{ "pid_evidence", CELL_LABEL, UNIT_TEXT, MEMBER(pid_evidence), RANK_EXTRA,
	  "Whether the pid was seen or inferred", .get = get_member, .labels = evidence_names },
	{ "vtid", CELL_INT, UNIT_NUMBER, MEMBER(vtid), RANK_HIDDEN,
	  "Its tid in its PID namespace, if it is in one", .get = get_member },
	{ "vpid", CELL_INT, UNIT_NUMBER, MEMBER(vpid), RANK_HIDDEN, "Its pid there",
	  .get = get_member },
	{ "former_tid", CELL_INT, UNIT_NUMBER, MEMBER(former_tid), RANK_HIDDEN,
	  "Its tid before an exec changed it", .get = get_member },
	{ "prio", CELL_INT, UNIT_NUMBER, MEMBER(prio), RANK_EXTRA,
	  "Its last priority; 120 is normal", .get = get_member },
	{ "program", CELL_STRING, UNIT_TEXT, MEMBER(program), RANK_EXTRA,
	  "The file that it or a parent last executed", .get = get_member },
	{ "thread", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_HIDDEN,
	  "ttop's own id for it, which is never reused", .get = get_thread, .title = "thread id" },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CGROUP_COLUMNS,
	{ "exit_code", CELL_INT, UNIT_NUMBER, MEMBER(exit_code), RANK_HIDDEN,
	  "What it or its process passed to exit", .get = get_member },
	{ "exit_signal", CELL_INT, UNIT_NUMBER, MEMBER(exit_signal), RANK_HIDDEN,
	  "The signal that it died of", .get = get_member },
	{ 0 },
};

static void build(struct store *store, const struct scan *scan, GArray *rows)
{
	const struct thread_entry *thread;

	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++) {
		struct head row = { thread->ts, thread_end(store->catalog, thread) - thread->ts, id,
				    id };

		if (!(thread->flags & THREAD_IDLE) &&
		    (!scan->threads || thread_set_has(scan->threads, id)))
			g_array_append_val(rows, row);
	}
}

const struct table table_threads = {
	"threads",      "Each thread, with its time in each state",
	columns,        HEAD_WIDTH,
	open_built,     TABLE_SMALL,
	.build = build,
};
