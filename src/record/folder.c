#include "record/folder.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

bool folder_check(const char *path, GError **error)
{
	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

	if (!entries)
		return errno == ENOENT || fail_errno(error, path);
	return !g_dir_read_name(entries) ||
	       fail(error, ERROR_FAILED, "%s is not empty; name a new folder with -o", path);
}

bool folder_make(const char *path, bool *is_new, GError **error)
{
	*is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
	if (!folder_check(path, error))
		return false;
	return (g_mkdir_with_parents(path, 0700) == 0 && access(path, W_OK) == 0) ||
	       fail_errno(error, path);
}

/* `path` and the folders below it, parents first. Links below it are not followed. */
static GPtrArray *list_folders(const char *path)
{
	GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(folders, g_strdup(path));
	for (guint i = 0; i < folders->len; i++) {
		g_autoptr(GDir) entries = g_dir_open(folders->pdata[i], 0, NULL);

		for (const char *name; entries && (name = g_dir_read_name(entries));) {
			g_autofree char *child = g_build_filename(folders->pdata[i], name, NULL);

			if (g_file_test(child, G_FILE_TEST_IS_DIR) &&
			    !g_file_test(child, G_FILE_TEST_IS_SYMLINK))
				g_ptr_array_add(folders, g_steal_pointer(&child));
		}
	}
	return folders;
}

static bool is_trace(const char *folder)
{
	g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);

	return g_file_test(metadata, G_FILE_TEST_EXISTS);
}

bool folder_has_trace(const char *path)
{
	g_autoptr(GPtrArray) folders = list_folders(path);

	for (guint i = 0; i < folders->len; i++)
		if (is_trace(folders->pdata[i]))
			return true;
	return false;
}

static char *read_symbols(GError **error)
{
	g_autofree char *symbols = NULL;

	if (!g_file_get_contents("/proc/kallsyms", &symbols, NULL, error))
		return NULL;
	/* Without the right to read kernel addresses, kallsyms shows them all as zero. */
	if (g_regex_match_simple("^0*[1-9a-f]", symbols, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
		return g_steal_pointer(&symbols);
	fail(error, ERROR_FAILED, "/proc/kallsyms hides its addresses from this user");
	return NULL;
}

static bool write_symbols(const char *trace, const char *symbols, GError **error)
{
	g_autofree char *folder = g_build_filename(trace, "syms", NULL);
	g_autofree char *path = g_build_filename(folder, "kallsyms", NULL);

	if (g_mkdir_with_parents(folder, 0770) != 0)
		return fail_errno(error, folder);
	return g_file_set_contents(path, symbols, -1, error);
}

void folder_save_symbols(const char *path)
{
	g_autoptr(GPtrArray) folders = list_folders(path);
	g_autoptr(GError) error = NULL;
	g_autofree char *symbols = NULL;

	for (guint i = 0; i < folders->len && !error; i++) {
		if (!g_str_has_suffix(folders->pdata[i], "/kernel") || !is_trace(folders->pdata[i]))
			continue;
		if (symbols || (symbols = read_symbols(&error)))
			write_symbols(folders->pdata[i], symbols, &error);
	}
	if (error)
		complain("kernel stacks will have no names: %s", error->message);
}

void folder_prune(const char *path)
{
	g_autoptr(GPtrArray) folders = list_folders(path);

	for (guint i = folders->len; i-- > 0;)
		rmdir(folders->pdata[i]);
}
