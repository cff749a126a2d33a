#include "query/tables.h"

struct row {
	struct head head;
	int64_t name, kernel, tracer, cpus, offset, drift, accuracy;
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
				   0,
				   real_cell(0),
				   id ? NONE : 0 };

		g_array_append_val(rows, row);
	}
}

const struct table table_hosts = {
	"hosts",        "Each machine", columns,
	ROW_WIDTH(row), open_built,     TABLE_SMALL | TABLE_TIMELESS | TABLE_THREADLESS,
	.build = build,
};
