/*
 * What a perf.data says about its recording: in its header, or in records if it came from a pipe.
 */
#include "input/formats/perf/reader.h"

#include <sys/utsname.h>

enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CLOCK_DATA = 29,
};

#define BUILD_ID_BYTES 20
#define BUILD_ID_ROOM 24
#define MISC_BUILD_ID_SIZE 0x8000
#define UPDATE_NAME 2
#define HEADER_BYTES 8

bool perf_next_record(const struct perf_attrs *attrs, struct scanner *in,
		      struct perf_record *record)
{
	struct scanner rest = *in;

	record->type = perf_u32(attrs, &rest);
	record->misc = (uint16_t)scan_sized(&rest, sizeof(uint16_t), attrs->is_big_endian);

	uint64_t size = scan_sized(&rest, sizeof(uint16_t), attrs->is_big_endian);

	record->body = scan_part(&rest, size - HEADER_BYTES);
	if (rest.bad || !record->type || record->type >= RECORD_TYPES)
		return false;
	*in = rest;
	return true;
}

static struct slice read_string(const struct perf_reader *reader, struct scanner *in)
{
	return perf_text(scan_part(in, perf_u32(&reader->attrs, in)));
}

static void set_text(char **place, struct slice text)
{
	g_free(*place);
	*place = text.len ? slice_dup(text) : NULL;
}

static void read_names(struct perf_reader *reader, struct scanner in)
{
	const struct perf_attrs *attrs = &reader->attrs;
	uint32_t count = perf_u32(attrs, &in), attr_size = perf_u32(attrs, &in);

	for (uint32_t i = 0; i < count && scan_bytes(&in, attr_size) && !in.bad; i++) {
		uint64_t id_count = perf_u32(attrs, &in);
		struct slice name = read_string(reader, &in);
		struct scanner ids = scan_part(&in, id_count * sizeof(uint64_t));
		struct perf_attr *attr = perf_attrs_find(attrs, perf_u64(attrs, &ids));

		if (attr || i < attrs->list->len)
			set_text(attr ? &attr->name
				      : &((struct perf_attr *)attrs->list->pdata[i])->name,
				 name);
	}
}

const char *perf_build_id(const uint8_t *bytes, size_t len)
{
	g_autoptr(GString) hex = g_string_new(NULL);

	for (size_t i = 0; i < MIN(len, BUILD_ID_BYTES); i++)
		g_string_append_printf(hex, "%02x", bytes[i]);
	return hex->len ? g_intern_string(hex->str) : NULL;
}

static void read_build_id(struct perf_reader *reader, struct scanner in, uint64_t misc)
{
	scan_bytes(&in, sizeof(int32_t));

	const uint8_t *id = scan_bytes(&in, BUILD_ID_ROOM);

	if (id)
		perf_tasks_add_build_id(reader->tasks, perf_text(in),
					perf_build_id(id, misc & MISC_BUILD_ID_SIZE
								  ? id[BUILD_ID_BYTES]
								  : BUILD_ID_BYTES));
}

/* These have the headers of records, but with no type. */
static void read_build_ids(struct perf_reader *reader, struct scanner in)
{
	while (scan_bytes(&in, sizeof(uint32_t)) && !in.bad) {
		uint64_t misc = scan_sized(&in, sizeof(uint16_t), reader->attrs.is_big_endian);
		uint64_t size = scan_sized(&in, sizeof(uint16_t), reader->attrs.is_big_endian);

		read_build_id(reader, scan_part(&in, size - HEADER_BYTES), misc);
	}
}

static void read_tracing_data(struct perf_reader *reader G_GNUC_UNUSED,
			      struct scanner in G_GNUC_UNUSED)
{
#ifdef HAVE_LIBTRACEEVENT
	if (reader->tracing.tracepoints)
		return;
	tracing_data_init(&reader->tracing);
	tracepoints_keep_addresses(reader->tracing.tracepoints);
	tracing_data_read_start(&reader->tracing, &in);
	for (enum dat_option part = DAT_HEADER_INFO; part <= DAT_PRINTK && !in.bad; part++)
		tracing_data_read_part(&reader->tracing, part, &in);
#endif
}

static void read_clocks(struct perf_reader *reader, struct scanner in)
{
	scan_bytes(&in, 2 * sizeof(uint32_t));

	uint64_t wall = perf_u64(&reader->attrs, &in);
	int64_t offset = (int64_t)(wall - perf_u64(&reader->attrs, &in));

	if (!in.bad && is_time(offset))
		reader->recording->boot_time = reader->recording->clock_offset = offset;
}

void perf_read_feature(struct perf_reader *reader, uint64_t feature, struct scanner in)
{
	struct source *about = &reader->recording->about;

	if (feature == FEATURE_TRACING_DATA)
		read_tracing_data(reader, in);
	else if (feature == FEATURE_BUILD_ID)
		read_build_ids(reader, in);
	else if (feature == FEATURE_HOSTNAME)
		set_text(&about->hostname, read_string(reader, &in));
	else if (feature == FEATURE_RELEASE)
		set_text(&about->kernel, read_string(reader, &in));
	else if (feature == FEATURE_ARCH)
		set_text(&about->machine, read_string(reader, &in));
	else if (feature == FEATURE_EVENT_DESC)
		read_names(reader, in);
	else if (feature == FEATURE_CLOCK_DATA)
		read_clocks(reader, in);
}

void perf_read_description(struct perf_reader *reader, struct perf_record record)
{
	struct perf_attrs *attrs = &reader->attrs;
	struct scanner in = record.body, sizes = in;

	if (record.type == RECORD_ATTR) {
		perf_u32(attrs, &sizes);

		struct scanner attr = scan_part(&in, perf_u32(attrs, &sizes));

		perf_attrs_add(attrs, attr, in);
	} else if (record.type == RECORD_BUILD_ID) {
		read_build_id(reader, in, record.misc);
	} else if (record.type == RECORD_FEATURE) {
		uint64_t feature = perf_u64(attrs, &in);

		perf_read_feature(reader, feature, in);
	} else if (record.type == RECORD_EVENT_UPDATE && perf_u64(attrs, &in) == UPDATE_NAME) {
		struct perf_attr *attr = perf_attrs_find(attrs, perf_u64(attrs, &in));

		if (attr)
			set_text(&attr->name, perf_text(in));
	}
}

/* The kernel's code is at another address after each boot. */
void perf_use_own_kallsyms(const struct perf_reader *reader)
{
	const struct source *about = &reader->recording->about;
	g_autofree char *line = g_strdup_printf("%" PRIx64 " T _text\n", reader->kernel_start);
	g_autofree char *kallsyms = NULL;
	struct utsname own;

	if (reader->kernel_start && uname(&own) == 0 &&
	    g_strcmp0(own.nodename, about->hostname) == 0 &&
	    g_strcmp0(own.release, about->kernel) == 0 &&
	    g_file_get_contents("/proc/kallsyms", &kallsyms, NULL, NULL) && strstr(kallsyms, line))
		recording_save_kallsyms(reader->recording, kallsyms);
}
