#include "tables/list.h"

struct row {
	struct head head;
	int64_t name, kernel, tracer, cpus, offset, drift, accuracy, packets, early_before,
		early_after, runs_on;
};

static const struct column columns[] = {
	{ "host", CELL_STRING, UNIT_TEXT, SLOT(row, name), RANK_ESSENTIAL,
	  "Its name; a second machine of that name gets #2" },
	{ "kernel", CELL_STRING, UNIT_TEXT, SLOT(row, kernel), RANK_ESSENTIAL, "Kernel release" },
	{ "tracer", CELL_STRING, UNIT_TEXT, SLOT(row, tracer), RANK_ESSENTIAL,
	  "Tracer and version" },
	{ "cpus", CELL_INT, UNIT_NUMBER, SLOT(row, cpus), RANK_ESSENTIAL, "CPUs in the trace" },
	{ "offset", CELL_INT, UNIT_DURATION, SLOT(row, offset), RANK_USEFUL, "Added to its times" },
	{ "drift", CELL_REAL, UNIT_NUMBER, SLOT(row, drift), RANK_EXTRA,
	  "Added to its clock's rate" },
	{ "accuracy", CELL_INT, UNIT_DURATION, SLOT(row, accuracy), RANK_EXTRA,
	  "Of its times against the first host's; NULL if they are not synchronised" },
	{ "packets", CELL_INT, UNIT_COUNT, SLOT(row, packets), RANK_EXTRA,
	  "Those it received that another host was seen to send; a sample, if very many" },
	{ "inverted_before", CELL_INT, UNIT_COUNT, SLOT(row, early_before), RANK_EXTRA,
	  "Of those, how many came before they were sent, by the hosts' own clocks" },
	{ "inverted_after", CELL_INT, UNIT_COUNT, SLOT(row, early_after), RANK_EXTRA,
	  "The same on the common axis" },
	{ "runs_on", CELL_STRING, UNIT_TEXT, SLOT(row, runs_on), RANK_EXTRA,
	  "Its host, if it is a virtual machine", .get = get_host },
	{ 0 },
};

static void build(struct store *store, const struct scan *scan G_GNUC_UNUSED, GArray *rows)
{
	const struct host_row *host;

	for (int64_t id = 0; (host = catalog_row(store->catalog, ROWS_HOSTS, id)); id++) {
		struct row row = { { .id = id },
				   host->name,
				   host->kernel,
				   host->tracer,
				   host->cpus ? host->cpus : NONE,
				   host->offset,
				   real_cell((double)host->drift / DRIFT_PARTS),
				   host->accuracy,
				   host->packets,
				   host->early_before,
				   host->early_after,
				   host->runs_on };

		g_array_append_val(rows, row);
	}
}

const struct table table_hosts = {
	"hosts",        "Each machine", columns,
	ROW_WIDTH(row), open_built,     TABLE_SMALL | TABLE_TIMELESS | TABLE_THREADLESS,
	.build = build,
};
