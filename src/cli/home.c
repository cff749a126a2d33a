#include "cli/home.h"

#include "base/paths.h"

#include <sys/stat.h>
#include <unistd.h>

/* Whether the folder, or else the nearest above it that exists, is not root's. */
static bool is_anothers(const char *folder)
{
	g_autofree char *path = path_nearest_existing(folder);
	struct stat status;

	return stat(path, &status) == 0 && status.st_uid != 0;
}

/* What GLib would answer. The caller frees it. */
static char *xdg_folder(const char *variable, const char *below_home)
{
	const char *given = g_getenv(variable), *home = g_getenv("HOME");

	return given && *given ? g_strdup(given)
			       : g_build_filename(home ? home : "/", below_home, NULL);
}

/* GLib remembers its first answer, so the variable is put back for the commands that ttop runs. */
static void choose(const char *variable, const char *below_home, const char *(*ask)(void))
{
	g_autofree char *given = g_strdup(g_getenv(variable));
	g_autofree char *folder = xdg_folder(variable, below_home);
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

	g_autofree char *config = xdg_folder("XDG_CONFIG_HOME", ".config");
	g_autofree char *settings = g_build_filename(config, "ttop", NULL);

	/* Settings that the user has are read where they are. */
	if (!g_file_test(settings, G_FILE_TEST_EXISTS))
		choose("XDG_CONFIG_HOME", ".config", g_get_user_config_dir);
}
