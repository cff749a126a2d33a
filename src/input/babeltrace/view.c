#ifdef HAVE_BABELTRACE2

#include "input/babeltrace/view.h"

#include "base/error.h"
#include "input/ctf/packets.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MAGIC_LITTLE 0xc1fc1fc1U
#define MAGIC_BIG 0xc11ffcc1U

static bool has_magic(const struct trace_file *file)
{
	uint8_t word[4];
	int fd = open(file->path, O_RDONLY | O_CLOEXEC);
	bool whole = fd >= 0 && read_fully(fd, word, sizeof word, 0) == sizeof word;

	if (fd >= 0)
		close(fd);
	return whole && (load_le32(word) == MAGIC_LITTLE || load_le32(word) == MAGIC_BIG);
}

static bool copy_range(int from, int to, int64_t offset, int64_t size)
{
	uint8_t buffer[1 << 16];

	while (size > 0) {
		size_t len =
			read_fully(from, buffer, (size_t)MIN(size, (int64_t)sizeof buffer), offset);

		if (!len || write(to, buffer, len) != (ssize_t)len)
			return false;
		offset += (int64_t)len;
		size -= (int64_t)len;
	}
	return true;
}

static bool copy_whole_packets(const GArray *packets, const char *path)
{
	const struct packet *all = &g_array_index(packets, struct packet, 0);
	int from = open(all->file->path, O_RDONLY | O_CLOEXEC);
	int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	bool good = from >= 0 && to >= 0;

	for (guint i = 0; good && i < packets->len; i++)
		good = all[i].own || copy_range(from, to, all[i].offset, all[i].size);
	if (from >= 0)
		close(from);
	return to >= 0 && close(to) == 0 && good;
}

static bool is_flawless(const GArray *packets)
{
	for (guint i = 0; i < packets->len; i++) {
		const struct packet *packet = &g_array_index(packets, struct packet, i);

		if (packet->own || packet->before || packet->after)
			return false;
	}
	return true;
}

static bool add_file(const struct trace_part *part, const struct trace_file *file, const char *view,
		     struct intake *intake)
{
	g_autoptr(GArray) packets = g_array_new(FALSE, FALSE, sizeof(struct packet));
	g_autofree char *path = g_build_filename(view, file->name, NULL);

	if (part->plan &&
	    packets_scan(part->folder, file, part->plan, packets, intake->progress) != FILE_STREAM)
		return true;
	if (is_flawless(packets))
		return symlink(file->path, path) == 0;
	sources_warn(intake->sources,
		     "%s: damaged; libbabeltrace2 was given its whole packets alone", file->path);
	return copy_whole_packets(packets, path);
}

static bool add_metadata(const struct trace_part *part, const char *view)
{
	static const char signature[] = "/* CTF 1.8";
	g_autofree char *path = g_build_filename(view, "metadata", NULL);
	FILE *file = fopen(path, "wxe");

	if (!file)
		return false;
	/*
	 * Give the library plain text, since it loops for ever on a metadata packet that is cut
	 * short.
	 */
	if (!metadata_is_ctf2(part->text) && !g_str_has_prefix(part->text->str, signature))
		fprintf(file, "%s */\n", signature);
	fputs(part->text->str, file);
	return fclose(file) == 0;
}

char *view_create(const struct trace_part *part, struct intake *intake, GError **error)
{
	const GPtrArray *files = part->folder->files;
	g_autofree char *view = g_build_filename(intake->scratch, "view-XXXXXX", NULL);
	bool good = g_mkdir_with_parents(intake->scratch, 0700) == 0 && g_mkdtemp(view) &&
		    add_metadata(part, view);
	bool uses_magic = false;

	if (part->is_cut)
		sources_warn(intake->sources, "%s: " METADATA_CUT_TEXT, part->folder->metadata);
	for (guint i = 0; i < files->len && !part->plan; i++)
		uses_magic |= has_magic(files->pdata[i]);
	for (guint i = 0; good && i < files->len; i++)
		if (!uses_magic || has_magic(files->pdata[i]))
			good = add_file(part, files->pdata[i], view, intake);
	if (good)
		return g_steal_pointer(&view);
	fail_errno(error, view);
	return NULL;
}

#endif
