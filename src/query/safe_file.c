#include "query/safe_file.h"

#include "base/error.h"
#include "base/paths.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The protected files and folders, with symbolic links resolved. */
static GSList *inputs, *sysroots;

static GSList *with_path(GSList *list, const char *path)
{
	char *real = path ? realpath(path, NULL) : NULL;

	return real ? g_slist_prepend(list, real) : list;
}

void save_protect(const char *file_or_trace)
{
	inputs = with_path(inputs, file_or_trace);
}

void save_protect_binaries(const char *sysroot)
{
	sysroots = with_path(sysroots, sysroot);
}

static bool is_within_any(const char *path, const GSList *folders)
{
	for (; folders; folders = folders->next)
		if (path_is_within(path, folders->data))
			return true;
	return false;
}

static bool is_binary(const char *path)
{
	char magic[4];
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool is_elf = fd >= 0 && read(fd, magic, sizeof magic) == sizeof magic &&
		      memcmp(magic, "\177ELF", sizeof magic) == 0;

	if (fd >= 0)
		close(fd);
	return is_elf;
}

/* Whether `path` lies in one of the store's traces, which even a saved store remembers. */
static bool is_in_source(struct store *store, const char *path)
{
	const struct source_row *source;

	for (int64_t id = 0; (source = catalog_row(store->catalog, ROWS_SOURCES, id)); id++)
		if (path_is_within(path, store_string_or(store, source->path, "?")))
			return true;
	return false;
}

static bool check_place(struct store *store, const char *path, const char *target, GError **error)
{
	g_autofree char *own = realpath(store->path, NULL);

	if (g_strcmp0(target, own) == 0)
		return fail(error, ERROR_FAILED, "%s: that is the store", path);
	if (is_in_source(store, target) || is_within_any(target, inputs) ||
	    (is_within_any(target, sysroots) && is_binary(target)))
		return fail(error, ERROR_FAILED,
			    "%s: ttop never writes inside a trace, or over a file that it reads",
			    path);
	return true;
}

struct saving {
	struct store *store;
	const char *path;
	file_writer write;
	void *data;
};

/* Closes `fd`. */
static bool write_to(const struct saving *saving, int fd, GError **error)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		return fail_errno(error, saving->path);
	bool good = saving->write(saving->data, saving->store, file, error) && !ferror(file);

	return (fclose(file) == 0 && good) || fail_errno(error, saving->path);
}

/*
 * Gives the new file the old one's owner and mode. Only root may change the owner. If the group
 * cannot be kept either, the file's new group gets no rights.
 */
static void copy_rights(int fd, const struct stat *old)
{
	bool has_group = fchown(fd, old->st_uid, old->st_gid) == 0 ||
			 fchown(fd, (uid_t)-1, old->st_gid) == 0;

	fchmod(fd, old->st_mode & (has_group ? 0777 : 0707));
}

/* `old` is NULL for a new file. */
static bool write_and_rename(const struct saving *saving, const char *target,
			     const struct stat *old, GError **error)
{
	g_autofree char *draft = g_strconcat(target, ".XXXXXX", NULL);
	int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, old ? 0600 : 0666);

	if (fd < 0)
		return fail_errno(error, saving->path);
	if (old)
		copy_rights(fd, old);
	if (write_to(saving, fd, error) && rename(draft, target) == 0)
		return true;
	fail_errno(error, saving->path);
	unlink(draft);
	return false;
}

bool save_file(struct store *store, const char *path, enum save_mode mode, file_writer write,
	       void *data, GError **error)
{
	const struct saving saving = { store, path, write, data };
	g_autofree char *target = path_follow(path, error);
	struct stat old;

	if (!target || !check_place(store, path, target, error))
		return false;
	if (lstat(target, &old) != 0)
		return write_and_rename(&saving, target, NULL, error);
	/*
	 * path_follow() has resolved every link but those below /proc, which are open descriptors.
	 */
	if (mode == SAVE_STREAMING &&
	    (S_ISFIFO(old.st_mode) || S_ISCHR(old.st_mode) || S_ISLNK(old.st_mode)))
		return write_to(&saving, open(target, O_WRONLY | O_APPEND | O_CLOEXEC), error);
	if (!S_ISREG(old.st_mode))
		return fail(error, ERROR_FAILED, "%s: not a regular file", path);
	if (mode == SAVE_NEW)
		return fail(error, ERROR_FAILED, "%s exists; a ! after the command replaces a file",
			    path);
	return write_and_rename(&saving, target, &old, error);
}
