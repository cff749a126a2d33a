/*
 * perf.data, from a file or a pipe. perf copies each CPU's buffer in turn, so the records wait in a
 * queue until none can come before them.
 */
#include "base/error.h"
#include "input/files/mapping.h"
#include "input/files/spikes.h"
#include "input/formats/perf/reader.h"

#include <zstd.h>

#define PIPE_HEADER_BYTES 16
#define SECTION_BYTES 16
#define FEATURE_BITS 256
#define FEATURE_HOSTNAME 3
/* A file that marks no rounds is put in order within this many bytes. */
#define MOST_QUEUED (8 << 20)
#define INFLATED_STEP (256 << 10)
/* After damage, this many records in a row must look right. */
#define TRUSTED_RUN 4

struct queued {
	int64_t time;
	uint32_t offset, size;
};

struct file_reader {
	struct perf_reader perf;
	struct mapped_file file;
	struct bytes records, spare, inflated;
	GArray *queue;
	bool is_unsorted;
	int64_t latest, round_end, cpu; /* `cpu` is that of the last record */
	ZSTD_DStream *zstd;
	struct good_times times;
	bool is_doubting; /* the time of the last record in the queue */
};

static bool has_magic(const uint8_t *head, size_t len)
{
	return len >= 8 && (memcmp(head, "PERFILE2", 8) == 0 || memcmp(head, "2ELIFREP", 8) == 0 ||
			    memcmp(head, "PERFFILE", 8) == 0);
}

static int by_time(const void *a, const void *b)
{
	return compare_ints(((const struct queued *)a)->time, ((const struct queued *)b)->time);
}

static void flush(struct file_reader *reader, int64_t until)
{
	struct queued *all = (void *)reader->queue->data;
	struct bytes old = reader->records;
	guint kept = 0;

	if (reader->is_unsorted)
		g_array_sort(reader->queue, by_time);
	reader->is_unsorted = false;
	reader->records = reader->spare;
	reader->records.len = 0;
	for (guint i = 0; i < reader->queue->len; i++) {
		struct scanner in = scanner_over(old.data + all[i].offset, all[i].size);
		struct perf_record record;

		if (all[i].time > until) {
			all[kept++] = (struct queued){ all[i].time, (uint32_t)reader->records.len,
						       all[i].size };
			bytes_append(&reader->records, in.at, scanner_left(&in));
		} else if (perf_next_record(&reader->perf.attrs, &in, &record)) {
			perf_add_record(&reader->perf, record);
		}
	}
	g_array_set_size(reader->queue, kept);
	reader->spare = old;
}

/* Keeps or drops the last record in the queue. `next` is the time of the one after it, or NONE. */
static void judge_last(struct file_reader *reader, int64_t next)
{
	int64_t time = g_array_index(reader->queue, struct queued, reader->queue->len - 1).time;

	reader->is_doubting = false;
	if (was_spike(&reader->times, next)) {
		g_array_set_size(reader->queue, reader->queue->len - 1);
		flush(reader, reader->times.previous);
		recording_damage(reader->perf.recording, reader->cpu);
		return;
	}
	good_times_add(&reader->times, time);
	reader->latest = MAX(reader->latest, time);
}

/* perf makes up records with no time: for what was there before, and for its last counts. */
static void enqueue(struct file_reader *reader, struct perf_record record, const uint8_t *start)
{
	struct perf_sample sample = { .time = NONE, .cpu = NONE };

	if (record.type == RECORD_SAMPLE)
		perf_read_sample(&reader->perf.attrs, record.body, &sample);
	else
		perf_read_trailer(&reader->perf.attrs, record.body, &sample);

	bool has_time = sample.time > 0 && is_time(sample.time);

	if (G_UNLIKELY(reader->is_doubting))
		judge_last(reader, sample.time);
	if (G_UNLIKELY(!has_time) && record.type == RECORD_SAMPLE && sample.time != NONE &&
	    sample.time && reader->times.count) {
		recording_damage(reader->perf.recording, reader->cpu);
		return;
	}

	struct queued queued = { has_time ? sample.time : reader->latest,
				 (uint32_t)reader->records.len,
				 (uint32_t)(record.body.end - start) };

	reader->cpu = MAX(sample.cpu, NO_CPU);
	reader->is_unsorted |= queued.time < reader->latest;
	bytes_append(&reader->records, start, queued.size);
	g_array_append_val(reader->queue, queued);
	reader->is_doubting = has_time && is_far_out(&reader->times, queued.time);
	if (reader->is_doubting)
		return;
	if (has_time)
		good_times_add(&reader->times, queued.time);
	reader->latest = MAX(reader->latest, queued.time);
	if (reader->records.len < MOST_QUEUED)
		return;
	g_array_sort(reader->queue, by_time);
	flush(reader, g_array_index(reader->queue, struct queued, reader->queue->len / 2).time);
}

/* What the round before this one reached is now complete. */
static void take_record(struct file_reader *reader, struct perf_record record, const uint8_t *start)
{
	progress_beat(reader->perf.recording->intake->progress);
	if (record.type < RECORD_ATTR) {
		enqueue(reader, record, start);
	} else if (record.type == RECORD_FINISHED_ROUND) {
		if (reader->is_doubting)
			judge_last(reader, NONE);
		flush(reader, reader->round_end);
		reader->round_end = reader->latest;
	} else {
		perf_read_description(&reader->perf, record);
	}
}

/* The compressed records are pieces of one stream, and a record may lie across two. */
static bool decompress_records(struct file_reader *reader, struct scanner packed)
{
	ZSTD_inBuffer in = { packed.at, scanner_left(&packed), 0 };
	struct bytes *inflated = &reader->inflated;

	reader->zstd = reader->zstd ? reader->zstd : ZSTD_createDStream();
	for (bool is_full = true; is_full || in.pos < in.size;) {
		ZSTD_outBuffer out = { bytes_reserve(inflated, INFLATED_STEP), INFLATED_STEP, 0 };

		if (ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &in)))
			return false;
		is_full = out.pos == out.size;

		struct scanner rest = scanner_over(inflated->data, inflated->len + out.pos);
		struct perf_record record;

		for (const uint8_t *start = rest.at;
		     perf_next_record(&reader->perf.attrs, &rest, &record); start = rest.at)
			take_record(reader, record, start);
		inflated->len = scanner_left(&rest);
		memmove(inflated->data, rest.at, inflated->len);
		if (inflated->len > UINT16_MAX)
			return false;
	}
	return true;
}

static void note_damage(struct file_reader *reader)
{
	reader->is_doubting = false;
	flush(reader, FOREVER);
	recording_damage(reader->perf.recording, reader->cpu);
}

static bool starts_records(const struct file_reader *reader, struct scanner in)
{
	struct perf_record record;
	struct perf_sample sample;

	for (int count = 0; count < TRUSTED_RUN && scanner_left(&in); count++)
		if (!perf_next_record(&reader->perf.attrs, &in, &record) ||
		    (!count && (record.type != RECORD_SAMPLE ||
				!perf_read_sample(&reader->perf.attrs, record.body, &sample))))
			return false;
	return true;
}

/*
 * Two kinds of record are followed by data that their size leaves out. False if all else is lost.
 */
static bool read_record(struct file_reader *reader, struct scanner *in, struct perf_record record,
			const uint8_t *start)
{
	const struct perf_attrs *attrs = &reader->perf.attrs;

	if (record.type == RECORD_TRACING_DATA)
		perf_read_feature(&reader->perf, FEATURE_TRACING_DATA,
				  scan_part(in, perf_u32(attrs, &record.body)));
	else if (record.type == RECORD_AUXTRACE)
		scan_bytes(in, perf_u64(attrs, &record.body));
	else if (record.type == RECORD_COMPRESSED)
		return decompress_records(reader, record.body);
	else if (record.type == RECORD_COMPRESSED2)
		return decompress_records(reader,
					  scan_part(&record.body, perf_u64(attrs, &record.body)));
	else
		take_record(reader, record, start);
	return !in->bad;
}

static void read_records(struct file_reader *reader, struct scanner in, bool is_cut)
{
	while (scanner_left(&in)) {
		const uint8_t *start = in.at;
		struct perf_record record;

		mapped_file_advance(&reader->file, start);
		if (perf_next_record(&reader->perf.attrs, &in, &record)) {
			if (read_record(reader, &in, record, start))
				continue;
			is_cut = true;
			break;
		}
		note_damage(reader);
		do
			in.at += MIN(sizeof(uint32_t), scanner_left(&in));
		while (!starts_records(reader, in));
	}
	flush(reader, FOREVER);
	if (is_cut)
		note_damage(reader);
}

/* As much of it as the file has. */
static struct scanner read_section(const struct file_reader *reader, struct scanner *in,
				   bool *is_cut)
{
	struct scanner section = mapped_file_from(&reader->file, perf_u64(&reader->perf.attrs, in));
	uint64_t size = perf_u64(&reader->perf.attrs, in);

	*is_cut |= size > scanner_left(&section) || in->bad;
	return scan_part(&section, MIN(size, scanner_left(&section)));
}

/* The bits are in longs of the machine that wrote them. Every file has the host's name. */
static void read_features(struct file_reader *reader, struct scanner bits, struct scanner sections)
{
	const struct perf_attrs *attrs = &reader->perf.attrs;
	struct scanner first = bits;
	size_t width = perf_u64(attrs, &first) >> FEATURE_HOSTNAME & 1 ? sizeof(uint64_t)
								       : sizeof(uint32_t);
	uint64_t word = 0;

	for (uint64_t feature = 0; feature < FEATURE_BITS; feature++, word >>= 1) {
		bool is_cut = false;

		if (feature % (width * CHAR_BIT) == 0)
			word = scan_sized(&bits, width, attrs->is_big_endian);
		if (!(word & 1))
			continue;

		struct scanner section = read_section(reader, &sections, &is_cut);

		if (!is_cut || feature == FEATURE_TRACING_DATA)
			perf_read_feature(&reader->perf, feature, section);
	}
}

/* A perf that was killed has left the size of its data at 0, and written nothing after that. */
static void read_sections(struct file_reader *reader, struct scanner header)
{
	struct perf_attrs *attrs = &reader->perf.attrs;
	uint64_t attr_size = perf_u64(attrs, &header);
	bool is_cut = false, ignored = false;
	struct scanner list = read_section(reader, &header, &ignored), place = header;
	struct scanner data = read_section(reader, &header, &is_cut);

	while (attr_size > SECTION_BYTES && scanner_left(&list) >= attr_size) {
		struct scanner attr = scan_part(&list, attr_size - SECTION_BYTES);

		perf_attrs_add(attrs, attr, read_section(reader, &list, &ignored));
	}
	scan_bytes(&header, SECTION_BYTES);
	if (!scanner_left(&data)) {
		data = mapped_file_from(&reader->file, perf_u64(attrs, &place));
		is_cut = true;
	} else if (!is_cut) {
		read_features(
			reader, header,
			mapped_file_from(&reader->file, (uint64_t)(data.end - reader->file.data)));
	}
	read_records(reader, data, is_cut);
}

static void read_all(struct file_reader *reader)
{
	struct perf_reader *perf = &reader->perf;
	struct scanner in = mapped_file_from(&reader->file, 0);

	perf->attrs.is_big_endian = scan_byte(&in) == '2';
	scan_bytes(&in, sizeof(uint64_t) - 1);

	uint64_t size = perf_u64(&perf->attrs, &in);

	if (size == PIPE_HEADER_BYTES)
		read_records(reader, in, false);
	else
		read_sections(reader,
			      scan_part(&in, MIN(size - PIPE_HEADER_BYTES, scanner_left(&in))));
	perf->recording->about.is_kernel = true;
	perf->recording->is_wall_clock =
		perf->attrs.list->len &&
		((const struct perf_attr *)perf->attrs.list->pdata[0])->is_wall_clock;
	perf_use_own_kallsyms(perf);
}

static bool read_file(struct recording *recording, GError **error)
{
	g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(struct queued));
	g_autoptr(GString) maps = g_string_new(NULL);
	struct file_reader reader = { .queue = queue, .cpu = NO_CPU };

	if (!mapped_file_open(&reader.file, recording->path, error))
		return false;
	reader.perf =
		(struct perf_reader){ recording, perf_attrs_new(), perf_tasks_new(), .maps = maps };
	read_all(&reader);
#ifdef HAVE_LIBTRACEEVENT
	if (reader.perf.tracing.tracepoints)
		tracing_data_clear(&reader.perf.tracing);
#endif
	perf_attrs_clear(&reader.perf.attrs);
	perf_tasks_free(reader.perf.tasks);
	bytes_clear(&reader.perf.packed);
	bytes_clear(&reader.records);
	bytes_clear(&reader.spare);
	bytes_clear(&reader.inflated);
	ZSTD_freeDStream(reader.zstd);
	mapped_file_close(&reader.file);
	return true;
}

const struct file_format format_perf_data = { "perf", has_magic, .read = read_file };
