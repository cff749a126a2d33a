#include "report/why.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/prose.h"
#include "tables/list.h"

static bool explain(const struct invocation *call, struct workspace *space, GError **error)
{
	const struct trace_row *trace = &space->store->catalog->trace;
	const struct scan *scan = &space->scan;
	int64_t ts = scan->from;

	if (call->at && !parse_time(call->at, trace->start, trace->expected, &ts, error))
		return false;
	if (call->at && (ts < 0 || ts > trace->until))
		return fail(error, ERROR_FAILED, "--at %s is outside the trace, which lasts %s",
			    call->at, format_duration(trace->until).text);

	const struct thread_entry *thread =
		resolve_thread(space->store, scan->host, space->tid, ts, error);

	if (!thread)
		return false;
	warn_of_needs(space, &table_critical_path);

	g_autoptr(GArray) lines =
		call->at ? why_at(space->store, thread, ts, scan->progress)
			 : why_over(space->store, thread, scan->from, scan->to, scan->progress);

	print_explanation(call->format, space->store, lines);
	return true;
}

/* With a thread but no instant, text goes on from its findings to where its time went. */
static bool list_findings(const struct invocation *call, struct workspace *space, GError **error)
{
	if (!call->tid || call->format != FORMAT_TEXT)
		return print_findings(call, space, error);
	return resolve_thread(space->store, space->scan.host, space->tid, space->scan.from,
			      error) &&
	       print_findings(call, space, error) && putchar('\n') && explain(call, space, error);
}

static bool run(const struct invocation *call, GError **error)
{
	int64_t unused;

	if (call->at && !call->tid)
		return fail(error, ERROR_USAGE,
			    "say whose delay with --tid N; 'ttop table threads' lists them");
	return (!call->at || parse_time(call->at, 0, 0, &unused, error)) &&
	       with_workspace(call, call->operands, call->at ? explain : list_findings, error);
}

const struct command command_why = { "why", "SOURCE...",
				     "findings; with --tid N --at T, that delay explained",
				     TAKES_RANGE | TAKES_INSTANT, run };
