#include "analysis/stacks.h"
#include "tables/list.h"

#define AT(member) SLOT(call_record, member)

static int64_t get_depth(struct store *store, const int64_t *row, size_t slot)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row[SLOT_THREAD]);

	return wrapping_add(row[slot],
			    thread ? thread_details(store->catalog, thread).outer_calls : 0);
}

static const struct column columns[] = {
	TS_COLUMN("Its entry; if that was before the trace, its thread's first call"),
	DUR_COLUMN("NULL if it has not returned"),
	THREAD_COLUMNS,
	{ "depth", CELL_INT, UNIT_NUMBER, AT(depth), RANK_USEFUL, "0 is the outermost",
	  .get = get_depth, .reads = UINT64_C(1) << SLOT_THREAD },
	{ "name", CELL_STRING, UNIT_TEXT, AT(site), RANK_ESSENTIAL,
	  "The function; else module+offset, or its address", .get = get_site_name,
	  .title = "function" },
	{ "place", CELL_STRING, UNIT_TEXT, AT(site), RANK_EXTRA, "Its file and line",
	  .get = get_site_place },
	{ "module", CELL_STRING, UNIT_TEXT, AT(site), RANK_HIDDEN, "Its binary",
	  .get = get_site_module },
	{ "address", CELL_INT, UNIT_RESULT, AT(address), RANK_HIDDEN, "NULL for Python" },
	EVIDENCE_COLUMN(AT(evidence)),
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

const struct table table_calls = {
	"calls",
	"Each traced function call",
	columns,
	ROW_WIDTH(call_record),
	open_series,
	.needs = RECORDED_CALLS,
	.series = SERIES_CALLS,
};
