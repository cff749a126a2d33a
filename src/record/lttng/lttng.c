#include "record/lttng/lttng.h"

#include "base/error.h"
#include "record/lttng/tool.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	DAEMON_EXIT_MS = 10000
};

struct lttng {
	bool is_dry;
	char *home;         /* a temporary LTTNG_HOME */
	char **environment; /* for lttng, with LTTNG_HOME set to `home` */
	pid_t daemon;       /* if ttop started it */
};

/*
 * `lttng create` overwrites the current session in $LTTNG_HOME/.lttngrc. So lttng gets a home of
 * its own, which shares only the folder of the daemon's sockets with the real one.
 */
static bool make_home(struct lttng *lttng, GError **error)
{
	g_autoptr(GError) cause = NULL;
	const char *real = g_getenv("LTTNG_HOME");

	lttng->home = g_dir_make_tmp("ttop-XXXXXX", &cause);
	if (!lttng->home)
		return fail(error, ERROR_FAILED, "%s", cause->message);
	g_autofree char *absolute = g_canonicalize_filename(real ? real : g_get_home_dir(), NULL);
	g_autofree char *sockets = g_build_filename(absolute, ".lttng", NULL);
	g_autofree char *link = g_build_filename(lttng->home, ".lttng", NULL);

	lttng->environment = g_environ_setenv(g_get_environ(), "LTTNG_HOME", lttng->home, TRUE);
	return symlink(sockets, link) == 0 || fail_errno(error, link);
}

static void remove_home(const char *home)
{
	g_autoptr(GDir) entries = g_dir_open(home, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(home, name, NULL);

		unlink(path);
	}
	rmdir(home);
}

/* XML for the caller to free, or NULL if no daemon answers. */
static char *list_sessions(const struct lttng *lttng)
{
	static const char *const argv[] = { "lttng", "--no-sessiond", "--mi=xml", "list", NULL };
	g_autofree char *sessions = NULL;

	return tool_run(argv, lttng->environment, &sessions, NULL) ? g_steal_pointer(&sessions)
								   : NULL;
}

static bool start_daemon(struct lttng *lttng, bool wants_kernel, GError **error)
{
	g_autofree char *pid_file = g_build_filename(lttng->home, "pid", NULL);
	g_autofree char *pid = NULL;
	const char *argv[] = { "lttng-sessiond",
			       "--daemonize",
			       "--pidfile",
			       pid_file,
			       wants_kernel ? NULL : "--no-kernel",
			       NULL };

	if (!tool_run(argv, NULL, NULL, error))
		return false;
	if (g_file_get_contents(pid_file, &pid, NULL, NULL))
		lttng->daemon = (pid_t)strtol(pid, NULL, 10);
	return true;
}

/* Stops the daemon and waits for it, so that the next recording does not find one that is dying. */
static void stop_daemon(const struct lttng *lttng)
{
	g_autofree char *sessions = list_sessions(lttng);

	if (!sessions || strstr(sessions, "<session>"))
		return;
	struct pollfd end = { (int)syscall(SYS_pidfd_open, lttng->daemon, 0), POLLIN };

	kill(lttng->daemon, SIGTERM);
	if (end.fd < 0)
		return;
	poll(&end, 1, DAEMON_EXIT_MS);
	close(end.fd);
}

static bool reach_daemon(struct lttng *lttng, bool wants_kernel, GError **error)
{
	g_autofree char *program = g_find_program_in_path("lttng");

	if (!program)
		return fail(error, ERROR_FAILED,
			    "lttng is not in PATH; install lttng-tools, and lttng-modules-dkms to "
			    "record the kernel");
	if (!make_home(lttng, error))
		return false;
	g_autofree char *sessions = list_sessions(lttng);

	return sessions || start_daemon(lttng, wants_kernel, error);
}

struct lttng *lttng_open(bool is_dry, bool wants_kernel, GError **error)
{
	struct lttng *lttng = g_new0(struct lttng, 1);

	lttng->is_dry = is_dry;
	if (is_dry || reach_daemon(lttng, wants_kernel, error))
		return lttng;
	lttng_close(lttng);
	return NULL;
}

void lttng_close(struct lttng *lttng)
{
	if (lttng->daemon > 0)
		stop_daemon(lttng);
	if (lttng->home)
		remove_home(lttng->home);
	g_free(lttng->home);
	g_strfreev(lttng->environment);
	g_free(lttng);
}

bool lttng_run(const struct lttng *lttng, const char *const *arguments, GError **error)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new();

	g_ptr_array_add(argv, "lttng");
	if (!lttng->is_dry)
		g_ptr_array_add(argv, "--no-sessiond");
	for (; *arguments; arguments++)
		g_ptr_array_add(argv, (char *)*arguments);
	g_ptr_array_add(argv, NULL);
	if (!lttng->is_dry)
		return tool_run((const char *const *)argv->pdata, lttng->environment, NULL, error);
	tool_print((const char *const *)argv->pdata);
	return true;
}

char *lttng_list_kernel(const struct lttng *lttng)
{
	static const char *const argv[] = { "lttng", "--no-sessiond", "list", "--kernel", NULL };
	g_autofree char *events = NULL;

	return !lttng->is_dry && tool_run(argv, lttng->environment, &events, NULL)
		       ? g_steal_pointer(&events)
		       : NULL;
}
