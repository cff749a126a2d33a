#include "tables/list.h"

#define AT(member) SLOT(switch_record, member)

static int64_t get_out_ts(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] ? row[SLOT_TS] + dur_extent(row[SLOT_DUR]) : NONE;
}

static int64_t get_last_out_ts(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] == NONE ? NONE : wrapping_sub(row[SLOT_TS], row[slot]);
}

static int64_t get_wait(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] == NONE || row[AT(ready)] == NONE
		       ? NONE
		       : wrapping_sub(row[slot], row[AT(ready)]);
}

static const struct column columns[] = {
	TS_COLUMN("When the thread got the CPU"),
	DUR_COLUMN("Until that CPU's next switch, or the end of the trace"),
	CPU_COLUMN(AT(cpu), RANK_ESSENTIAL, "The CPU"),
	THREAD_COLUMNS,
	{ "prio", CELL_INT, UNIT_NUMBER, AT(prio), RANK_EXTRA,
	  "Its priority; 120 is normal, and lower is more urgent" },
	{ "ready", CELL_INT, UNIT_DURATION, AT(ready), RANK_ESSENTIAL, "How long it had been ready",
	  MEASURE_SUM },
	{ "wait", CELL_INT, UNIT_DURATION, AT(away), RANK_USEFUL,
	  "How long it had waited before that", MEASURE_SUM, get_wait,
	  .reads = UINT64_C(1) << AT(ready) },
	{ "source", CELL_LABEL, UNIT_TEXT, AT(source), RANK_EXTRA, "What ended that wait",
	  .labels = wake_source_names },
	OTHER_THREAD_COLUMNS("waker", AT(waker), RANK_USEFUL, "The thread that woke it"),
	{ "prev_state", CELL_LABEL, UNIT_TEXT, AT(prev_state), RANK_EXTRA,
	  "The state in which it had last left a CPU", .labels = state_names },
	{ "last_out_ts", CELL_INT, UNIT_TIME, AT(away), RANK_HIDDEN, "When that was",
	  .get = get_last_out_ts },
	{ "out_ts", CELL_INT, UNIT_TIME, AT(closed), RANK_HIDDEN, "When it left this CPU",
	  .get = get_out_ts },
	OTHER_THREAD_COLUMNS("old", AT(old_thread), RANK_EXTRA, "The thread that it replaced"),
	{ "old_state", CELL_LABEL, UNIT_TEXT, AT(old_state), RANK_EXTRA,
	  "The state in which that one left, or dead", .labels = state_names },
	EVIDENCE_COLUMN(AT(evidence)),
	HOST_COLUMN(AT(cpu), get_cpu_host),
	CGROUP_COLUMNS,
	{ 0 },
};

const struct table table_switches = {
	"switches",
	"Each context switch, to the idle task (tid 0) too",
	columns,
	ROW_WIDTH(switch_record),
	open_series,
	.needs = RECORDED_SWITCHES,
	.series = SERIES_SWITCHES,
};
