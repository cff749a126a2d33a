#include "record/record.h"
#include "base/error.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/tracer_options.h"

#define MAX_SIZE (INT64_C(4) << 30)

static const char *find_conflict(const struct request *request)
{
	if (request->command[0] && request->duration != NONE)
		return "give a command or --for, not both";
	if (!request->command[0] && request->wants_python)
		return "--python needs a command, as in 'ttop record --python -- python3 app.py'";
	if (request->threshold != NONE && !(request->wants_stacks && request->command[0]))
		return "--threshold needs --stacks and a command";
	if (!request->wants_kernel && request->tracer == TRACER_FTRACE)
		return "ftrace records only the kernel, which --userspace leaves out";
	if (!*request->profiles || (request->trigger && !*request->trigger))
		return "--profile and --trigger each take a name";
	if (request->trigger && !request->wants_kernel && !strchr(request->trigger, ':'))
		return "with --userspace, --trigger takes a userspace event, PROVIDER:NAME";
	return NULL;
}

static char *choose_folder(const char *given)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *name = g_date_time_format(now, "ttop-%Y%m%d-%H%M%S");

	return g_canonicalize_filename(given ? given : name, NULL);
}

static bool open_trace(const struct invocation *call, const char *folder, GError **error)
{
	const char *sources[] = { folder, NULL };
	struct invocation browsing = *call;

	g_autofree char *quoted = g_shell_quote(folder);

	browsing.operands = sources;
	browsing.arguments = browsing.sources = quoted;
	return command_browse.run(&browsing, error);
}

static bool run(const struct invocation *call, GError **error)
{
	const struct record_options *options = &call->record;
	g_autofree char *folder = choose_folder(call->output);

	g_autoptr(GError) failure = NULL;
	struct request request = {
		.folder = folder,
		.max_size = MAX_SIZE,
		.trigger = options->trigger,
		.wants_kernel = !options->userspace,
		.wants_stacks = options->stacks,
		.wants_python = options->python,
		.is_snapshot = options->snapshot || options->trigger,
		.is_dry = options->dry_run,
	};

	if (!read_tracer_options(call, &request, error) ||
	    !read_duration("--threshold", options->threshold, &request.threshold, error))
		return false;
	const char *conflict = find_conflict(&request);

	if (conflict)
		return fail(error, ERROR_USAGE, "%s", conflict);
	bool good = record(&request, &failure, error);

	if (good && !request.is_dry && !options->no_open && !signals_stop_requested())
		good = open_trace(call, folder, error);
	if (!failure)
		return good;
	if (!good)
		complain("%s", failure->message);
	return fail(error, ERROR_FAILED, "%s", failure->message);
}

const struct command command_record = { "record",
					"[-- COMMAND...]",
					"record this machine, and open the trace",
					TAKES_RECORD | TAKES_TRACER | TAKES_OUTPUT,
					run,
					{ "record --for 10s", "record --stacks -o run -- make" } };
