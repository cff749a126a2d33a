#include "tables/list.h"

#define AT(member) SLOT(vm_exit_record, member)

static const struct column columns[] = {
	TS_COLUMN("When the guest stopped"),
	DUR_COLUMN("Until it was entered again"),
	THREAD_COLUMNS,
	{ "reason", CELL_STRING, UNIT_TEXT, AT(reason), RANK_ESSENTIAL,
	  "Such as halt or I/O port" },
	{ "code", CELL_INT, UNIT_NUMBER, AT(code), RANK_HIDDEN, "The processor's number for that" },
	{ "vcpu", CELL_INT, UNIT_NUMBER, AT(vcpu), RANK_USEFUL,
	  "The guest's CPU, if the event names it" },
	{ "ready", CELL_INT, UNIT_DURATION, AT(ready), RANK_USEFUL,
	  "The part in which the thread waited for a CPU", MEASURE_SUM },
	{ "blocked", CELL_INT, UNIT_DURATION, AT(blocked), RANK_EXTRA, "The part in which it slept",
	  MEASURE_SUM },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

const struct table table_vm_exits = {
	"vm_exits",
	"Each time that a KVM guest left for its host and came back",
	columns,
	ROW_WIDTH(vm_exit_record),
	open_series,
	.needs = RECORDED_KVM,
	.series = SERIES_VM_EXITS,
};
