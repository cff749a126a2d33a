#include "report/info.h"
#include "base/text.h"
#include "cli/cli.h"
#include "tables/list.h"

/* For scripts: the row of `trace`, and the same lines that people get. */
static bool export_info(const struct invocation *call, struct store *store, const char *text)
{
	const struct trace_row *trace = &store->catalog->trace;
	const int64_t numbers[] = { trace->start, trace->until, trace->events, trace->lost_events };
	struct exporter *exporter = exporter_new(stdout, call->format);

	for (const struct column *column = table_trace.columns; column->name; column++)
		exporter_column(exporter, column->name, column->unit);
	exporter_column(exporter, "text", UNIT_TEXT);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		exporter_value(exporter, (struct value){ VALUE_INT, .integer = numbers[i] });
	exporter_value(exporter, (struct value){ VALUE_TEXT, .text = text });
	exporter_finish(exporter, true);
	return true;
}

bool print_info(const struct invocation *call, struct workspace *space, GError **error)
{
	g_autofree char *text = info_text(space->store);

	if (!store_check(space->store, error))
		return false;
	if (call->format != FORMAT_TEXT)
		return export_info(call, space->store, text);
	fputs(text, stdout);
	return true;
}

static bool run(const struct invocation *call, GError **error)
{
	return with_workspace(call, call->operands, print_info, error);
}

const struct command command_info = { "info",
				      "SOURCE...",
				      "hosts, span, counts, damage, and what is missing",
				      TAKES_RANGE | TAKES_PROVISIONAL,
				      run,
				      { "info my-trace", "info --format json my-trace" } };
