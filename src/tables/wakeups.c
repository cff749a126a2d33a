#include "tables/list.h"

#define AT(member) SLOT(wakeup_record, member)

static const struct column columns[] = {
	TS_COLUMN("When the thread was woken"),
	DUR_COLUMN("Until it ran; NULL if the trace does not show that"),
	THREAD_COLUMNS,
	CPU_COLUMN(AT(cpu), RANK_USEFUL, "Where it ran"),
	{ "source", CELL_LABEL, UNIT_TEXT, AT(source), RANK_ESSENTIAL,
	  "thread, fork, timer, disk, network, irq or unknown", .labels = wake_source_names },
	OTHER_THREAD_COLUMNS("waker", AT(waker), RANK_ESSENTIAL,
			     "The thread that woke it; never one that was merely interrupted"),
	EVIDENCE_COLUMN(AT(evidence)),
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CGROUP_COLUMNS,
	{ 0 },
};

const struct table table_wakeups = {
	"wakeups",
	"Each wake-up, with its latency",
	columns,
	ROW_WIDTH(wakeup_record),
	open_series,
	.needs = RECORDED_SWITCHES | RECORDED_WAKEUPS,
	.series = SERIES_WAKEUPS,
};
