#include "record/record.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "record/assets.h"
#include "record/environment.h"
#include "record/folder.h"
#include "record/lttng/tracing.h"
#include "record/workload.h"

#include <stdio.h>
#include <unistd.h>

struct recording {
	const struct request *request;
	struct profile *profile;
	GPtrArray *settings; /* of the command's environment */
	struct watch watch;
	struct tracing tracing;
	GError **failure;
};

static bool add_option(struct profile *profile, const char *file, GError **error)
{
	g_autofree char *path = assets_data(file);

	return profile_add(profile, path, error);
}

/* Runs every check that is possible before anything is started. */
static bool prepare(struct recording *recording, GError **error)
{
	const struct request *request = recording->request;
	struct profile *profile = recording->profile;
	g_auto(GStrv) names = g_strsplit(request->profiles, ",", -1);

	for (char **name = names; *name; name++)
		if (!profile_add(profile, *name, error))
			return false;
	if ((request->wants_stacks && !add_option(profile, "options/stacks.ini", error)) ||
	    (request->wants_python && !add_option(profile, "options/python.ini", error)))
		return false;
	if (!request->command[0] && profile->preloads->len)
		return fail(error, ERROR_USAGE, "--profile %s needs a command to preload %s into",
			    request->profiles, (char *)profile->preloads->pdata[0]);
	if (request->command[0] && !request->is_dry && !workload_check(request->command, error))
		return false;
	recording->settings = environment_for(request, profile, error);
	return recording->settings && folder_check(request->folder, error);
}

static void announce(const struct request *request)
{
	if (request->duration != NONE)
		complain("recording for %s", format_duration(request->duration).text);
	else if (!request->command[0])
		complain("recording until Ctrl-C");
	if (request->is_snapshot)
		complain("'kill -USR1 %d' saves a snapshot", getpid());
}

static void save_snapshot(const struct tracing *tracing)
{
	g_autoptr(GError) error = NULL;

	complain("%s", tracing_snapshot(tracing, &error) ? "saved a snapshot" : error->message);
}

/* `pid` is the command's, or 0. */
static void await_end(struct recording *recording, pid_t pid)
{
	const struct request *request = recording->request;
	int64_t deadline = request->duration == NONE ? FOREVER : watch_now() + request->duration;

	for (int number; (number = watch_next(&recording->watch, deadline));) {
		if (watch_is_stop(number)) {
			if (pid)
				workload_stop(request->command[0], pid, &recording->watch, number);
			return;
		}
		if (number == SIGUSR1 && request->is_snapshot)
			save_snapshot(&recording->tracing);
		if (pid && workload_reap(request->command[0], pid, recording->failure))
			return;
	}
}

static bool run_workload(struct recording *recording, GError **error)
{
	const struct request *request = recording->request;
	pid_t pid = 0;

	if (watch_drain(&recording->watch))
		return fail(error, ERROR_CANCELLED, "stopped before the recording began");
	announce(request);
	if (request->command[0] &&
	    !workload_start(request->command, recording->settings, &recording->watch, &pid, error))
		return false;
	await_end(recording, pid);
	return true;
}

static bool print_workload(struct recording *recording, GError **error G_GNUC_UNUSED)
{
	const struct request *request = recording->request;

	if (request->command[0])
		workload_print(request->command, recording->settings);
	else if (request->duration != NONE)
		printf("sleep %.9g\n", (double)request->duration / SECOND);
	else
		puts("# until Ctrl-C");
	return true;
}

static bool trace(struct recording *recording, bool (*work)(struct recording *, GError **),
		  GError **error)
{
	const struct request *request = recording->request;
	struct lttng *lttng = lttng_open(request->is_dry, request->wants_kernel, error);

	if (!lttng)
		return false;
	bool good = tracing_start(&recording->tracing, lttng, request, recording->profile, error) &&
		    work(recording, error);

	good = tracing_finish(&recording->tracing, error) && good;
	lttng_close(lttng);
	return good;
}

static bool trace_to_folder(struct recording *recording, GError **error)
{
	const char *folder = recording->request->folder;
	bool is_new;

	if (!folder_make(folder, &is_new, error))
		return false;
	bool good = trace(recording, run_workload, error);

	if (folder_has_trace(folder)) {
		folder_save_symbols(folder);
		complain("the trace is in %s", folder);
		return good;
	}
	if (is_new)
		folder_prune(folder);
	return fail(
		error, ERROR_FAILED,
		"nothing was recorded: without the kernel, a program needs its own tracepoints, "
		"--stacks, --python, or the profile heap or functions");
}

bool record(const struct request *request, GError **failure, GError **error)
{
	struct recording recording = { request, profile_new(request->cause_events),
				       .failure = failure };
	bool good = prepare(&recording, error);

	if (good && request->is_dry) {
		good = trace(&recording, print_workload, error);
	} else if (good) {
		watch_begin(&recording.watch);
		good = trace_to_folder(&recording, error);
		watch_end(&recording.watch);
	}
	if (recording.settings)
		g_ptr_array_unref(recording.settings);
	profile_free(recording.profile);
	return good;
}
