#include "record/assets.h"

#include "base/error.h"

/* The build defines both. These defaults are for linters, which read the file alone. */
#ifndef PKGDATADIR
#define PKGDATADIR "/usr/local/share/ttop"
#define PKGLIBDIR "/usr/local/lib/ttop"
#endif

#define LIBRARY "libttop-preload.so"

static char *locate(const char *built, const char *installed)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = program ? g_path_get_dirname(program) : NULL;
	g_autofree char *path = folder ? g_build_filename(folder, built, NULL) : NULL;

	return g_strdup(path && g_file_test(path, G_FILE_TEST_EXISTS) ? path : installed);
}

char *assets_data(const char *name)
{
	g_autofree char *folder = locate("record-data", PKGDATADIR "/record");

	return g_build_filename(folder, name, NULL);
}

const char *assets_built_in(const char *name)
{
	for (const char *const *pair = built_in_profiles; *pair; pair += 2)
		if (g_str_equal(pair[0], name))
			return pair[1];
	return NULL;
}

char *assets_library(GError **error)
{
	g_autofree char *path = locate(LIBRARY, PKGLIBDIR "/" LIBRARY);

	if (g_file_test(path, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&path);
	fail(error, ERROR_FAILED,
	     "%s is missing, and --stacks and --python need it; install liblttng-ust-dev and "
	     "libunwind-dev, then configure and build ttop again",
	     path);
	return NULL;
}
