#include "index/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct cached {
	const char *path;
	int64_t bytes, used_at;
};

int64_t cache_limit = (int64_t)DEFAULT_CACHE_MIB << 20;

char *cache_folder(void)
{
	return g_build_filename(g_get_user_cache_dir(), "ttop", NULL);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *cache_stores(const char *folder)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (strspn(name, "0123456789abcdef") == 16 && g_str_equal(name + 16, ".db"))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

int cache_hold(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return fd;
	flock(fd, LOCK_SH | LOCK_NB);
	/* Many file systems do not keep the time of access up to date by themselves. */
	futimens(fd,
		 (const struct timespec[]){ { .tv_nsec = UTIME_NOW }, { .tv_nsec = UTIME_OMIT } });
	return fd;
}

static int oldest_first(const void *a, const void *b)
{
	return compare_ints(((const struct cached *)a)->used_at,
			    ((const struct cached *)b)->used_at);
}

static bool remove_unless_open(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool is_removed = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && unlink(path) == 0;

	if (fd >= 0)
		close(fd);
	return is_removed;
}

void cache_trim(void)
{
	g_autofree char *folder = cache_folder();
	g_autoptr(GPtrArray) paths = cache_stores(folder);
	g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(struct cached));
	int64_t total = 0;

	for (guint i = 0; i < paths->len; i++) {
		struct stat status;

		if (lstat(paths->pdata[i], &status) != 0 || !S_ISREG(status.st_mode))
			continue;
		total += status.st_size;
		g_array_append_vals(stores,
				    &(struct cached){ paths->pdata[i], status.st_size,
						      status.st_atim.tv_sec * G_USEC_PER_SEC +
							      status.st_atim.tv_nsec / 1000 },
				    1);
	}
	g_array_sort(stores, oldest_first);
	for (guint i = 0; i < stores->len && total > cache_limit; i++) {
		const struct cached *store = &g_array_index(stores, struct cached, i);

		total -= remove_unless_open(store->path) ? store->bytes : 0;
	}
}
