#include "tests/bench/folder.h"

#include "tests/bench/process.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#define OPEN_FOLDERS 16

static char *cache;
static int64_t total; /* nftw() passes no data to its callback */

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
			int kind G_GNUC_UNUSED, struct FTW *place)
{
	return place->level ? remove(path) : 0;
}

static bool remove_contents(void)
{
	return nftw(cache, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

static void cache_remove(void)
{
	if (!remove_contents() || remove(cache) != 0)
		g_printerr("bench: cannot remove %s\n", cache);
}

void cache_make(void)
{
	g_autoptr(GError) error = NULL;

	cache = g_dir_make_tmp("ttop-bench-XXXXXX", &error);
	if (!cache)
		die("%s", error->message);
	g_setenv("XDG_CACHE_HOME", cache, TRUE);
	/* No run may start where the last one left off. */
	g_setenv("XDG_STATE_HOME", "/dev/null", TRUE);
	atexit(cache_remove);
}

void cache_empty(void)
{
	if (!remove_contents())
		die("cannot empty %s: %s", cache, g_strerror(errno));
}

int64_t cache_size(void)
{
	return folder_size(cache);
}

static int add_entry(const char *path G_GNUC_UNUSED, const struct stat *status, int kind,
		     struct FTW *place G_GNUC_UNUSED)
{
	total += kind == FTW_F ? status->st_size : 0;
	return 0;
}

int64_t folder_size(const char *path)
{
	total = 0;
	if (nftw(path, add_entry, OPEN_FOLDERS, 0) != 0)
		die("cannot read %s: %s", path, g_strerror(errno));
	return total;
}
