#include "record/lttng/tool.h"

#include "base/error.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

void tool_print(const char *const *argv)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";

	for (; *argv; argv++) {
		bool is_plain = **argv && !(*argv)[strspn(*argv, plain)];
		g_autofree char *word = is_plain ? g_strdup(*argv) : g_shell_quote(*argv);

		printf("%s%c", word, argv[1] ? ' ' : '\n');
	}
}

static void detach(void *unused G_GNUC_UNUSED)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, old;
	sigset_t none;

	setsid();
	/* Ignoring SIGINT for a moment discards a Ctrl-C that has been pending since the fork. */
	sigaction(SIGINT, &ignore, &old);
	sigaction(SIGINT, &old, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

bool tool_run(const char *const *argv, char **environment, char **output, GError **error)
{
	GSpawnFlags flags = G_SPAWN_SEARCH_PATH | (output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
	g_autoptr(GError) cause = NULL;
	g_autofree char *message = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, environment, flags, detach, NULL, output, &message,
			  &status, &cause))
		return fail(error, ERROR_FAILED, "%s: %s", argv[0], cause->message);
	if (status == 0)
		return true;
	g_strdelimit(g_strstrip(message), "\n", ' ');
	return fail(error, ERROR_FAILED, "%s: %s", argv[0],
		    *message ? message : "it failed, and gave no reason");
}
