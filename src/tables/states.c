#include "analysis/intervals.h"
#include "tables/list.h"

static const struct column columns[] = {
	TS_COLUMN("When the state began"),
	DUR_COLUMN("How long it lasted"),
	THREAD_COLUMNS,
	{ "state", CELL_LABEL, UNIT_TEXT, SLOT(interval_row, state), RANK_ESSENTIAL,
	  "user, syscall, irq, ready, sleeping, disk_sleeping, stopped, parked, idle or unknown",
	  .labels = state_names },
	CPU_COLUMN(SLOT(interval_row, cpu), RANK_USEFUL, "Where it ran, or was ready to"),
	{ "syscall", CELL_STRING, UNIT_TEXT, SLOT(interval_row, syscall), RANK_USEFUL,
	  "The call that it was in" },
	{ "source", CELL_LABEL, UNIT_TEXT, SLOT(interval_row, source), RANK_EXTRA,
	  "What ended the wait", .labels = wake_source_names },
	OTHER_THREAD_COLUMNS("waker", SLOT(interval_row, waker), RANK_EXTRA,
			     "The thread that ended the wait"),
	{ "object", CELL_STRING, UNIT_TEXT, SLOT(interval_row, object), RANK_EXTRA,
	  "What it waited on, or the interrupt's name", .get = get_path },
	EVIDENCE_COLUMN(SLOT(interval_row, evidence)),
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CAUSE_COLUMN(SLOT(interval_row, cause), RANK_USEFUL),
	CULPRIT_TID_COLUMN(SLOT(interval_row, culprit)),
	CGROUP_COLUMNS,
	{ 0 },
};

const struct table table_states = {
	"states",       "Each stretch that a thread spent in one state",
	columns,        ROW_WIDTH(interval_row),
	open_intervals, .needs = RECORDED_SWITCHES,
};
