#include "tables/list.h"

#define AT(member) SLOT(irq_record, member)

static const struct column columns[] = {
	TS_COLUMN("When it was entered"),
	DUR_COLUMN("Until its exit; NULL if that was not seen"),
	CPU_COLUMN(AT(cpu), RANK_ESSENTIAL, "The CPU"),
	{ "kind", CELL_LABEL, UNIT_TEXT, AT(kind), RANK_ESSENTIAL, "irq, softirq or vector",
	  .labels = irq_kind_names },
	{ "number", CELL_INT, UNIT_NUMBER, AT(number), RANK_USEFUL, "Its line or vector" },
	{ "name", CELL_STRING, UNIT_TEXT, AT(name), RANK_ESSENTIAL, "Its name" },
	OTHER_THREAD_COLUMNS("interrupted", SLOT_THREAD, RANK_USEFUL,
			     "The thread that was on the CPU"),
	HOST_COLUMN(AT(cpu), get_cpu_host),
	{ 0 },
};

const struct table table_irqs = {
	"irqs",
	"Each interrupt and softirq",
	columns,
	ROW_WIDTH(irq_record),
	open_series,
	.needs = RECORDED_IRQS,
	.series = SERIES_IRQS,
};
