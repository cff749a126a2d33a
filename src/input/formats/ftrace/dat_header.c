#include "input/formats/ftrace/dat_header.h"

#ifdef HAVE_LIBTRACEEVENT

#include "base/error.h"
#include "event/event.h"

#define LARGEST_BLOCK (64 << 20)
#define SMALLEST_PAGE 512
#define LARGEST_PAGE (1 << 20)
#define LABEL_BYTES 10
#define MAX_SECTIONS 4096
#define SECTION_COMPRESSED 1

struct reading {
	struct dat_header *header;
	const struct mapped_file *file;
	int version;
	uint64_t cpus;
	GHashTable *visited; /* the offsets of sections, as keys */
	GArray *instances;   /* in version 6: their offsets */
};

static uint64_t number(const struct reading *reading, struct scanner *in, size_t size)
{
	return tracing_data_number(&reading->header->tracing, in, size);
}

bool dat_decompress(const struct dat_header *header, struct scanner *in, struct bytes *out)
{
	uint64_t packed = tracing_data_number(&header->tracing, in, sizeof(uint32_t));
	uint64_t size = tracing_data_number(&header->tracing, in, sizeof(uint32_t));
	struct scanner block = scan_part(in, packed);

	return !in->bad && size <= LARGEST_BLOCK &&
	       decompress(header->compression, block, size, out);
}

static void add_stream(struct dat_header *header, struct dat_stream stream)
{
	if (stream.size && stream.cpu < MAX_CPUS && stream.page_size >= SMALLEST_PAGE &&
	    stream.page_size <= LARGEST_PAGE)
		g_array_append_val(header->streams, stream);
}

static void read_buffer(const struct reading *reading, struct scanner *in)
{
	struct scanner section =
		mapped_file_from(reading->file, number(reading, in, sizeof(uint64_t)));
	struct dat_stream stream = { 0 };

	scan_bytes(&section, sizeof(uint16_t));
	stream.is_compressed = number(reading, &section, sizeof(uint16_t)) & SECTION_COMPRESSED;
	scan_string(in);
	g_free(reading->header->clock);
	reading->header->clock = g_strdup(scan_string(in));
	stream.page_size = number(reading, in, sizeof(uint32_t));
	for (uint64_t left = number(reading, in, sizeof(uint32_t)); left && !in->bad; left--) {
		stream.cpu = (int64_t)number(reading, in, sizeof(uint32_t));
		stream.offset = number(reading, in, sizeof(uint64_t));
		stream.size = number(reading, in, sizeof(uint64_t));
		add_stream(reading->header, stream);
	}
}

/*
 * Each CPU has its times, its offsets and then its scales, which only matter within a guest's TSC.
 */
static void read_time_shifts(const struct reading *reading, struct scanner *in)
{
	scan_bytes(in, sizeof(uint64_t) + sizeof(uint32_t));
	for (uint64_t left = number(reading, in, sizeof(uint32_t)); left && !in->bad; left--) {
		uint64_t len = number(reading, in, sizeof(uint32_t)) * sizeof(uint64_t);
		struct scanner times = scan_part(in, len), offsets = scan_part(in, len);
		GArray *shifts = g_array_new(FALSE, FALSE, sizeof(struct time_shift));

		scan_bytes(in, len);
		while (scanner_left(&times) && !in->bad) {
			struct time_shift shift = { (int64_t)number(reading, &times,
								    sizeof(uint64_t)) };

			shift.offset = (int64_t)number(reading, &offsets, sizeof(uint64_t));
			g_array_append_val(shifts, shift);
		}
		g_ptr_array_add(reading->header->shifts, shifts);
	}
}

static void read_section(struct reading *reading, uint64_t offset);

static void read_option(struct reading *reading, uint64_t id, struct scanner in)
{
	struct dat_header *header = reading->header;
	g_autofree char *text = g_strndup((const char *)in.at, scanner_left(&in));

	if (id == DAT_DATE) {
		header->date = (int64_t)(g_ascii_strtoull(text, NULL, 0) * MICROSECOND);
	} else if (id == DAT_OFFSET) {
		header->offset = wrapping_add(header->offset, g_ascii_strtoll(text, NULL, 0));
	} else if (id == DAT_UNAME && !header->uname) {
		header->uname = g_steal_pointer(&text);
	} else if (id == DAT_VERSION) {
		header->is_own = g_str_has_prefix(text, OWN_DAT_VERSION);
	} else if (id == DAT_TSC2NSEC) {
		header->tsc_multiplier = (uint32_t)number(reading, &in, sizeof(uint32_t));
		header->tsc_shift = number(reading, &in, sizeof(uint32_t)) % 64;
	} else if (id == DAT_TIME_SHIFT) {
		read_time_shifts(reading, &in);
	} else if (id == DAT_BUFFER && reading->version == 6) {
		g_array_append_vals(reading->instances,
				    &(uint64_t){ number(reading, &in, sizeof(uint64_t)) }, 1);
	} else if (id == DAT_BUFFER) {
		read_buffer(reading, &in);
	} else if (reading->version == 7 &&
		   (id == DAT_DONE || (id >= DAT_HEADER_INFO && id <= DAT_CMDLINES))) {
		read_section(reading, number(reading, &in, sizeof(uint64_t)));
	}
}

static void read_options(struct reading *reading, struct scanner *in)
{
	for (uint64_t id = 1; id != DAT_DONE && !in->bad;) {
		id = number(reading, in, sizeof(uint16_t));
		if (id != DAT_DONE || reading->version == 7)
			read_option(reading, id,
				    scan_part(in, number(reading, in, sizeof(uint32_t))));
	}
}

struct section {
	uint64_t id, size;
	bool is_compressed;
	struct scanner rest; /* of the file, from its data on */
};

static struct section section_at(const struct reading *reading, uint64_t offset)
{
	struct section section = { .rest = mapped_file_from(reading->file, offset) };

	section.id = number(reading, &section.rest, sizeof(uint16_t));
	section.is_compressed =
		number(reading, &section.rest, sizeof(uint16_t)) & SECTION_COMPRESSED;
	scan_bytes(&section.rest, sizeof(uint32_t));
	section.size = number(reading, &section.rest, sizeof(uint64_t));
	return section;
}

static void read_section(struct reading *reading, uint64_t offset)
{
	struct section section = section_at(reading, offset);
	struct scanner in = scan_part(&section.rest, section.size);
	struct bytes plain = { 0 };
	bool is_part = section.id >= DAT_HEADER_INFO && section.id <= DAT_CMDLINES;

	if (!offset || section.rest.bad || !(is_part || section.id == DAT_DONE) ||
	    g_hash_table_size(reading->visited) == MAX_SECTIONS ||
	    !g_hash_table_add(reading->visited, GSIZE_TO_POINTER(offset)))
		return;
	if (section.is_compressed)
		in = dat_decompress(reading->header, &in, &plain)
			     ? scanner_over(plain.data, plain.len)
			     : scanner_over(NULL, 0);
	if (is_part)
		tracing_data_read_part(&reading->header->tracing, (enum dat_option)section.id, &in);
	else
		read_options(reading, &in);
	bytes_clear(&plain);
}

/* The options that list the buffers come last, so a file that is cut short has to do without. */
static void salvage_sections(struct reading *reading, uint64_t offset)
{
	size_t page = reading->header->tracing.page_size;

	for (int count = 0; count < MAX_SECTIONS && page; count++) {
		struct section section = section_at(reading, offset);
		uint64_t start = (uint64_t)(section.rest.at - reading->file->data);
		uint64_t aligned = (start + page - 1) / page * page;

		if (section.rest.bad)
			return;
		read_section(reading, offset);
		if (section.id == DAT_BUFFER)
			add_stream(reading->header,
				   (struct dat_stream){ NONE, aligned,
							section.size > aligned - start
								? section.size - (aligned - start)
								: UINT32_MAX,
							page, section.is_compressed });
		if (section.size > scanner_left(&section.rest))
			return;
		offset = start + section.size;
	}
}

static bool read_version_7(struct reading *reading, struct scanner *in, const char *path,
			   GError **error)
{
	const char *name = scan_string(in);

	if (!in->bad && !has_word("none zlib zstd", slice_of(name)))
		return fail(error, ERROR_UNSUPPORTED,
			    "%s: it is compressed with %s, not zlib or zstd", path, name);
	reading->header->compression =
		g_str_equal(name, "zstd") ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
	scan_string(in);
	read_section(reading, number(reading, in, sizeof(uint64_t)));
	if (!reading->header->streams->len)
		salvage_sections(reading, (uint64_t)(in->at - reading->file->data));
	return true;
}

static bool has_label(struct scanner *in, const char *label)
{
	return scanner_left(in) >= LABEL_BYTES && memcmp(in->at, label, LABEL_BYTES) == 0 &&
	       scan_bytes(in, LABEL_BYTES);
}

/* The list of clocks that may follow has the one in use in brackets. */
static void read_flyrecord(const struct reading *reading, struct scanner in)
{
	if (!has_label(&in, "flyrecord"))
		return;
	for (uint64_t cpu = 0; cpu < reading->cpus && !in.bad; cpu++) {
		uint64_t offset = number(reading, &in, sizeof(uint64_t));

		add_stream(reading->header,
			   (struct dat_stream){ (int64_t)cpu, offset,
						number(reading, &in, sizeof(uint64_t)),
						reading->header->tracing.page_size });
	}

	struct scanner clocks = scan_part(&in, number(reading, &in, sizeof(uint64_t)));
	g_autofree char *text =
		g_strndup((const char *)clocks.at, MIN(scanner_left(&clocks), SMALLEST_PAGE));
	const char *chosen = strchr(text, '[');

	if (chosen && !reading->header->clock)
		reading->header->clock = g_strndup(chosen + 1, strcspn(chosen + 1, "]"));
}

static bool read_version_6(struct reading *reading, struct scanner *in, const char *path,
			   GError **error)
{
	for (enum dat_option part = DAT_HEADER_INFO; part <= DAT_CMDLINES; part++)
		tracing_data_read_part(&reading->header->tracing, part, in);
	reading->cpus = number(reading, in, sizeof(uint32_t));
	if (has_label(in, "options  "))
		read_options(reading, in);
	if (has_label(in, "latency  "))
		return fail(
			error, ERROR_UNSUPPORTED,
			"%s: it holds a latency tracer's text; open what 'trace-cmd report' prints",
			path);
	read_flyrecord(reading, *in);
	for (guint i = 0; i < reading->instances->len; i++)
		read_flyrecord(reading,
			       mapped_file_from(reading->file,
						g_array_index(reading->instances, uint64_t, i)));
	return true;
}

bool dat_header_read(struct dat_header *header, const struct mapped_file *file, const char *path,
		     GError **error)
{
	g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct reading reading = { header, file, .visited = visited, .instances = instances };
	struct scanner in = mapped_file_from(file, 0);

	*header = (struct dat_header){
		.streams = g_array_new(FALSE, FALSE, sizeof(struct dat_stream)),
		.shifts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)
	};
	tracing_data_init(&header->tracing);

	const char *version = tracing_data_read_start(&header->tracing, &in);

	if (!in.bad && !has_word("6 7", slice_of(version)))
		return fail(error, ERROR_UNSUPPORTED, "%s: a trace.dat of version %s, not 6 or 7",
			    path, version);
	reading.version = *version - '0';
	if (!(reading.version == 7 ? read_version_7 : read_version_6)(&reading, &in, path, error))
		return false;
	return header->streams->len || !in.bad ||
	       fail(error, ERROR_FAILED, "%s: it is damaged or cut short before its first event",
		    path);
}

void dat_header_clear(struct dat_header *header)
{
	tracing_data_clear(&header->tracing);
	g_array_unref(header->streams);
	g_ptr_array_unref(header->shifts);
	g_free(header->uname);
	g_free(header->clock);
}

/* The offset moves evenly from one measurement to the next. */
static int64_t shift_at(const GArray *shifts, int64_t ts)
{
	const struct time_shift *all = (const void *)shifts->data;
	guint low = 0;

	for (guint high = shifts->len; low + 1 < high;) {
		guint middle = (low + high) / 2;

		*(all[middle].ts <= ts ? &low : &high) = middle;
	}
	if (low + 1 >= shifts->len || ts <= all[low].ts || ts >= all[low + 1].ts)
		return shifts->len ? all[low].offset : 0;

	double share = (double)wrapping_sub(ts, all[low].ts) /
		       (double)wrapping_sub(all[low + 1].ts, all[low].ts);
	double change = (double)wrapping_sub(all[low + 1].offset, all[low].offset) * share;

	return wrapping_add(all[low].offset, (int64_t)CLAMP(change, -1e18, 1e18));
}

int64_t dat_time(const struct dat_header *header, int64_t cpu, uint64_t raw)
{
	if (G_UNLIKELY(cpu >= 0 && cpu < header->shifts->len))
		raw += (uint64_t)shift_at(header->shifts->pdata[cpu], (int64_t)raw);
	if (G_UNLIKELY(header->tsc_multiplier))
		raw = (raw >> header->tsc_shift) * header->tsc_multiplier +
		      ((raw & ((UINT64_C(1) << header->tsc_shift) - 1)) * header->tsc_multiplier >>
		       header->tsc_shift);
	return wrapping_add((int64_t)raw, header->offset);
}

#endif
