#include "analysis/stacks.h"
#include "tables/list.h"

#define AT(member) SLOT(allocation_record, member)

static const struct column columns[] = {
	TS_COLUMN("When it was allocated"),
	{ "bytes", CELL_INT, UNIT_BYTES, AT(bytes), RANK_ESSENTIAL, "What was asked for",
	  MEASURE_SUM },
	{ "dur", CELL_INT, UNIT_DURATION, SLOT_DUR, RANK_ESSENTIAL, "NULL if no free was seen",
	  MEASURE_MORE, get_known_dur, .title = "life" },
	THREAD_COLUMNS,
	{ "caller", CELL_STRING, UNIT_TEXT, AT(caller), RANK_ESSENTIAL,
	  "By the ip context, or else the innermost traced call", .get = get_site_name },
	{ "place", CELL_STRING, UNIT_TEXT, AT(caller), RANK_USEFUL, "Its file and line",
	  .get = get_site_place },
	{ "address", CELL_INT, UNIT_RESULT, AT(address), RANK_EXTRA, "Of the block" },
	{ "evidence", CELL_LABEL, UNIT_TEXT, AT(evidence), RANK_EXTRA,
	  "inferred if it was freed unseen; unknown if it crosses a loss",
	  .labels = evidence_names },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

const struct table table_allocations = {
	"allocations",
	"Each block of the heap",
	columns,
	ROW_WIDTH(allocation_record),
	open_series,
	.needs = RECORDED_HEAP,
	.series = SERIES_ALLOCATIONS,
};
