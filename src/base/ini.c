#include "base/ini.h"

#include "base/lines.h"

GKeyFile *ini_read(const char *path, GError **error)
{
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_autoptr(GError) cause = NULL;
	g_autofree char *text =
		g_file_test(path, G_FILE_TEST_EXISTS) ? lines_read_all(path, error) : g_strdup("");

	if (!text)
		return NULL;
	if (g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_KEEP_COMMENTS, &cause))
		return g_steal_pointer(&file);
	fail(error, ERROR_FAILED, "%s: %s", path, cause->message);
	return NULL;
}

bool ini_write(GKeyFile *file, const char *path, GFileSetContentsFlags flags, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *target = realpath(path, NULL);
	g_autofree char *text = g_key_file_to_data(file, NULL, NULL);

	if (g_mkdir_with_parents(folder, 0700) != 0)
		return fail_errno(error, folder);
	return g_file_set_contents_full(target ? target : path, text, -1, flags, 0600, error);
}
