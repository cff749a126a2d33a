#include "record/record.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include "record/environment.h"
#include "record/folder.h"
#include "record/tracers.h"
#include "record/workload.h"

#include <stdio.h>
#include <unistd.h>

struct recording {
	const struct request *request;
	struct profile *profile;
	GPtrArray *settings; /* of the command's environment */
	struct held_signals signals;
	struct tracers *tracers;
	GError **failure;
};

/* Runs every check that is possible before anything is started. */
static bool prepare(struct recording *recording, GError **error)
{
	const struct request *request = recording->request;
	const struct profile *profile = recording->profile = profile_for(request, error);

	if (!profile)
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

/* `pid` is the command's, or 0. */
static void await_end(struct recording *recording, pid_t pid)
{
	const struct request *request = recording->request;
	int64_t end = request->duration == NONE ? FOREVER : monotonic_now() + request->duration;

	while (monotonic_now() < end) {
		int number = held_signals_next(&recording->signals,
					       MIN(end, tracers_deadline(recording->tracers)));

		if (is_stop_signal(number)) {
			if (pid)
				workload_stop(request->command[0], pid, &recording->signals,
					      number);
			return;
		}
		if (number == SIGUSR1 && request->is_snapshot)
			tracers_snapshot(recording->tracers);
		if (pid && workload_reap(request->command[0], pid, recording->failure))
			return;
		if (!tracers_poll(recording->tracers)) {
			if (pid)
				complain("%s is still running, as process %d", request->command[0],
					 pid);
			return;
		}
	}
}

static bool run_workload(struct recording *recording, GError **error)
{
	const struct request *request = recording->request;
	pid_t pid = 0;

	if (held_signals_drain(&recording->signals))
		return fail(error, ERROR_CANCELLED, "stopped before the recording began");
	announce(request);
	if (request->command[0] && !workload_start(request->command, recording->settings,
						   &recording->signals, &pid, error))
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
	recording->tracers = tracers_start(recording->request, recording->profile, error);
	if (!recording->tracers)
		return false;

	bool good = work(recording, error);

	return tracers_finish(recording->tracers, error) && good;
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
	struct recording recording = { request, .failure = failure };
	bool good = prepare(&recording, error);

	if (good && request->is_dry) {
		good = trace(&recording, print_workload, error);
	} else if (good) {
		held_signals_begin(&recording.signals);
		good = trace_to_folder(&recording, error);
		held_signals_end(&recording.signals);
	}
	if (recording.settings)
		g_ptr_array_unref(recording.settings);
	profile_free(recording.profile);
	return good;
}
