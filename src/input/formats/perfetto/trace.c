/* Perfetto's protobuf: a list of packets, some of which may hold more, compressed. */
#include "base/decompress.h"
#include "input/files/mapping.h"
#include "input/formats/perfetto/kernel.h"
#include "input/formats/perfetto/programs.h"

#define PACKET_TAG 0x0a
#define MOST_INFLATED (32 << 20)
/*
 * A file is taken for a trace, and reading resumes after damage, if this many packets look right.
 */
#define TRUSTED_RUN 4

enum {
	PACKET_BUNDLE = 1,
	PACKET_SYSTEM = 45,
	PACKET_COMPRESSED = 50,
	SYSTEM_UNAME = 1,
	UNAME_RELEASE = 3,
	UNAME_MACHINE = 4,
};

struct reader {
	struct recording *recording;
	struct sequences sequences;
	struct perfetto_kernel kernel;
	struct perfetto_programs programs;
};

static bool is_message(struct scanner in)
{
	for (struct wire_field field; wire_next(&in, &field);)
		continue;
	return !in.bad;
}

static bool next_packet(struct scanner *in, struct scanner *packet)
{
	struct scanner rest = *in;
	struct wire_field field;

	if (!scanner_left(in) || *in->at != PACKET_TAG || !wire_next(&rest, &field) ||
	    !is_message(field.body))
		return false;
	*packet = field.body;
	*in = rest;
	return true;
}

/* How many packets in a row there are, up to TRUSTED_RUN. Moves `in` past them. */
static int count_packets(struct scanner *in)
{
	struct scanner packet;
	int count = 0;

	while (count < TRUSTED_RUN && next_packet(in, &packet) && scanner_left(&packet))
		count++;
	return count;
}

/* The format has no magic number, and its first byte is a newline. Text has no control codes. */
static bool has_magic(const uint8_t *head, size_t len)
{
	struct scanner in = scanner_over(head, len);
	bool is_text = true;

	for (size_t i = 0; i < MIN(len, 64); i++)
		is_text &= head[i] >= ' ' || g_ascii_isspace(head[i]) || head[i] == 0x1b;
	if (is_text || head[0] != PACKET_TAG)
		return false;

	int count = count_packets(&in);
	bool is_at_packet = !scanner_left(&in) || scan_byte(&in) == PACKET_TAG;

	return count == TRUSTED_RUN ||
	       (is_at_packet && (count || wire_varint(&in) > scanner_left(&in)) &&
		(count || len == HEAD_BYTES));
}

static void read_packets(struct reader *reader, struct scanner in, struct mapped_file *file);

static bool keep_inflated(void *bytes, const uint8_t *block, size_t len)
{
	bytes_append(bytes, block, len);
	return ((struct bytes *)bytes)->len <= MOST_INFLATED;
}

static void read_compressed(struct reader *reader, struct scanner in)
{
	struct bytes inflated = { 0 };

	if (!inflate_stream(in, keep_inflated, &inflated))
		recording_damage(reader->recording, NO_CPU);
	read_packets(reader, scanner_over(inflated.data, inflated.len), NULL);
	bytes_clear(&inflated);
}

static void read_system(struct source *about, struct scanner uname)
{
	if (about->kernel || !wire_text(uname, UNAME_RELEASE).len)
		return;
	about->kernel = slice_dup(wire_text(uname, UNAME_RELEASE));
	about->machine = slice_dup(wire_text(uname, UNAME_MACHINE));
}

static void read_packet(struct reader *reader, struct scanner packet, bool may_nest)
{
	struct sequence *sequence = sequences_follow(&reader->sequences, packet);
	int64_t ts = sequence ? sequence_time(&reader->sequences, sequence, packet) : NONE;

	progress_beat(reader->recording->intake->progress);
	for (struct wire_field field; sequence && wire_next(&packet, &field);)
		if (field.number == PACKET_BUNDLE)
			perfetto_add_bundle(&reader->kernel, field.body);
		else if (field.number == PACKET_COMPRESSED && may_nest)
			read_compressed(reader, field.body);
		else if (field.number == PACKET_SYSTEM)
			read_system(&reader->recording->about,
				    wire_message(field.body, SYSTEM_UNAME));
		else if (field.has_body)
			perfetto_add_of_programs(&reader->programs, &reader->sequences, sequence,
						 field, ts);
}

/* `file` is NULL for packets that were compressed. */
static void read_packets(struct reader *reader, struct scanner in, struct mapped_file *file)
{
	while (scanner_left(&in)) {
		struct scanner packet, ahead;

		if (file)
			mapped_file_advance(file, in.at);
		if (next_packet(&in, &packet)) {
			read_packet(reader, packet, file);
			continue;
		}
		recording_damage(reader->recording, NO_CPU);
		do {
			in.at++;
			ahead = in;
		} while (count_packets(&ahead) < TRUSTED_RUN && scanner_left(&ahead));
	}
}

static bool read_file(struct recording *recording, GError **error)
{
	struct mapped_file file;

	if (!mapped_file_open(&file, recording->path, error))
		return false;

	struct reader reader = {
		recording, sequences_new(), { recording }, perfetto_programs_new(recording)
	};
	const struct perfetto_clock *day = &reader.sequences.clocks[CLOCK_OF_DAY];

	read_packets(&reader, mapped_file_from(&file, 0), &file);
	perfetto_programs_finish(&reader.programs);
	/* Its buffers are rings, and it does not say when a CPU's began. */
	recording->was_overwritten = true;
	if (day->offset < 0 && day->offset > -FOREVER)
		recording->boot_time = recording->clock_offset = -day->offset;
	if (reader.kernel.unknown)
		recording->caveat =
			"some of its kernel events are of kinds that ttop does not read";
	sequences_clear(&reader.sequences);
	intmap_clear(&reader.kernel.running);
	mapped_file_close(&file);
	return true;
}

const struct file_format format_perfetto = { "Perfetto", has_magic, .read = read_file };
