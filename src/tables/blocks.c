#include "analysis/intervals.h"
#include "analysis/stacks.h"
#include "tables/list.h"

#define AT(member) SLOT(interval_row, member)

static const struct column columns[] = {
	TS_COLUMN("When the thread went to sleep"),
	DUR_COLUMN("Until it was woken, or the trace stops showing it"),
	THREAD_COLUMNS,
	{ "syscall", CELL_STRING, UNIT_TEXT, AT(syscall), RANK_ESSENTIAL,
	  "The call that it was in" },
	{ "source", CELL_LABEL, UNIT_TEXT, AT(source), RANK_USEFUL,
	  "What ended it: thread, timer, disk, network, irq or unknown",
	  .labels = wake_source_names },
	OTHER_THREAD_COLUMNS("waker", AT(waker), RANK_USEFUL, "The thread that ended it"),
	{ "object", CELL_STRING, UNIT_TEXT, AT(object), RANK_ESSENTIAL,
	  "The file, socket, futex, timer or disk request", .get = get_path },
	{ "state", CELL_LABEL, UNIT_TEXT, AT(state), RANK_EXTRA,
	  "sleeping, disk_sleeping, stopped, parked or idle", .labels = state_names },
	{ "late", CELL_INT, UNIT_DURATION, AT(late), RANK_EXTRA, "The part after its timer was due",
	  MEASURE_MORE },
	{ "sector", CELL_INT, UNIT_NUMBER, AT(sector), RANK_HIDDEN,
	  "The first of its disk request" },
	WAIT_STACK_COLUMNS(RANK_USEFUL),
	EVIDENCE_COLUMN(AT(evidence)),
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CAUSE_COLUMN(AT(cause), RANK_USEFUL),
	CULPRIT_TID_COLUMN(AT(culprit)),
	CGROUP_COLUMNS,
	{ 0 },
};

const struct table table_blocks = {
	"blocks",   "Each wait, with its syscall, object and waker",
	columns,    ROW_WIDTH(interval_row),
	open_waits, .needs = RECORDED_SWITCHES,
};
