#include "query/saving.h"

#include "base/error.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static bool check_place(struct store *store, const char *path, bool may_replace, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *real = realpath(folder, NULL);
	g_autofree char *target = realpath(path, NULL);
	g_autofree char *own = realpath(store->path, NULL);
	const struct source_row *source;

	if (!real)
		return fail_errno(error, folder);
	for (int64_t id = 0; (source = catalog_row(store->catalog, ROWS_SOURCES, id)); id++) {
		const char *trace = store_string_or(store, source->path, "?");

		if ((g_str_has_prefix(real, trace) && strchr("/", real[strlen(trace)])) ||
		    g_strcmp0(target, trace) == 0)
			return fail(error, ERROR_FAILED, "%s: ttop never writes inside a trace",
				    path);
	}
	if (target && g_strcmp0(target, own) == 0)
		return fail(error, ERROR_FAILED, "%s: that is the store", path);
	if (target && !may_replace)
		return fail(error, ERROR_FAILED, "%s exists; a ! after the command replaces a file",
			    path);
	return !target || g_file_test(target, G_FILE_TEST_IS_REGULAR) ||
	       fail(error, ERROR_FAILED, "%s: not a regular file", path);
}

bool save_file(struct store *store, const char *path, bool may_replace, file_writer write,
	       void *data, GError **error)
{
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);

	if (!check_place(store, path, may_replace, error))
		return false;

	int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		return fail_errno(error, path);

	bool good = write(data, store, file, error) && !ferror(file);

	if (fclose(file) == 0 && good && rename(draft, path) == 0)
		return true;
	fail_errno(error, path);
	unlink(draft);
	return false;
}
