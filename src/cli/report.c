#include "cli/cli.h"
#include "report/incident_report.h"

static bool write_it(const struct invocation *call, struct workspace *space, FILE *file,
		     GError **error G_GNUC_UNUSED)
{
	struct document doc = { file,
				call->drawing == DRAWING_HTML ? DOCUMENT_HTML : DOCUMENT_MARKDOWN };

	if (!call->drawing && call->output)
		doc.format = report_format_for(call->output);
	write_report(doc, space->store, &space->scan, call->sources);
	return true;
}

static bool report(const struct invocation *call, struct workspace *space, GError **error)
{
	return write_output(call, space, write_it, error);
}

static bool run(const struct invocation *call, GError **error)
{
	return with_workspace(call, call->operands, report, error);
}

const struct command command_report = {
	"report",
	"[-o FILE] SOURCE...",
	"the findings with their proof, as markdown or html",
	TAKES_RANGE | TAKES_PROVISIONAL | TAKES_OUTPUT | TAKES_DOCUMENTS,
	run,
	{ "report my-trace >ticket.md", "report -o report.html my-trace" }
};
