#include "record/record.h"
#include "base/error.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "causes/setup.h"
#include "cli/cli.h"

static bool read_duration(const char *option, const char *text, int64_t *ns, GError **error)
{
	*ns = NONE;
	return !text || parse_duration(text, ns, NULL) ||
	       fail(error, ERROR_USAGE, "%s takes a duration such as 10s or 250ms, not '%s'",
		    option, text);
}

static const char *find_conflict(const struct request *request)
{
	if (request->command[0] && request->duration != NONE)
		return "give a command or --for, not both";
	if (!request->command[0] && request->wants_python)
		return "--python needs a command, as in 'ttop record --python -- python3 app.py'";
	if (request->threshold != NONE && !(request->wants_stacks && request->command[0]))
		return "--threshold needs --stacks and a command";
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
	g_autofree char *cause_events = causes_lttng_events();
	g_autoptr(GError) failure = NULL;
	struct request request = {
		.folder = folder,
		.profiles = options->profile ? options->profile : "default",
		.cause_events = cause_events,
		.command = call->operands,
		.trigger = options->trigger,
		.wants_kernel = !options->userspace,
		.wants_stacks = options->stacks,
		.wants_python = options->python,
		.is_snapshot = options->snapshot || options->trigger,
		.is_dry = options->dry_run,
	};

	if (!read_duration("--for", options->duration, &request.duration, error) ||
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
					"record a trace with LTTng, and open it",
					TAKES_RECORD | TAKES_OUTPUT,
					run,
					{ "record --for 10s", "record --stacks -o run -- make" } };
