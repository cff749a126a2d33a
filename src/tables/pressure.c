#include "analysis/pressure.h"
#include "base/units.h"
#include "tables/list.h"

#define MOST_STEPS 100

static const struct column columns[] = {
	TS_COLUMN("The start of a step"),
	{ "dur", CELL_INT, UNIT_DURATION, SLOT_DUR, RANK_USEFUL, "Its length", .title = "step" },
	{ "resource", CELL_LABEL, UNIT_TEXT, SLOT(pressure_row, resource), RANK_ESSENTIAL,
	  "cpu, memory, disk, network or lock", .labels = resource_names },
	{ "stalled", CELL_INT, UNIT_DURATION, SLOT(pressure_row, stalled), RANK_ESSENTIAL,
	  "The time that the workload's threads lost to that resource's causes", MEASURE_SUM },
	{ 0 },
};

static int64_t step_for(int64_t span)
{
	return round_step(MAX(span / MOST_STEPS + 1, MILLISECOND));
}

static void build(struct store *store, const struct scan *scan, GArray *rows)
{
	pressure_sum(store, scan,
		     step_for(MIN(scan->to, store->catalog->trace.until) - MAX(scan->from, 0)),
		     rows);
}

const struct table table_pressure = {
	"pressure",        "Thread time lost for want of each resource, over time",
	columns,           ROW_WIDTH(pressure_row),
	open_built,        TABLE_SMALL | TABLE_THREADLESS | TABLE_COSTLY,
	RECORDED_SWITCHES, .build = build,
};
