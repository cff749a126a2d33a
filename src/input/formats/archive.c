/*
 * Archives and compressed files. Only folders and regular files are ever made, so no member can
 * lead a later one out of the folder. A link to a file of the archive becomes a hard link.
 */
#include "base/error.h"
#include "input/files/unpack.h"

#define TAR_MAGIC_AT 257

static bool has_magic(const uint8_t *head, size_t len)
{
	static const char *const magics[] = { "\x1f\x8b\x08",     "\3757zXZ",   "\x28\xb5\x2f\xfd",
					      "\x50\x2a\x4d\x18", "PK\x03\x04", "BZh9" };

	for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
		if (len >= strlen(magics[i]) && memcmp(head, magics[i], strlen(magics[i])) == 0)
			return true;
	return len > TAR_MAGIC_AT + 5 && memcmp(head + TAR_MAGIC_AT, "ustar", 5) == 0 &&
	       memchr(head, 0, TAR_MAGIC_AT);
}

#ifdef HAVE_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <unistd.h>

#define BLOCK_BYTES HEAD_BYTES
#define MAX_MEMBERS 1000000
#define LINK_PASSES 4
#define TAR_BLOCK 512

struct extraction {
	struct unpacking *job;
	struct archive *archive;
	GPtrArray *links; /* each target, then its link */
	int64_t refused;
	bool has_hole;
};

/* The path of `name` relative to `base`. NULL if it lies outside the unpacking folder. */
static char *place_of(const struct unpacking *job, const char *base, const char *name)
{
	g_autofree char *joined = g_build_filename(name[0] == '/' ? job->folder : base, name, NULL);
	char *path = g_canonicalize_filename(joined, NULL);

	if (!g_str_has_prefix(path, job->folder) || path[strlen(job->folder)] != '/')
		g_clear_pointer(&path, g_free);
	return path;
}

static bool fail_damaged(const struct extraction *x, GError **error)
{
	const char *cause = archive_error_string(x->archive);

	return fail(error, ERROR_FAILED, "%s, from where the archive is damaged: %s", x->job->path,
		    cause ? cause : "it is cut short");
}

/* Whether a compressed file that begins so is of any use. nm's output begins with an address. */
static bool is_wanted(const char *head, size_t len)
{
	return format_of((const uint8_t *)head, len) ||
	       (len > 1 && g_ascii_isxdigit(head[0]) &&
		g_regex_match_full(compiled("^[0-9a-f]{8,16} "), head, (gssize)len, 0, 0, NULL,
				   NULL));
}

/* With no file to write to, the data still counts against the limit. */
static bool copy_data(struct extraction *x, FILE *out, GError **error)
{
	char block[BLOCK_BYTES];
	la_ssize_t len;

	for (bool is_first = true; (len = archive_read_data(x->archive, block, sizeof block)) > 0;
	     is_first = false) {
		if (!unpacking_spend(x->job, len, error))
			return false;
		if (out && fwrite(block, 1, (size_t)len, out) != (size_t)len)
			return fail_errno(error, x->job->path);
		if (is_first && len == BLOCK_BYTES &&
		    archive_format(x->archive) == ARCHIVE_FORMAT_RAW &&
		    !is_wanted(block, BLOCK_BYTES))
			return true;
	}
	return len == 0 || fail_damaged(x, error);
}

static bool extract(struct extraction *x, struct archive_entry *entry, GError **error)
{
	const char *name = archive_entry_pathname(entry), *hard = archive_entry_hardlink(entry);
	const char *target = hard ? hard : archive_entry_symlink(entry);
	g_autofree char *own = g_path_get_basename(x->job->path);

	if (archive_format(x->archive) == ARCHIVE_FORMAT_RAW)
		name = own;
	if (!target && archive_entry_filetype(entry) != AE_IFREG)
		return true;
	g_autofree char *path = name ? place_of(x->job, x->job->folder, name) : NULL;
	g_autofree char *parent = path ? g_path_get_dirname(path) : NULL;
	bool has_place = parent && g_mkdir_with_parents(parent, 0700) == 0;

	if (has_place && target) {
		g_ptr_array_add(x->links, place_of(x->job, hard ? x->job->folder : parent, target));
		g_ptr_array_add(x->links, g_steal_pointer(&path));
		return true;
	}
	FILE *out = has_place ? fopen(path, "we") : NULL;
	bool good = copy_data(x, out, error);

	x->refused += !out;
	return (!out || fclose(out) == 0 || fail_errno(error, x->job->path)) && good;
}

static bool extract_all(struct extraction *x, GError **error)
{
	struct archive_entry *entry;

	for (int status; (status = archive_read_next_header(x->archive, &entry)) != ARCHIVE_EOF;) {
		/* That block is no header, and the next may be. */
		if (status == ARCHIVE_RETRY) {
			x->has_hole = true;
			if (!unpacking_spend(x->job, TAR_BLOCK, error))
				return false;
			continue;
		}
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return fail_damaged(x, error);
		if (++x->job->members > MAX_MEMBERS)
			return fail(error, ERROR_LIMIT, "%s: more than %d members", x->job->path,
				    MAX_MEMBERS);
		progress_beat(x->job->options->progress);
		if (!extract(x, entry, error))
			return false;
	}
	return !x->has_hole ||
	       fail(error, ERROR_FAILED, "a member of %s, whose header is damaged", x->job->path);
}

/* A link may name another, so this takes several passes. Those that lead nowhere are dropped. */
static void make_links(const GPtrArray *links)
{
	bool has_made = true;

	for (int pass = 0; has_made && pass < LINK_PASSES; pass++) {
		has_made = false;
		for (guint i = 0; i < links->len; i += 2)
			has_made |=
				links->pdata[i] && link(links->pdata[i], links->pdata[i + 1]) == 0;
	}
}

static bool unpack(struct unpacking *job, GError **error)
{
	g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
	struct extraction x = { job, archive_read_new(), links };

	archive_read_support_filter_gzip(x.archive);
	archive_read_support_filter_bzip2(x.archive);
	archive_read_support_filter_xz(x.archive);
	archive_read_support_filter_zstd(x.archive);
	archive_read_support_format_tar(x.archive);
	archive_read_support_format_zip(x.archive);
	archive_read_support_format_raw(x.archive);
	/* Or else a block of zeros would pass for the end. */
	archive_read_set_format_option(x.archive, "tar", "read_concatenated_archives", "1");
	bool good = archive_read_open_filename(x.archive, job->path, BLOCK_BYTES) == ARCHIVE_OK
			    ? extract_all(&x, error)
			    : fail_damaged(&x, error);

	archive_read_free(x.archive);
	make_links(links);
	if (x.refused)
		g_ptr_array_add(job->discovery->warnings,
				g_strdup_printf("%" PRId64
						" of the members of %s, whose names lead "
						"outside it or clash",
						x.refused, job->path));
	return good;
}
#else
static bool unpack(struct unpacking *job, GError **error)
{
	return fail(error, ERROR_UNSUPPORTED,
		    "%s: this ttop was built without libarchive; unpack the archive first",
		    job->path);
}
#endif

const struct file_format format_archive = { "archive", has_magic, .unpack = unpack };
