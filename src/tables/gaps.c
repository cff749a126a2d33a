#include "tables/list.h"

struct row {
	struct head head;
	int64_t host, cpu, kind, events, packets, detail;
};

static const struct column columns[] = {
	TS_COLUMN("Where it starts"),
	DUR_COLUMN("How long it lasts"),
	CPU_COLUMN(SLOT(row, cpu), RANK_ESSENTIAL, "The CPU whose stream has it"),
	{ "kind", CELL_LABEL, UNIT_TEXT, SLOT(row, kind), RANK_ESSENTIAL,
	  "lost, damaged or unrecorded", .labels = gap_kind_names },
	{ "events", CELL_INT, UNIT_COUNT, SLOT(row, events), RANK_USEFUL,
	  "Events lost, if the tracer counted them", MEASURE_SUM },
	{ "packets", CELL_INT, UNIT_COUNT, SLOT(row, packets), RANK_EXTRA, "Whole packets lost",
	  MEASURE_MORE },
	{ "detail", CELL_STRING, UNIT_TEXT, SLOT(row, detail), RANK_ESSENTIAL, "The cause" },
	HOST_COLUMN(SLOT(row, host), get_host),
	{ 0 },
};

static void build(struct store *store, const struct scan *scan G_GNUC_UNUSED, GArray *rows)
{
	const struct gap_row *gap;

	for (int64_t id = 0; (gap = catalog_row(store->catalog, ROWS_GAPS, id)); id++) {
		struct row row = { { gap->ts, gap->dur, 0, id },
				   gap->host,
				   gap->cpu,
				   gap->kind,
				   gap->events,
				   gap->packets,
				   gap->detail };

		g_array_append_val(rows, row);
	}
}

const struct table table_gaps = {
	"gaps",         "Stretches from which events are missing",
	columns,        ROW_WIDTH(row),
	open_built,     TABLE_SMALL | TABLE_THREADLESS,
	.build = build,
};
