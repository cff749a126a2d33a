#include "query/sql/sql.h"

#include "base/error.h"
#include "cli/cli.h"

static bool print_result(const struct invocation *call, struct workspace *space, GError **error)
{
	struct statement *statement =
		sql_prepare(space->store, &space->scan, call->operands[0], error);

	if (!statement)
		return false;
	struct exporter *exporter = exporter_new(stdout, call->format);
	size_t count = sql_column_count(statement);

	for (size_t i = 0; i < count; i++)
		exporter_column(exporter, sql_column_name(statement, i),
				sql_column_unit(statement, i));
	while (!exporter_failed(exporter) && sql_step(statement) && !space->store->error)
		for (size_t i = 0; i < count; i++)
			exporter_value(exporter, sql_value(statement, i));
	bool good = sql_finish(statement, error);

	exporter_finish(exporter, good);
	return good;
}

static bool run(const struct invocation *call, GError **error)
{
	if (!call->operands[0] || !call->operands[1])
		return fail(error, ERROR_USAGE,
			    "give a query and a source, as in: ttop sql 'SELECT * FROM trace' "
			    "my-trace");
	return with_workspace(call, call->operands + 1, print_result, error);
}

const struct command command_sql = {
	"sql",
	"QUERY SOURCE...",
	"read-only SQL over the tables",
	TAKES_RANGE | TAKES_PROVISIONAL,
	run,
	{ "sql 'SELECT comm, executing FROM threads ORDER BY 2 DESC' my-trace",
	  "sql --format csv 'SELECT cause, summary FROM findings' my-trace" }
};
