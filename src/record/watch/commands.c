/* Triggers on a command that is run again and again, and fails or is slow. */
#include "base/error.h"
#include "base/units.h"
#include "record/watch/trigger.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAUSE (2 * SECOND)
/* A run is killed when it is this much over its limit. */
#define PATIENCE (30 * SECOND)

struct check {
	char *command;
	int64_t limit; /* or NONE if it is the exit status that counts */
	pid_t pid;     /* or 0 between runs */
	int64_t started, next_run;
	bool is_reported;
};

static void *start_fails(const char *name G_GNUC_UNUSED, const char *argument,
			 GError **error G_GNUC_UNUSED)
{
	return g_memdup2(&(struct check){ g_strdup(argument), NONE }, sizeof(struct check));
}

static void *start_slow(const char *name G_GNUC_UNUSED, const char *argument, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(argument, ":", 2);
	int64_t limit;

	if (parts[1] && parse_duration(parts[0], &limit, NULL))
		return g_memdup2(&(struct check){ g_strdup(parts[1]), limit },
				 sizeof(struct check));
	fail(error, ERROR_USAGE, "write a duration, a colon and the command, as in 200ms:true");
	return NULL;
}

/* A group of its own lets ttop kill all of it, and keeps Ctrl-C from making it fail. */
static void set_up_child(void *unused G_GNUC_UNUSED)
{
	sigset_t none;

	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static void run(struct check *check, int64_t now)
{
	char *argv[] = { "/bin/sh", "-c", check->command, NULL };

	check->started = now;
	check->next_run = now + PAUSE;
	check->is_reported = false;
	if (!g_spawn_async(NULL, argv, NULL,
			   G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
				   G_SPAWN_STDERR_TO_DEV_NULL,
			   set_up_child, NULL, &check->pid, NULL))
		check->pid = 0;
}

static char *poll_check(void *state, int64_t now)
{
	struct check *check = state;
	int status = 0;

	if (!check->pid) {
		if (now >= check->next_run)
			run(check, now);
		return NULL;
	}
	if (waitpid(check->pid, &status, WNOHANG) != 0) {
		check->pid = 0;
		check->next_run = now + PAUSE;
	} else if (now - check->started > MAX(check->limit, 0) + PATIENCE) {
		kill(-check->pid, SIGKILL);
	}
	if (check->limit == NONE)
		return status ? g_strdup_printf("'%s' failed", check->command) : NULL;
	if (check->is_reported || now - check->started <= check->limit)
		return NULL;
	check->is_reported = true;
	return g_strdup_printf("'%s' took over %s", check->command,
			       format_duration(check->limit).text);
}

static void stop(void *state)
{
	struct check *check = state;

	if (check->pid)
		kill(-check->pid, SIGKILL);
	g_free(check->command);
	g_free(check);
}

const struct trigger_kind trigger_fails = { "fails", "COMMAND", start_fails, poll_check, stop };
const struct trigger_kind trigger_slow = { "slow", "TIME:COMMAND", start_slow, poll_check, stop };
