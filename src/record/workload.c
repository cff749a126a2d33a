#include "record/workload.h"

#include "base/error.h"
#include "base/text.h"
#include "record/lttng/tool.h"

#include <spawn.h>
#include <sys/wait.h>

#define GRACE (5 * SECOND)

bool workload_check(const char *const *command, GError **error)
{
	g_autofree char *program = g_find_program_in_path(command[0]);

	return program || fail(error, ERROR_FAILED, "%s: not found, or not executable", command[0]);
}

void workload_print(const char *const *command, const GPtrArray *settings)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new();

	if (settings->len)
		g_ptr_array_add(argv, "env");
	g_ptr_array_extend(argv, (GPtrArray *)settings, NULL, NULL);
	for (; *command; command++)
		g_ptr_array_add(argv, (char *)*command);
	g_ptr_array_add(argv, NULL);
	tool_print((const char *const *)argv->pdata);
}

bool workload_start(const char *const *command, const GPtrArray *settings,
		    const struct held_signals *signals, pid_t *pid, GError **error)
{
	g_auto(GStrv) environment = g_get_environ();
	posix_spawnattr_t attributes;

	for (guint i = 0; i < settings->len; i++) {
		g_auto(GStrv) setting = g_strsplit(settings->pdata[i], "=", 2);

		environment = g_environ_setenv(environment, setting[0], setting[1], TRUE);
	}
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &signals->old_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	int code = posix_spawnp(pid, command[0], NULL, &attributes, (char **)command, environment);

	posix_spawnattr_destroy(&attributes);
	return code == 0 || fail(error, ERROR_FAILED, "%s: %s", command[0], g_strerror(code));
}

bool workload_reap(const char *name, pid_t pid, GError **failure)
{
	int status = 0;

	if (waitpid(pid, &status, WNOHANG) == 0)
		return false;
	if (WIFSIGNALED(status))
		fail(failure, ERROR_FAILED, "%s was killed by signal %d (%s)", name,
		     WTERMSIG(status), g_strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status))
		fail(failure, ERROR_FAILED, "%s exited with status %d", name, WEXITSTATUS(status));
	return true;
}

void workload_stop(const char *name, pid_t pid, struct held_signals *signals, int number)
{
	int64_t deadline = monotonic_now() + GRACE;

	if (!signals->is_from_keyboard)
		kill(pid, number);
	while (!workload_reap(name, pid, NULL)) {
		int next = held_signals_next(signals, deadline);

		if (!next || is_stop_signal(next)) {
			complain("%s is still running, as process %d", name, pid);
			return;
		}
	}
}
