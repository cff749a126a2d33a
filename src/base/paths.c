#include "base/paths.h"

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

bool path_is_within(const char *path, const char *folder)
{
	return g_str_has_prefix(path, folder) &&
	       (g_str_has_suffix(folder, "/") || strchr("/", path[strlen(folder)]));
}

char *path_nearest_existing(const char *path)
{
	char *name = g_canonicalize_filename(path, NULL), *real;

	while (!(real = realpath(name, NULL)) && strlen(name) > 1) {
		g_autofree char *longer = name;

		name = g_path_get_dirname(longer);
	}
	if (!real)
		return name;
	g_free(name);
	return real;
}

static char *follow(const char *path, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *real = realpath(folder, NULL);
	g_autofree char *name = g_path_get_basename(path);

	if (!real) {
		fail_errno(error, folder);
		return NULL;
	}
	g_autofree char *whole = g_build_filename(real, name, NULL);
	g_autofree char *link =
		path_is_within(real, "/proc") ? NULL : g_file_read_link(whole, NULL);

	if (!link)
		return g_steal_pointer(&whole);
	g_autofree char *next = g_build_filename(g_path_is_absolute(link) ? "" : real, link, NULL);

	return follow(next, error);
}

char *path_follow(const char *path, GError **error)
{
	struct stat status;

	/*
	 * Let the kernel resolve the path first: it refuses loops of links, and others' links in
	 * /tmp.
	 */
	if (stat(path, &status) == 0 || errno == ENOENT)
		return follow(path, error);
	fail_errno(error, path);
	return NULL;
}
