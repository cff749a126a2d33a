#include "cli/home.h"

#include "base/base.h"

#include <sys/stat.h>
#include <unistd.h>

/* Whether the folder, or else the nearest above it that exists, is not root's. */
static bool is_anothers(const char *folder)
{
	g_autofree char *path = g_canonicalize_filename(folder, NULL);
	struct stat status = { 0 };

	while (stat(path, &status) != 0 && strlen(path) > 1) {
		g_autofree char *longer = path;

		path = g_path_get_dirname(longer);
	}
	return status.st_uid != 0;
}

/* GLib remembers its first answer, so the variable is put back for the commands that ttop runs. */
static void choose(const char *variable, const char *below_home, const char *(*ask)(void))
{
	const char *home = g_getenv("HOME");
	g_autofree char *given = g_strdup(g_getenv(variable));
	g_autofree char *folder = given && *given
					  ? g_strdup(given)
					  : g_build_filename(home ? home : "/", below_home, NULL);
	g_autofree char *own = g_build_filename("/root", below_home, NULL);

	if (!is_anothers(folder))
		return;
	g_setenv(variable, own, TRUE);
	ask();
	if (given)
		g_setenv(variable, given, TRUE);
	else
		g_unsetenv(variable);
}

void home_choose_folders(void)
{
	if (geteuid() != 0)
		return;
	choose("XDG_CACHE_HOME", ".cache", g_get_user_cache_dir);
	choose("XDG_STATE_HOME", ".local/state", g_get_user_state_dir);

	const char *given = g_getenv("XDG_CONFIG_HOME"), *home = g_getenv("HOME");
	g_autofree char *settings =
		given && *given ? g_build_filename(given, "ttop", NULL)
				: g_build_filename(home ? home : "/", ".config", "ttop", NULL);

	/* Settings that the user has are read where they are. */
	if (!g_file_test(settings, G_FILE_TEST_EXISTS))
		choose("XDG_CONFIG_HOME", ".config", g_get_user_config_dir);
}
