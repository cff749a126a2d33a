#include "index/draft.h"

#include "base/error.h"
#include "store/store.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX ".ttop-draft-"

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
			int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	remove(path);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int open_folder(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/*
 * A draft is locked before its store is made, so one with a store and no lock has lost its owner.
 */
static bool sweep(const char *path)
{
	struct stat status;
	int fd = open_folder(path);
	bool is_orphan = fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
			 faccessat(fd, "store.db", F_OK, 0) == 0 &&
			 flock(fd, LOCK_EX | LOCK_NB) == 0;

	if (is_orphan)
		remove_tree(path);
	if (fd >= 0)
		close(fd);
	return is_orphan;
}

int drafts_sweep(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	int count = 0;

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		count += g_str_has_prefix(name, PREFIX) && sweep(path);
	}
	return count;
}

struct draft *draft_new(const char *destination, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(destination);
	g_autofree char *folder = g_build_filename(parent, PREFIX "XXXXXX", NULL);

	drafts_sweep(parent);
	if (!g_mkdtemp(folder)) {
		fail_errno(error, parent);
		return NULL;
	}
	struct draft *draft = g_new0(struct draft, 1);

	draft->folder = g_steal_pointer(&folder);
	draft->path = g_build_filename(draft->folder, "store.db", NULL);
	draft->scratch = g_build_filename(draft->folder, "scratch", NULL);
	draft->lock = open_folder(draft->folder);
	flock(draft->lock, LOCK_EX);
	int fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0 && close(fd) == 0)
		return draft;
	fail_errno(error, parent);
	draft_free(draft);
	return NULL;
}

bool draft_publish(const struct draft *draft, const char *destination, GError **error)
{
	return store_settle(draft->path, error) &&
	       (rename(draft->path, destination) == 0 || fail_errno(error, destination));
}

void draft_free(struct draft *draft)
{
	if (!draft)
		return;
	remove_tree(draft->folder);
	close(draft->lock);
	g_free(draft->scratch);
	g_free(draft->path);
	g_free(draft->folder);
	g_free(draft);
}
