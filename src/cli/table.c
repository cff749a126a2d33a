#include "base/error.h"
#include "cli/cli.h"
#include "query/group.h"

static bool print_query(const struct invocation *call, struct store *store, struct query query,
			const char *sort, GError **error)
{
	struct order order = { 0 };
	int64_t limit = INT64_MAX;

	if ((call->limit && !read_count("--limit", call->limit, &limit, error)) ||
	    (sort && !order_parse(query.table, sort, &order, error)))
		return false;
	query.scan.ordered = true;
	struct cursor *cursor = sort ? query_open_sorted(store, &query, order, limit, error)
				     : query_open(store, &query, error);

	return cursor && export_rows(stdout, call->format, cursor, limit, call->all_columns, error);
}

static bool print_groups(const struct invocation *call, struct store *store,
			 const struct query *query, GError **error)
{
	struct grouping grouping = { 0 };

	if (!grouping_parse(query->table, call->group, &grouping, error))
		return false;
	struct rowset *groups = query_group(store, query, &grouping, error);
	bool good = groups && print_query(call, store, (struct query){ &groups->table, scan_all() },
					  call->sort ? call->sort : "-count", error);

	rowset_unref(groups);
	return good;
}

static bool print_table(const struct invocation *call, struct workspace *space, GError **error)
{
	struct query query = { table_find(call->operands[0], error), space->scan, call->where };

	const char *sort = call->sort ? call->sort : query.table->sort;

	warn_of_needs(space, query.table);
	return call->group ? print_groups(call, space->store, &query, error)
			   : print_query(call, space->store, query, sort, error);
}

static void put_texts(struct exporter *exporter, const char *first, const char *second)
{
	exporter_value(exporter, (struct value){ VALUE_TEXT, .text = first });
	exporter_value(exporter, (struct value){ VALUE_TEXT, .text = second });
}

/* Lists the tables, or the columns of one. */
static bool list(const struct invocation *call, const struct table *table)
{
	struct exporter *exporter = exporter_new(stdout, call->format);

	exporter_column(exporter, table ? "column" : "name", UNIT_TEXT);
	exporter_column(exporter, "description", UNIT_TEXT);
	for (const struct table *const *each = tables; !table && *each; each++)
		put_texts(exporter, (*each)->name, (*each)->help);
	for (const struct column *column = table ? table->columns : NULL; column && column->name;
	     column++)
		put_texts(exporter, column->name, column->help);
	exporter_finish(exporter, true);
	return true;
}

static bool run(const struct invocation *call, GError **error)
{
	const char *name = call->operands[0];

	if (!name || (!table_find(name, NULL) && g_file_test(name, G_FILE_TEST_EXISTS)))
		return list(call, NULL);
	const struct table *table = table_find(name, error);

	if (!table)
		return false;
	if (call->operands[1])
		return with_workspace(call, call->operands + 1, print_table, error);
	list(call, table);
	return fail(error, ERROR_USAGE,
		    "those are the columns of %s; for its rows, name a trace folder or a store",
		    name);
}

const struct command command_table = {
	"table",
	"[NAME SOURCE...]",
	"print a table; with no NAME, list them",
	TAKES_RANGE | TAKES_PROVISIONAL | TAKES_TABLE | TAKES_LIMIT,
	run,
	{ "table syscalls --group name my-trace",
	  "table syscalls --comm nginx --where 'dur > 1e6' --sort -dur my-trace" }
};
