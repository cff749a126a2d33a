#include "store/lane_reader.h"
#include "tables/list.h"

struct row {
	struct head head;
	int64_t cpu, busy, irq, queue, unknown;
};

static const struct column columns[] = {
	CPU_COLUMN(SLOT(row, cpu), RANK_ESSENTIAL, "The CPU"),
	{ "load", CELL_REAL, UNIT_PERCENT, SLOT(row, busy), RANK_ESSENTIAL,
	  "The share of its known time in a thread or an interrupt" },
	{ "irq", CELL_REAL, UNIT_PERCENT, SLOT(row, irq), RANK_ESSENTIAL,
	  "The share in interrupts alone" },
	{ "queue", CELL_REAL, UNIT_NUMBER, SLOT(row, queue), RANK_ESSENTIAL,
	  "How many threads were ready for it, on average" },
	{ "unknown", CELL_INT, UNIT_DURATION, SLOT(row, unknown), RANK_USEFUL,
	  "Time that the trace does not cover" },
	HOST_COLUMN(SLOT(row, cpu), get_cpu_host),
	{ 0 },
};

static int64_t ratio(double part, int64_t whole)
{
	return whole > 0 ? real_cell(part / (double)whole) : NONE;
}

static void build(struct store *store, const struct scan *scan, GArray *rows)
{
	int64_t from = MAX(scan->from, 0),
		to = MAX(MIN(scan->to, store->catalog->trace.until), from);
	const struct cpu_row *cpu;

	for (int64_t i = 0; (cpu = catalog_row(store->catalog, ROWS_CPUS, i)); i++) {
		struct lane_totals totals =
			lane_totals_over(store, lane_id(LANE_CPU, cpu->id), from, to);
		int64_t busy = time_on_cpu(totals.time),
			known = busy + totals.time[STATE_IDLE] + totals.time[STATE_READY];
		struct row row = { { from, to - from, 0, i },
				   cpu->id,
				   ratio(100 * (double)busy, known),
				   ratio(100 * (double)totals.time[STATE_IRQ], known),
				   ratio(totals.area_in_chunk, known ? to - from : 0),
				   to - from - known };

		g_array_append_val(rows, row);
	}
}

const struct table table_cpus = {
	"cpus",
	"Each CPU's load and run queue within the range",
	columns,
	ROW_WIDTH(row),
	open_built,
	TABLE_SMALL | TABLE_FOLLOWS_VIEW | TABLE_THREADLESS,
	RECORDED_SWITCHES,
	.build = build,
};
