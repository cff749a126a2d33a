#include "input/discover.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/lines.h"
#include "base/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_DEPTH 64
#define NAMED_STRANGERS 5
#define MAX_SYSROOT_FILES 20000

struct search {
	struct discovery *discovery;
	GHashTable *visited; /* by device and inode, so that links cannot loop */
	guint traces;        /* found under the current path, including those seen before */
	int enclosing;       /* how many traces the current folder lies in */
	bool saw_file;
	GError *obstacle; /* the first folder that could not be read */
};

struct file_head {
	size_t len;
	uint8_t bytes[HEAD_BYTES];
};

/* The caller frees it. It is empty if the file cannot be read. */
static struct file_head *read_head(const char *path)
{
	struct file_head *head = g_new(struct file_head, 1);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t len = fd >= 0 ? read(fd, head->bytes, sizeof head->bytes) : 0;

	head->len = (size_t)MAX(len, 0);
	if (fd >= 0)
		close(fd);
	return head;
}

static void file_free(void *data)
{
	g_free(((struct trace_file *)data)->path);
	g_free(data);
}

void found_file_free(void *file)
{
	g_free(((struct found_file *)file)->path);
	g_free(file);
}

static void folder_free(void *data)
{
	struct trace_folder *folder = data;

	g_ptr_array_unref(folder->files);
	g_free(folder->metadata);
	g_free(folder->path);
	g_free(folder);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The names in a folder, in order, without hidden ones. NULL if it cannot be read. */
static GPtrArray *list_folder(const char *path)
{
	DIR *folder = opendir(path);

	if (!folder)
		return NULL;
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	/* cppcheck-suppress readdirCalled ; no other thread has this DIR */
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(folder);
	g_ptr_array_sort(names, compare_names);
	return names;
}

static void fingerprint(struct discovery *discovery, const char *path, const struct stat *status)
{
	const int64_t facts[] = { status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
				  status->st_ctim.tv_sec, status->st_ctim.tv_nsec };

	discovery->written_at = MAX(discovery->written_at, status->st_mtim.tv_sec);
	/* Hashes are summed, so that the order in which the paths were given does not matter. */
	discovery->fingerprint +=
		hash_bytes(hash_bytes(0, path, strlen(path)), facts, sizeof facts);
}

static void add_folder(struct discovery *discovery, const char *path, const GPtrArray *names)
{
	struct trace_folder *folder = g_new0(struct trace_folder, 1);
	g_autofree char *real = realpath(path, NULL);

	folder->path = g_strdup(real ? real : path);
	folder->metadata = g_build_filename(folder->path, "metadata", NULL);
	folder->files = g_ptr_array_new_with_free_func(file_free);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *full = g_build_filename(folder->path, names->pdata[i], NULL);
		struct stat status;

		if (stat(full, &status) != 0 || !S_ISREG(status.st_mode))
			continue;
		fingerprint(discovery, full, &status);
		if (g_str_equal(names->pdata[i], "metadata"))
			continue;
		struct trace_file *file = g_new0(struct trace_file, 1);

		file->path = g_steal_pointer(&full);
		file->name = strrchr(file->path, '/') + 1;
		file->size = status.st_size;
		g_ptr_array_add(folder->files, file);
	}
	g_ptr_array_add(discovery->folders, folder);
}

static bool holds_metadata(const char *path)
{
	g_autofree char *metadata = g_build_filename(path, "metadata", NULL);

	return g_file_test(metadata, G_FILE_TEST_IS_REGULAR);
}

static bool first_visit(struct search *search, const struct stat *status)
{
	return g_hash_table_add(
		search->visited,
		g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

/*
 * Whether a file is nm's output, in which a symbol may have spaces for an address, and whose first
 * line may be a file's name.
 */
static bool is_listing(const struct file_head *head)
{
	struct lines *lines = lines_over(head->bytes, head->len);
	const char *line = NULL;

	for (int i = 0; i < 1000 && (line = lines_next(lines)) && (line[0] == ' ' || i == 0) &&
			!g_ascii_isxdigit(line[0]);)
		i++;

	bool matches =
		line && g_regex_match(compiled("^[0-9a-f]{8,16} ([0-9a-f]{8,16} )?[a-zA-Z] [^ ]"),
				      line, 0, NULL);

	lines_close(lines);
	return matches;
}

/* Any file in a sysroot may name functions. Returns how many more may be looked at. */
static int64_t fingerprint_tree(struct discovery *discovery, const char *path, int64_t budget,
				int depth)
{
	g_autoptr(GPtrArray) names = depth < MAX_DEPTH ? list_folder(path) : NULL;

	for (guint i = 0; names && i < names->len && budget-- > 0; i++) {
		g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
		struct stat status;

		if (lstat(inner, &status) == 0 && S_ISDIR(status.st_mode))
			budget = fingerprint_tree(discovery, inner, budget, depth + 1);
		else if (stat(inner, &status) == 0)
			fingerprint(discovery, inner, &status);
	}
	return budget;
}

static void add_path(struct discovery *discovery, GPtrArray *list, const char *path,
		     const struct stat *status)
{
	g_autofree char *real = realpath(path, NULL);

	g_ptr_array_add(list, g_strdup(real ? real : path));
	fingerprint(discovery, list->pdata[list->len - 1], status);
	if (S_ISDIR(status->st_mode))
		discovery->is_unbounded |= fingerprint_tree(discovery, list->pdata[list->len - 1],
							    MAX_SYSROOT_FILES, 0) < 0;
}

static bool add_file(struct discovery *discovery, const char *path, const struct stat *status,
		     const struct file_head *head)
{
	const struct file_format *format = format_of(head->bytes, head->len);

	if (!format)
		return false;
	g_autofree char *real = realpath(path, NULL);
	struct found_file file = { g_strdup(real ? real : path), format };

	fingerprint(discovery, file.path, status);
	g_ptr_array_add(discovery->files, g_memdup2(&file, sizeof file));
	return true;
}

/* A store is no source in a folder. Nor are a report and a watch's notes, which may quote a log. */
static bool is_written_by_ttop(const struct file_head *head)
{
	struct slice text = head_text(head->bytes, head->len);

	return slice_starts(text, "SQLite format 3") || slice_starts(text, "# ttop report: ") ||
	       slice_starts(text, "[catch]");
}

/* Files of views, and SQLite's own, are expected beside a trace and need no warning. */
static bool is_expected(const char *path)
{
	return g_regex_match(compiled("(\\.(sql|db|db-wal|db-shm)|/report\\.md)$"), path, 0, NULL);
}

/* Classifies a file that does not belong to a CTF trace. */
static void consider_file(struct search *search, const char *path, const struct stat *status)
{
	g_autofree struct file_head *head = read_head(path);

	if (g_str_has_suffix(path, "/syms/kallsyms"))
		fingerprint(search->discovery, "kallsyms", status);
	else if (is_listing(head))
		add_path(search->discovery, search->discovery->listings, path, status);
	else if (is_written_by_ttop(head))
		return;
	else if (add_file(search->discovery, path, status, head))
		search->traces++;
	else if (!search->enclosing && !is_expected(path))
		g_ptr_array_add(search->discovery->strangers, g_strdup(path));
}

static void walk(struct search *search, const char *path, int depth, bool in_trace)
{
	struct stat status;

	bool exists = stat(path, &status) == 0;

	if (!exists || !S_ISDIR(status.st_mode)) {
		search->saw_file = true;
		if (exists && S_ISREG(status.st_mode) && !in_trace)
			consider_file(search, path, &status);
		return;
	}
	if (depth && g_str_has_suffix(path, "/sysroot")) {
		add_path(search->discovery, search->discovery->sysroots, path, &status);
		return;
	}

	bool is_trace = holds_metadata(path);

	search->traces += is_trace;
	if (depth > MAX_DEPTH || !first_visit(search, &status))
		return;
	g_autoptr(GPtrArray) names = list_folder(path);

	if (!names) {
		g_ptr_array_add(search->discovery->warnings,
				g_strdup_printf("%s: %s", path, g_strerror(errno)));
		fail_errno(&search->obstacle, path);
		search->traces -= is_trace;
		return;
	}
	if (is_trace)
		add_folder(search->discovery, path, names);
	search->enclosing += is_trace;
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);

		walk(search, inner, depth + 1, is_trace);
	}
	search->enclosing -= is_trace;
}

static bool search_folder(struct search *search, const char *path, GError **error)
{
	g_autoptr(GHashTable) visited =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	*search = (struct search){ .discovery = search->discovery, .visited = visited };
	walk(search, path, 0, false);
	g_autoptr(GError) obstacle = search->obstacle;

	if (search->traces)
		return true;
	if (obstacle)
		return fail(error, ERROR_FAILED, "%s", obstacle->message);
	if (!search->saw_file)
		return fail(error, ERROR_FAILED, "%s: the folder is empty", path);
	return fail(error, ERROR_FAILED,
		    "%s: no trace found: no folder in it has a 'metadata' file, and no file is of "
		    "a known format",
		    path);
}

static bool search_path(struct search *search, const char *path, GError **error)
{
	struct stat status;

	if (stat(path, &status) != 0 || access(path, R_OK) != 0)
		return fail_errno(error, path);
	if (S_ISDIR(status.st_mode))
		return search_folder(search, path, error);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);

	if (g_str_equal(name, "metadata"))
		return search_folder(search, folder, error);

	g_autofree struct file_head *head = S_ISREG(status.st_mode) ? read_head(path) : NULL;

	if (head && add_file(search->discovery, path, &status, head))
		return true;
	if (holds_metadata(folder))
		return fail(error, ERROR_FAILED, "%s: one file of a trace; give its folder, %s",
			    path, folder);
	g_ptr_array_add(search->discovery->strangers, g_strdup(path));
	return fail(error, ERROR_UNSUPPORTED, "%s: %s", path,
		    !head            ? "not a regular file"
		    : status.st_size ? "neither a trace, a log, an archive nor a ttop store"
				     : "the file is empty");
}

static int compare_folders(const void *a, const void *b)
{
	return strverscmp((*(struct trace_folder *const *)a)->path,
			  (*(struct trace_folder *const *)b)->path);
}

static int compare_files(const void *a, const void *b)
{
	return strverscmp((*(struct found_file *const *)a)->path,
			  (*(struct found_file *const *)b)->path);
}

/* Removes duplicates, since one trace may lie under several of the given paths. */
static void drop_repeats(GPtrArray *list, GCompareFunc compare)
{
	g_ptr_array_sort(list, compare);
	for (guint i = list->len; i-- > 1;)
		if (compare(&list->pdata[i - 1], &list->pdata[i]) == 0)
			g_ptr_array_remove_index(list, i);
}

/* A file that is not recognised is an error only if nothing else was given. */
static bool search_paths(struct search *search, const char *const *paths, GError **error)
{
	struct discovery *discovery = search->discovery;
	g_autoptr(GError) stranger = NULL;

	for (; *paths; paths++) {
		g_autofree char *real = realpath(*paths, NULL);
		g_autoptr(GError) cause = NULL;

		if (!search_path(search, *paths, &cause) && !error_is(cause, ERROR_UNSUPPORTED))
			return fail(error, ERROR_FAILED, "%s", cause->message);
		if (!stranger)
			stranger = g_steal_pointer(&cause);
		discovery->identity += real ? hash_bytes(0, real, strlen(real)) : 0;
	}
	return discovery->folders->len || discovery->files->len ||
	       fail(error, ERROR_FAILED, "%s", stranger ? stranger->message : "no trace found");
}

struct discovery *discovery_new(void)
{
	struct discovery *discovery = g_new0(struct discovery, 1);

	discovery->folders = g_ptr_array_new_with_free_func(folder_free);
	discovery->warnings = g_ptr_array_new_with_free_func(g_free);
	discovery->sysroots = g_ptr_array_new_with_free_func(g_free);
	discovery->listings = g_ptr_array_new_with_free_func(g_free);
	discovery->files = g_ptr_array_new_with_free_func(found_file_free);
	discovery->strangers = g_ptr_array_new_with_free_func(g_free);
	discovery->aliases = g_ptr_array_new_with_free_func(g_free);
	return discovery;
}

struct discovery *discover(const char *const *paths, GError **error)
{
	struct discovery *discovery = discovery_new();
	struct search search = { .discovery = discovery };

	if (!search_paths(&search, paths, error)) {
		discovery_free(discovery);
		return NULL;
	}
	drop_repeats(discovery->folders, compare_folders);
	drop_repeats(discovery->files, compare_files);
	discovery->files_fingerprint = discovery->fingerprint;
	discovery->subject =
		g_strdup(discovery->folders->len
				 ? ((const struct trace_folder *)discovery->folders->pdata[0])->path
				 : ((const struct found_file *)discovery->files->pdata[0])->path);
	return discovery;
}

void discovery_extend(struct discovery *discovery, const char *folder)
{
	search_folder(&(struct search){ .discovery = discovery }, folder, NULL);
}

char *discovery_name_strangers(const struct discovery *discovery)
{
	const GPtrArray *paths = discovery->strangers;

	if (!paths->len)
		return NULL;
	GString *names = g_string_new(NULL);

	for (guint i = 0; i < MIN(paths->len, NAMED_STRANGERS); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       strrchr(paths->pdata[i], '/')
					       ? strrchr(paths->pdata[i], '/') + 1
					       : (const char *)paths->pdata[i]);
	if (paths->len > NAMED_STRANGERS)
		g_string_append_printf(names, " and %u more", paths->len - NAMED_STRANGERS);
	return g_string_free(names, FALSE);
}

void discovery_free(struct discovery *discovery)
{
	if (!discovery)
		return;
	g_ptr_array_unref(discovery->folders);
	g_ptr_array_unref(discovery->warnings);
	g_ptr_array_unref(discovery->sysroots);
	g_ptr_array_unref(discovery->listings);
	g_ptr_array_unref(discovery->files);
	g_ptr_array_unref(discovery->strangers);
	g_ptr_array_unref(discovery->aliases);
	g_free(discovery->subject);
	g_free(discovery);
}

bool discovery_prefer(struct discovery *discovery, GPtrArray *list, const char *path,
		      GError **error)
{
	struct stat status;

	if (stat(path, &status) != 0 || access(path, R_OK) != 0)
		return fail_errno(error, path);
	if (S_ISDIR(status.st_mode) != (list == discovery->sysroots))
		return fail(error, ERROR_FAILED, "%s: %s", path,
			    g_strerror(list == discovery->sysroots ? ENOTDIR : EISDIR));
	add_path(discovery, list, path, &status);
	g_ptr_array_insert(list, 0, g_ptr_array_steal_index(list, list->len - 1));
	discovery->identity += hash_bytes(1, list->pdata[0], strlen(list->pdata[0]));
	return true;
}

bool discovery_contains(const struct discovery *discovery, const char *path)
{
	g_autofree char *real = path_nearest_existing(path);

	for (guint i = 0; i < discovery->folders->len; i++) {
		const char *trace =
			((const struct trace_folder *)discovery->folders->pdata[i])->path;

		if (path_is_within(real, trace))
			return true;
	}
	return false;
}
