#include "analysis/cycles.h"
#include "tables/list.h"

static const struct column columns[] = {
	{ "rank", CELL_INT, UNIT_NUMBER, SLOT_ID, RANK_ESSENTIAL, "1 is the slowest" },
	TS_COLUMN("When the thread was due to run, or the first event"),
	DUR_COLUMN("Until it went back to sleep, or the second event"),
	{ "period", CELL_INT, UNIT_DURATION, SLOT(cycle, period), RANK_USEFUL,
	  "Since the one before began", MEASURE_MORE },
	THREAD_COLUMNS,
	{ "id", CELL_INT, UNIT_RESULT, SLOT(cycle, key), RANK_USEFUL,
	  "The field that pairs its events, if that is a number" },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

static struct cursor *open_cycles(struct store *store, const struct table *table G_GNUC_UNUSED,
				  const struct scan *scan, GError **error)
{
	g_autoptr(GArray) cycles = cycles_of(store, scan, error);

	return cycles ? array_cursor(cycles) : NULL;
}

const struct table table_cycles = {
	"cycles",
	"Each cycle of a thread, or each pair of two events, slowest first",
	columns,
	ROW_WIDTH(cycle),
	open_cycles,
	TABLE_SMALL | TABLE_RANKED | TABLE_THREADLESS,
	.arguments = (const char *const[]){ "of_tid", "begin_name", "end_name", "id_name",
					    "of_thread", NULL },
};
