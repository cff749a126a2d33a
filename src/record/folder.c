#include "record/folder.h"

#include "base/error.h"
#include "base/text.h"
#include "record/kallsyms.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Of a disk, a twentieth stays free, and at most this much. */
#define LARGEST_RESERVE (INT64_C(1) << 30)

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

static bool has_file(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool folder_has_trace(const char *path)
{
	g_autoptr(GPtrArray) folders = list_folders(path);

	for (guint i = 0; i < folders->len; i++)
		if (has_file(folders->pdata[i], "metadata") ||
		    has_file(folders->pdata[i], "trace.dat"))
			return true;
	return false;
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
		if (!g_str_has_suffix(folders->pdata[i], "/kernel") ||
		    !has_file(folders->pdata[i], "metadata"))
			continue;
		if (symbols || (symbols = kallsyms_read(&error)))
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

static int64_t visit_files(const char *path, bool removes)
{
	g_autoptr(GPtrArray) folders = list_folders(path);
	int64_t bytes = 0;

	for (guint i = 0; i < folders->len; i++) {
		g_autoptr(GDir) entries = g_dir_open(folders->pdata[i], 0, NULL);

		for (const char *name; entries && (name = g_dir_read_name(entries));) {
			g_autofree char *file = g_build_filename(folders->pdata[i], name, NULL);
			struct stat status;

			if (lstat(file, &status) == 0 && S_ISREG(status.st_mode))
				bytes += status.st_size;
			if (removes)
				unlink(file);
		}
	}
	return bytes;
}

int64_t folder_size(const char *path)
{
	return visit_files(path, false);
}

void folder_remove(const char *path)
{
	visit_files(path, true);
	folder_prune(path);
}

int64_t folder_room(const char *path)
{
	struct statvfs disk;

	if (statvfs(path, &disk) != 0 || !disk.f_blocks)
		return INT64_MAX;
	return (int64_t)(disk.f_bavail * disk.f_frsize) -
	       MIN((int64_t)(disk.f_blocks * disk.f_frsize / 20), LARGEST_RESERVE);
}

int folder_open_temporary(const char *path, GError **error)
{
	g_autofree char *name = g_build_filename(path, ".ttop-XXXXXX", NULL);
	int fd = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);

	if (fd < 0)
		fail_errno(error, path);
	else
		unlink(name);
	return fd;
}
