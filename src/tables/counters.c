#include "tables/list.h"

#define AT(member) SLOT(counter_record, member)

static const struct column columns[] = {
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_ESSENTIAL, "When it took this value",
	  .title = "time" },
	{ "name", CELL_STRING, UNIT_TEXT, AT(name), RANK_ESSENTIAL,
	  "cpu_frequency, cpu_idle, kernel_memory or a perf counter" },
	CPU_COLUMN(AT(cpu), RANK_ESSENTIAL, "For a counter of one CPU"),
	{ "value", CELL_INT, UNIT_COUNT, AT(value), RANK_ESSENTIAL,
	  "kHz; the idle state, or -1 when awake; bytes since the start; events so far",
	  MEASURE_SUM },
	THREAD_COLUMNS,
	HOST_COLUMN(AT(host), get_host),
	{ 0 },
};

const struct table table_counters = {
	"counters",
	"Each change of a measured value",
	columns,
	ROW_WIDTH(counter_record),
	open_series,
	.needs = RECORDED_COUNTERS,
	.series = SERIES_COUNTERS,
};
