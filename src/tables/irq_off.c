#include "analysis/stacks.h"
#include "analysis/thresholds.h"
#include "tables/list.h"

#define AT(member) SLOT(clue_record, member)

static bool render_frames(struct store *store, const int64_t *row, enum notation notation,
			  GString *out)
{
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	stack_of_clue(store, (const struct clue_record *)row, sites);
	return stack_render(store, sites, notation, out);
}

static const struct column columns[] = {
	TS_COLUMN("Its start; if inferred, when the late timer was due"),
	DUR_COLUMN("How long interrupts were off"),
	CPU_COLUMN(AT(cpu), RANK_ESSENTIAL, "The CPU"),
	THREAD_COLUMNS,
	{ "evidence", CELL_LABEL, UNIT_TEXT, AT(evidence), RANK_USEFUL,
	  "inferred from a late timer, which a hypervisor can cause too; else seen",
	  .labels = evidence_names },
	{ "frames", CELL_TEXT, UNIT_TEXT, AT(frames), RANK_ESSENTIAL,
	  "JSON of the kernel's stack where it ended, innermost first", .render = render_frames,
	  .reads = UINT64_C(1) << SLOT_THREAD | UINT64_C(1) << AT(evidence) },
	HOST_COLUMN(AT(cpu), get_cpu_host),
	{ 0 },
};

static bool is_long_stall(const int64_t *row)
{
	uint8_t cause = cause_named("irq_off");

	return row[AT(cause)] == cause && row[SLOT_DUR] >= cause_threshold(cause);
}

const struct table table_irq_off = {
	"irq_off",
	"Each long stretch in which a CPU took no interrupts",
	columns,
	ROW_WIDTH(clue_record),
	open_series,
	.series = SERIES_CLUES,
	.keeps = is_long_stall,
	.keeps_by = UINT64_C(1) << AT(cause),
	.cause = "irq_off",
};
