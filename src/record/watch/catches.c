#include "record/watch/catches.h"

#include "base/ini.h"
#include "base/text.h"
#include "record/folder.h"

#include <errno.h>
#include <sys/stat.h>

#define GROUP "catch"
#define MARK ".ttop-watch"

static char *ini_path(const char *folder)
{
	return g_build_filename(folder, "catch.ini", NULL);
}

static char *make_folder(const char *parent, int64_t time, const char *trigger, GError **error)
{
	g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(time / SECOND);
	g_autofree char *stamp = g_date_time_format(local, "%Y%m%d-%H%M%S");
	char *folder = g_strdup_printf("%s/%s-%s", parent, stamp, trigger);

	for (int number = 2; mkdir(folder, 0700) != 0; number++) {
		bool is_taken = errno == EEXIST || fail_errno(error, folder);

		g_free(folder);
		if (!is_taken)
			return NULL;
		folder = g_strdup_printf("%s/%s-%s-%d", parent, stamp, trigger, number);
	}
	return folder;
}

struct catch *catch_create(const char *parent, int64_t time, const char *trigger,
			   const char *reason, GError **error)
{
	struct catch *catch = g_new(struct catch, 1);

	*catch = (struct catch){ make_folder(parent, time, trigger, error), time, g_strdup(trigger),
				 text_safe(reason) };
	if (catch->folder && catch_write(catch, error))
		return catch;
	if (catch->folder)
		folder_remove(catch->folder);
	catch_free(catch);
	return NULL;
}

struct catch *catch_read(const char *folder)
{
	g_autofree char *path = ini_path(folder);
	g_autoptr(GKeyFile) file = ini_read(path, NULL);

	if (!file || !g_key_file_has_key(file, GROUP, "trigger", NULL))
		return NULL;

	struct catch catch = { g_strdup(folder),
			       g_key_file_get_int64(file, GROUP, "time", NULL),
			       g_key_file_get_string(file, GROUP, "trigger", NULL),
			       g_key_file_get_string(file, GROUP, "reason", NULL),
			       g_key_file_get_string(file, GROUP, "cause", NULL),
			       g_key_file_get_string(file, GROUP, "finding", NULL) };

	return g_memdup2(&catch, sizeof catch);
}

static void set_text(GKeyFile *file, const char *key, const char *text)
{
	if (text)
		g_key_file_set_string(file, GROUP, key, text);
}

bool catch_write(const struct catch *catch, GError **error)
{
	g_autofree char *path = ini_path(catch->folder);
	g_autoptr(GKeyFile) file = g_key_file_new();

	g_key_file_set_int64(file, GROUP, "time", catch->time);
	set_text(file, "trigger", catch->trigger);
	set_text(file, "reason", catch->reason);
	set_text(file, "cause", catch->cause);
	set_text(file, "finding", catch->finding);
	return ini_write(file, path, G_FILE_SET_CONTENTS_NONE, error);
}

void catch_free(void *data)
{
	struct catch *catch = data;

	if (!catch)
		return;
	g_free(catch->folder);
	g_free(catch->trigger);
	g_free(catch->reason);
	g_free(catch->cause);
	g_free(catch->finding);
	g_free(catch);
}

static int compare_times(const void *a, const void *b)
{
	int64_t first = (*(struct catch *const *)a)->time,
		second = (*(struct catch *const *)b)->time;

	return (first > second) - (first < second);
}

GPtrArray *catches_list(const char *parent)
{
	GPtrArray *catches = g_ptr_array_new_with_free_func(catch_free);
	g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *folder = g_build_filename(parent, name, NULL);
		struct catch *catch =
			g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? NULL : catch_read(folder);

		if (catch)
			g_ptr_array_add(catches, catch);
	}
	g_ptr_array_sort(catches, compare_times);
	return catches;
}

void catches_limit(const char *parent, int64_t count, int64_t bytes)
{
	g_autoptr(GPtrArray) catches = catches_list(parent);

	for (guint i = catches->len; i--;) {
		const struct catch *catch = catches->pdata[i];

		bytes -= folder_size(catch->folder);
		if ((--count < 0 || bytes < 0) && i + 1 < catches->len)
			folder_remove(catch->folder);
	}
}

bool is_watch_folder(const char *path)
{
	g_autofree char *mark = g_build_filename(path, MARK, NULL);

	return g_file_test(mark, G_FILE_TEST_EXISTS);
}

bool mark_watch_folder(const char *path, GError **error)
{
	g_autofree char *mark = g_build_filename(path, MARK, NULL);
	bool is_new;

	return is_watch_folder(path) ||
	       (folder_make(path, &is_new, error) &&
		(g_file_set_contents_full(mark, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
		 fail_errno(error, mark)));
}
