#include "analysis/stacks.h"
#include "tables/list.h"

#define AT(member) SLOT(stack_record, member)

static bool render_frames(struct store *store, const int64_t *row, enum notation notation,
			  GString *out)
{
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	stack_unpack(store, row[AT(frames)], sites);
	return stack_render(store, sites, notation, out);
}

static const struct column columns[] = {
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_ESSENTIAL, "When its event happened",
	  .title = "time" },
	THREAD_COLUMNS,
	{ "event", CELL_STRING, UNIT_TEXT, AT(event), RANK_USEFUL, "That event's name" },
	{ "frames", CELL_TEXT, UNIT_TEXT, AT(frames), RANK_ESSENTIAL,
	  "JSON of its functions, innermost first", .render = render_frames },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

const struct table table_stacks = {
	"stacks",
	"Each recorded call stack",
	columns,
	ROW_WIDTH(stack_record),
	open_series,
	.needs = RECORDED_STACKS,
	.series = SERIES_STACKS,
};

static bool is_sample(const int64_t *row)
{
	return row[AT(kind)] == STACK_SAMPLED;
}

static const struct column sample_columns[] = {
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_ESSENTIAL, "When it was taken",
	  .title = "time" },
	THREAD_COLUMNS,
	CPU_COLUMN(AT(cpu), RANK_USEFUL, "Where it was taken"),
	{ "event", CELL_STRING, UNIT_TEXT, AT(event), RANK_USEFUL,
	  "What was counted, such as cycles" },
	{ "weight", CELL_INT, UNIT_COUNT, AT(weight), RANK_USEFUL,
	  "How many of those it stands for" },
	{ "frames", CELL_TEXT, UNIT_TEXT, AT(frames), RANK_ESSENTIAL,
	  "JSON of its functions, innermost first", .render = render_frames },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

const struct table table_samples = {
	"samples",
	"Each sample of a profiler",
	sample_columns,
	ROW_WIDTH(stack_record),
	open_series,
	.needs = RECORDED_SAMPLES,
	.series = SERIES_STACKS,
	.keeps = is_sample,
	.keeps_by = UINT64_C(1) << AT(kind),
};
