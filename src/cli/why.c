#include "report/why.h"
#include "analysis/findings/finding.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/config.h"
#include "cli/prose.h"
#include "report/provisional.h"
#include "tables/list.h"

static bool explain(const struct invocation *call, struct workspace *space, GError **error)
{
	const struct catalog *catalog = space->store->catalog;
	const struct trace_row *trace = &catalog->trace;
	const struct scan *scan = &space->scan;
	int64_t ts = scan->from;

	if (call->at && !parse_time(call->at, trace->start, trace->expected, &ts, error))
		return false;
	if (call->at && is_provisional(catalog) && ts >= 0 && ts <= trace->expected &&
	    (ts < provisional_from(catalog) || ts > trace->until))
		return fail(error, ERROR_USAGE,
			    "with --provisional, --at must lie between --from and --to");
	if (call->at && (ts < 0 || ts > trace->until))
		return fail(error, ERROR_FAILED, "--at %s is outside the trace, which lasts %s",
			    call->at, format_duration(trace->expected).text);

	const struct thread_entry *thread =
		resolve_thread(space->store, scan->host, space->tid, ts, error);

	if (!thread)
		return false;
	warn_of_needs(space, &table_critical_path);

	g_autoptr(GArray) lines =
		call->at ? why_at(space->store, thread, ts, scan->progress)
			 : why_over(space->store, thread, scan->from, scan->to, scan->progress);

	if (!call->at && call->format != FORMAT_TEXT)
		return export_findings_and_lines(call->format, space, lines, error);
	print_explanation(call->format, space->store, lines);
	return true;
}

/* With a thread but no instant, it goes on from its findings to where its time went. */
static bool list_findings(const struct invocation *call, struct workspace *space, GError **error)
{
	if (!names_thread(call))
		return print_findings(call, space, error);
	if (call->format != FORMAT_TEXT)
		return explain(call, space, error);
	return resolve_thread(space->store, space->scan.host, space->tid, space->scan.from,
			      error) &&
	       print_findings(call, space, error) && putchar('\n') && explain(call, space, error);
}

/* A note is the lesser, so --fail-on note fails for a problem too. */
static bool check_severity(const struct invocation *call, struct workspace *space, GError **error)
{
	unsigned least;

	if (!choose("--fail-on", call->fail_on, severity_names, &least, error))
		return false;

	struct cursor *cursor = cursor_open(space->store, &table_findings, &space->scan, error);
	int count = 0;

	for (const struct finding *finding; (finding = (const void *)cursor_next(cursor));)
		count += finding->severity <= least;
	return cursor_close(cursor, error) &&
	       (!count || fail(error, ERROR_FOUND, "--fail-on %s: found %d", call->fail_on, count));
}

static bool answer(const struct invocation *call, struct workspace *space, GError **error)
{
	return (call->at ? explain : list_findings)(call, space, error) &&
	       (!call->fail_on || check_severity(call, space, error));
}

static bool run(const struct invocation *call, GError **error)
{
	int64_t unused;
	unsigned severity;

	if (call->at && !names_thread(call))
		return fail(error, ERROR_USAGE,
			    "say whose delay with --tid N; 'ttop table threads' lists them");
	return (!call->at || parse_time(call->at, 0, 0, &unused, error)) &&
	       choose("--fail-on", call->fail_on, severity_names, &severity, error) &&
	       with_workspace(call, call->operands, answer, error);
}

const struct command command_why = { "why",
				     "SOURCE...",
				     "findings; with --tid N --at T, that delay explained",
				     TAKES_RANGE | TAKES_PROVISIONAL | TAKES_INSTANT,
				     run,
				     { "why --fail-on problem my-trace",
				       "why --tid 192 --at 11.7s my-trace" } };
