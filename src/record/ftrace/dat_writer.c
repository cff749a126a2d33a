#include "record/ftrace/dat_writer.h"

#include "base/error.h"
#include "dialect/trace_dat.h"
#include "record/ftrace/dump_events.h"

#include <sys/utsname.h>
#include <unistd.h>

/* The probes' own system has a number in its name, which means nothing once the run is over. */
#define PROBE_SYSTEM "ttop"

/* Where one CPU's pages are in the file. */
struct extent {
	uint64_t offset, size;
};

/* Numbers are in this machine's byte order. */
static void put_number(FILE *out, uint64_t value, size_t size)
{
	fwrite((const char *)&value + (G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof value - size : 0),
	       size, 1, out);
}

static void put_string(FILE *out, const char *text)
{
	fwrite(text, strlen(text) + 1, 1, out);
}

/* Takes `text`, and writes it after a length of `size` bytes. */
static void put_text(FILE *out, char *text, size_t size)
{
	put_number(out, strlen(text), size);
	fputs(text, out);
	g_free(text);
}

static void put_top_file(FILE *out, const struct dat_contents *contents, const char *file,
			 size_t size)
{
	put_text(out, instance_read_top(contents->instance, file), size);
}

static void put_format(FILE *out, const struct dat_contents *contents, const char *event)
{
	g_autofree char *file = event_file(event, "format");

	put_top_file(out, contents, file, sizeof(uint64_t));
}

/* A system may be listed many times, so each event gets an entry of its own. */
static void put_formats(FILE *out, const struct dat_contents *contents)
{
	put_number(out, 1, sizeof(uint32_t));
	put_format(out, contents, "ftrace:kernel_stack");
	put_number(out, contents->events->len + 1, sizeof(uint32_t));
	for (guint i = 0; i < contents->events->len; i++) {
		const char *event = contents->events->pdata[i];
		g_autofree char *system = g_strndup(event, strcspn(event, ":"));

		put_string(out, g_str_equal(system, instance_name(contents->instance))
					? PROBE_SYSTEM
					: system);
		put_number(out, 1, sizeof(uint32_t));
		put_format(out, contents, event);
	}
	put_string(out, STATE_DUMP_SYSTEM);
	put_number(out, DUMP_EVENTS, sizeof(uint32_t));
	for (enum dump_event event = 0; event < DUMP_EVENTS; event++)
		put_text(out, dump_format(event), sizeof(uint64_t));
}

static void put_tracing_data(FILE *out, const struct dat_contents *contents)
{
	struct page_shape shape = pages_shape(contents->pages);

	put_string(out, DAT_MAGIC "6");
	put_number(out, G_BYTE_ORDER == G_BIG_ENDIAN, 1);
	put_number(out, shape.long_size, 1);
	put_number(out, shape.size, sizeof(uint32_t));
	put_string(out, "header_page");
	put_top_file(out, contents, "events/header_page", sizeof(uint64_t));
	put_string(out, "header_event");
	put_top_file(out, contents, "events/header_event", sizeof(uint64_t));
	put_formats(out, contents);
	put_text(out, g_strdup(contents->kallsyms ? contents->kallsyms : ""), sizeof(uint32_t));
	put_top_file(out, contents, "printk_formats", sizeof(uint32_t));
	put_top_file(out, contents, "saved_cmdlines", sizeof(uint64_t));
}

static void put_option(FILE *out, enum dat_option id, const char *text)
{
	put_number(out, id, sizeof(uint16_t));
	put_number(out, strlen(text) + 1, sizeof(uint32_t));
	put_string(out, text);
}

/* Returns where the offset of the state dump's instance is to go. */
static off_t put_options(FILE *out, const struct dat_contents *contents)
{
	struct utsname system = { 0 };

	uname(&system);

	g_autofree char *date = g_strdup_printf("0x%" PRIx64, contents->date / MICROSECOND);
	g_autofree char *names = g_strjoin(" ", system.sysname, system.nodename, system.release,
					   system.machine, NULL);

	put_string(out, "options  ");
	put_option(out, DAT_DATE, date);
	put_option(out, DAT_UNAME, names);
	put_option(out, DAT_VERSION, OWN_DAT_VERSION PACKAGE_VERSION);
	put_option(out, DAT_TRACECLOCK, "[mono]");
	put_number(out, DAT_BUFFER, sizeof(uint16_t));
	put_number(out, sizeof(uint64_t) + sizeof STATE_DUMP_SYSTEM, sizeof(uint32_t));

	off_t place = ftello(out);

	put_number(out, 0, sizeof(uint64_t));
	put_string(out, STATE_DUMP_SYSTEM);
	put_number(out, DAT_DONE, sizeof(uint16_t));
	return place;
}

static bool patch(FILE *out, off_t place, const void *data, size_t size)
{
	return fseeko(out, place, SEEK_SET) == 0 && fwrite(data, size, 1, out) == 1 &&
	       fseeko(out, 0, SEEK_END) == 0;
}

static bool copy_cpu(const struct dat_contents *contents, guint cpu, FILE *out)
{
	return pages_copy(contents->pages, cpu, contents->until, out);
}

/* The dump counts as the first CPU's. If its writer was killed, its last page may be cut. */
static bool copy_dump(const struct dat_contents *contents, guint cpu, FILE *out)
{
	size_t size = pages_shape(contents->pages).size;
	g_autofree char *page = g_malloc(size);

	for (off_t at = 0; cpu == 0 && pread(contents->dump, page, size, at) == (ssize_t)size;
	     at += (off_t)size)
		fwrite(page, size, 1, out);
	return true;
}

static bool put_instance(FILE *out, const struct dat_contents *contents,
			 bool (*copy)(const struct dat_contents *, guint, FILE *))
{
	guint count = pages_cpu_count(contents->pages);
	g_autofree struct extent *extents = g_new0(struct extent, count);

	put_string(out, "flyrecord");

	off_t table = ftello(out);

	fwrite(extents, sizeof *extents, count, out);
	put_text(out, g_strdup("[mono]"), sizeof(uint64_t));
	for (size_t left = -(size_t)ftello(out) % pages_shape(contents->pages).size; left; left--)
		putc(0, out);
	for (guint cpu = 0; cpu < count; cpu++) {
		extents[cpu].offset = (uint64_t)ftello(out);
		if (!copy(contents, cpu, out))
			return false;
		extents[cpu].size = (uint64_t)ftello(out) - extents[cpu].offset;
	}
	return patch(out, table, extents, count * sizeof *extents);
}

static bool put_all(FILE *out, const struct dat_contents *contents)
{
	put_tracing_data(out, contents);
	put_number(out, pages_cpu_count(contents->pages), sizeof(uint32_t));

	off_t place = put_options(out, contents);

	return put_instance(out, contents, copy_cpu) &&
	       patch(out, place, &(uint64_t){ (uint64_t)ftello(out) }, sizeof(uint64_t)) &&
	       put_instance(out, contents, copy_dump) && fflush(out) == 0 && !ferror(out);
}

bool dat_write(const char *path, const struct dat_contents *contents, GError **error)
{
	FILE *out = fopen(path, "wxe");

	if (!out)
		return fail_errno(error, path);

	bool good = put_all(out, contents) || fail_errno(error, path);

	return (fclose(out) == 0 || fail_errno(error, path)) && good;
}
