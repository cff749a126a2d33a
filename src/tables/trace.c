#include "tables/list.h"

struct row {
	struct head head;
	int64_t start, events, lost_events;
};

static const struct column columns[] = {
	{ "start", CELL_INT, UNIT_EPOCH, SLOT(row, start), RANK_ESSENTIAL,
	  "Epoch time of the first event" },
	DUR_COLUMN("From the first event to the last"),
	{ "events", CELL_INT, UNIT_COUNT, SLOT(row, events), RANK_ESSENTIAL,
	  "Events that were read" },
	{ "lost_events", CELL_INT, UNIT_COUNT, SLOT(row, lost_events), RANK_ESSENTIAL,
	  "Events that the tracer counted as lost" },
	{ 0 },
};

static void build(struct store *store, const struct scan *scan G_GNUC_UNUSED, GArray *rows)
{
	const struct trace_row *trace = &store->catalog->trace;
	struct row row = {
		{ .dur = trace->until }, trace->start, trace->events, trace->lost_events
	};

	g_array_append_val(rows, row);
}

const struct table table_trace = {
	"trace",        "The whole recording, in one row",
	columns,        ROW_WIDTH(row),
	open_built,     TABLE_SMALL | TABLE_TIMELESS | TABLE_THREADLESS,
	.build = build,
};
