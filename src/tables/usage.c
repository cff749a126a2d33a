/* What each process used within a range, alone and through others. */
#include "analysis/delegated.h"
#include "tables/list.h"

#define AT(member) SLOT(row, member)

enum {
	CPU,
	READ,
	WRITTEN,
	AMOUNTS
};

struct row {
	struct head head;
	int64_t ppid, self[AMOUNTS], children[AMOUNTS], delegated;
};

static const struct column columns[] = {
	{ "comm", CELL_STRING, UNIT_TEXT, SLOT_THREAD, RANK_ESSENTIAL,
	  "Its main thread's last name", .get = get_comm, .title = "process" },
	{ "pid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_ESSENTIAL,
	  "Process id; a thread whose pid is unknown stands alone", .get = get_pid },
	{ "ppid", CELL_INT, UNIT_NUMBER, AT(ppid), RANK_EXTRA, "Its parent's" },
	{ "cpu_self", CELL_INT, UNIT_DURATION, AT(self) + CPU, RANK_ESSENTIAL,
	  "Its own threads' time on a CPU", MEASURE_SUM, .title = "CPU" },
	{ "cpu_children", CELL_INT, UNIT_DURATION, AT(children) + CPU, RANK_ESSENTIAL,
	  "That of all its descendants", MEASURE_MORE, .title = "children" },
	{ "cpu_delegated", CELL_INT, UNIT_DURATION, AT(delegated), RANK_ESSENTIAL,
	  "Other processes' CPU time on its critical path; NULL for a kernel thread", MEASURE_MORE,
	  .title = "delegated" },
	{ "read_self", CELL_INT, UNIT_BYTES, AT(self) + READ, RANK_USEFUL,
	  "From files, pipes and sockets", MEASURE_SUM, .title = "read" },
	{ "read_children", CELL_INT, UNIT_BYTES, AT(children) + READ, RANK_EXTRA,
	  "By its descendants", MEASURE_MORE, .title = "children read" },
	{ "written_self", CELL_INT, UNIT_BYTES, AT(self) + WRITTEN, RANK_USEFUL, "To them",
	  MEASURE_SUM, .title = "written" },
	{ "written_children", CELL_INT, UNIT_BYTES, AT(children) + WRITTEN, RANK_EXTRA,
	  "By its descendants", MEASURE_MORE, .title = "children wrote" },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CGROUP_COLUMNS,
	{ 0 },
};

static struct row *row_of(GArray *rows, const struct thread_entry *thread)
{
	return &g_array_index(rows, struct row, thread->id - 1);
}

/*
 * Each process passes its totals up once all its children have. A loop of damaged ids never does.
 */
static void add_to_ancestors(const struct catalog *catalog, GArray *rows)
{
	g_autofree int64_t *waiting = g_new0(int64_t, rows->len + 1);
	const struct thread_entry *thread, *above;

	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++)
		if ((above = thread_above(catalog, thread)))
			waiting[above->id]++;
	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++)
		for (; !waiting[thread->id] && (above = thread_above(catalog, thread));
		     thread = above) {
			const struct row *row = row_of(rows, thread);
			int64_t *sums = row_of(rows, above)->children;

			for (size_t i = 0; i < AMOUNTS; i++)
				if (row->self[i] != NONE && sums[i] != NONE)
					sums[i] = wrapping_add(
						sums[i],
						wrapping_add(row->self[i], row->children[i]));
			waiting[thread->id] = -1;
			waiting[above->id]--;
		}
}

static void add_own_use(struct store *store, const struct scan *scan, GArray *rows)
{
	static const char *const names[AMOUNTS] = { "executing", "read", "written" };
	struct scan range = scan_within(scan);
	struct cursor *cursor = cursor_open(store, &table_top_processes, &range, NULL);
	size_t slots[AMOUNTS];

	for (size_t i = 0; i < AMOUNTS; i++)
		slots[i] = table_column(&table_top_processes, names[i], NULL)->slot;
	for (const int64_t *use; (use = cursor_next(cursor));) {
		const struct thread_entry *process =
			catalog_thread(store->catalog, use[SLOT_THREAD]);

		for (size_t i = 0; i < AMOUNTS; i++)
			row_of(rows, process)->self[i] = use[slots[i]];
	}
	cursor_close(cursor, NULL);
	add_to_ancestors(store->catalog, rows);
}

static void add_delegated(struct store *store, const struct scan *scan, GArray *rows)
{
	g_autofree int64_t *delegated = delegated_by_thread(store, scan);
	const struct thread_entry *thread;

	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++)
		row_of(rows, leader_of(store->catalog, thread))->delegated += delegated[id];
}

static void build(struct store *store, const struct scan *scan, GArray *rows)
{
	const struct catalog *catalog = store->catalog;
	int64_t io = catalog->trace.recorded & RECORDED_SYSCALLS ? 0 : NONE;
	int64_t cpu = catalog->trace.recorded & RECORDED_SWITCHES ? 0 : NONE;
	const struct thread_entry *thread;
	guint kept = 0;

	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++) {
		struct row row = { { thread->ts, thread_end(catalog, thread) - thread->ts, id, id },
				   thread_details(catalog, thread).ppid,
				   { cpu, io, io },
				   { cpu, io, io },
				   thread->flags & THREAD_KERNEL ? NONE : cpu };

		g_array_append_val(rows, row);
	}
	add_own_use(store, scan, rows);
	if (cpu != NONE && scan->slots & slot_bit(AT(delegated)))
		add_delegated(store, scan, rows);
	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++)
		if (!(thread->flags & THREAD_IDLE) && leader_of(catalog, thread) == thread)
			g_array_index(rows, struct row, kept++) = *row_of(rows, thread);
	g_array_set_size(rows, kept);
}

const struct table table_usage = {
	"usage",
	"Each process's CPU time and I/O: its own, its children's, and others' for it",
	columns,
	ROW_WIDTH(row),
	open_built,
	TABLE_SMALL | TABLE_COSTLY,
	RECORDED_SWITCHES,
	.build = build,
};
