#include "tests/support/recorder.h"

#include <stdio.h>

#define PAGE 4096
#define HEAD_SIZE 84
#define EXTENDED_ID 65535

/* A packet is closed once it has less room than this. */
#define LARGEST_EVENT 1024

struct cpu_stream {
	FILE *file;
	struct bytes events;
	int64_t begin, last, sequence, lost;
};

struct recorder {
	char *folder, *uuid;
	struct recorder_options options;
	GString *classes;
	int class_count;
	GPtrArray *streams;
	struct bytes *out;
	int64_t last;
};

struct recorder *recorder_new(const char *folder, struct recorder_options options)
{
	struct recorder *recorder = g_new0(struct recorder, 1);
	g_autofree char *path = g_canonicalize_filename(folder, NULL);

	options.host = options.host ? options.host : "box";
	options.kernel = options.kernel ? options.kernel : "6.1.0";
	options.domain = options.domain ? options.domain : "kernel";
	options.packet_size = options.packet_size ? options.packet_size : (size_t)256 << 10;
	*recorder = (struct recorder){ g_strdup(folder),
				       g_compute_checksum_for_string(G_CHECKSUM_MD5, path, -1),
				       options, g_string_new(NULL),
				       .streams = g_ptr_array_new_with_free_func(g_free) };
	if (g_mkdir_with_parents(folder, 0777) != 0)
		g_error("cannot make %s", folder);
	return recorder;
}

static void declare_fields(GString *out, const char *fields)
{
	g_auto(GStrv) words = g_strsplit(fields, " ", -1);

	g_string_append(out, "struct {\n");
	for (char **word = words; *word; word++) {
		const char *name = **word ? *word + 2 : NULL;

		if (**word == 'a' || **word == 'y')
			g_string_append_printf(
				out, "\t\tuint32_t __%s_length;\n\t\t%s _%s[__%s_length];\n", name,
				**word == 'a' ? "int32_t" : "uint8_t", name, name);
		else if (**word == 'c')
			g_string_append_printf(out, "\t\tchar _%s[16];\n", name);
		else if (name)
			g_string_append_printf(out, "\t\t%s _%s;\n",
					       **word == 's'   ? "string"
					       : **word == 'i' ? "int32_t"
							       : "int64_t",
					       name);
	}
	g_string_append(out, "\t};\n");
}

int recorder_declare(struct recorder *recorder, const char *name, const char *fields)
{
	g_string_append_printf(
		recorder->classes,
		"event {\n\tname = \"%s\";\n\tid = %d;\n\tstream_id = 0;\n\tfields := ", name,
		recorder->class_count);
	declare_fields(recorder->classes, fields);
	g_string_append(recorder->classes, "};\n\n");
	return recorder->class_count++;
}

void recorder_int(struct recorder *recorder, int64_t value, size_t size)
{
	uint64_t bits = (uint64_t)value;

	bytes_little(recorder->out,
		     recorder->options.is_big_endian ? GUINT64_SWAP_LE_BE(bits) >> (64 - 8 * size)
						     : bits,
		     size);
}

void recorder_text(struct recorder *recorder, const char *text, size_t size)
{
	size_t len = size ? strnlen(text, size - 1) : strlen(text);

	bytes_append(recorder->out, text, len);
	do
		bytes_little(recorder->out, 0, 1);
	while (++len < size);
}

static struct cpu_stream *stream_of(struct recorder *recorder, int cpu)
{
	while (recorder->streams->len <= (guint)cpu) {
		struct cpu_stream *stream = g_new0(struct cpu_stream, 1);
		g_autofree char *path =
			g_strdup_printf("%s/channel_%u", recorder->folder, recorder->streams->len);

		stream->file = fopen(path, "we");
		if (!stream->file)
			g_error("cannot write %s", path);
		g_ptr_array_add(recorder->streams, stream);
	}
	return recorder->streams->pdata[cpu];
}

void recorder_begin(struct recorder *recorder, int cpu, int64_t ts)
{
	stream_of(recorder, cpu)->begin = stream_of(recorder, cpu)->last = ts;
}

void recorder_close_packet(struct recorder *recorder, int cpu, int64_t ts, int64_t lost)
{
	struct cpu_stream *stream = stream_of(recorder, cpu);
	size_t content = HEAD_SIZE + stream->events.len, size = (content + PAGE - 1) / PAGE * PAGE;
	const int64_t context[] = { cpu,
				    stream->begin,
				    ts,
				    (int64_t)content * 8,
				    (int64_t)size * 8,
				    stream->sequence++,
				    stream->lost += lost };
	struct bytes packet = { 0 };

	recorder->out = &packet;
	recorder_int(recorder, 0xc1fc1fc1, 4);
	for (size_t i = 0; i < 32; i += 2)
		recorder_int(recorder,
			     g_ascii_xdigit_value(recorder->uuid[i]) * 16 +
				     g_ascii_xdigit_value(recorder->uuid[i + 1]),
			     1);
	recorder_int(recorder, 0, 4);
	for (size_t i = 0; i < G_N_ELEMENTS(context); i++)
		recorder_int(recorder, context[i], 8);
	recorder_int(recorder, cpu, 4);
	recorder->out = NULL;
	bytes_append(&packet, stream->events.data, stream->events.len);
	memset(bytes_reserve(&packet, size - content), 0, size - content);
	if (fwrite(packet.data, 1, size, stream->file) != size)
		g_error("cannot write in %s", recorder->folder);
	bytes_clear(&packet);
	stream->events.len = 0;
	stream->begin = stream->last = ts;
}

void recorder_event(struct recorder *recorder, int cpu, int64_t ts, int id)
{
	struct cpu_stream *stream = stream_of(recorder, cpu);

	if (HEAD_SIZE + stream->events.len + LARGEST_EVENT > recorder->options.packet_size)
		recorder_close_packet(recorder, cpu, ts, 0);
	bool is_far = (uint64_t)(ts - stream->last) >> 32 != 0;

	recorder->out = &stream->events;
	if (is_far)
		recorder_int(recorder, EXTENDED_ID, 2);
	recorder_int(recorder, id, is_far ? 4 : 2);
	recorder_int(recorder, ts, is_far ? 8 : 4);
	stream->last = ts;
	recorder->last = MAX(recorder->last, ts);
}

static void append_uuid(GString *out, const char *digits)
{
	g_string_append_printf(out, "\tuuid = \"%.8s-%.4s-%.4s-%.4s-%.12s\";\n", digits, digits + 8,
			       digits + 12, digits + 16, digits + 20);
}

static void write_metadata(const struct recorder *recorder)
{
	const struct recorder_options *options = &recorder->options;
	g_autofree char *boot = g_compute_checksum_for_string(G_CHECKSUM_MD5, options->host, -1);
	g_autofree char *path = g_build_filename(recorder->folder, "metadata", NULL);
	g_autoptr(GString) out =
		g_string_new("/* CTF 1.8 */\n\ntypealias integer { size = 8; align = 8; signed = "
			     "1; encoding = UTF8; } := char;\n");

	for (int bits = 8; bits <= 64; bits *= 2)
		g_string_append_printf(
			out,
			"typealias integer { size = %d; align = 8; signed = 0; } := uint%d_t;\n"
			"typealias integer { size = %d; align = 8; signed = 1; } := int%d_t;\n",
			bits, bits, bits, bits);
	g_string_append(out, "\ntrace {\n\tmajor = 1;\n\tminor = 8;\n");
	append_uuid(out, recorder->uuid);
	g_string_append_printf(
		out,
		"\tbyte_order = %s;\n\tpacket.header := struct {\n"
		"\t\tuint32_t magic; uint8_t uuid[16]; uint32_t stream_id; uint64_t "
		"stream_instance_id;\n\t};\n};\n\n"
		"env {\n\thostname = \"%s\";\n\tdomain = \"%s\";\n\tkernel_release = "
		"\"%s\";\n\ttracer_name = \"lttng-%s\";\n"
		"\ttracer_major = 2;\n\ttracer_minor = 13;\n};\n\nclock {\n\tname = monotonic;\n",
		options->is_big_endian ? "be" : "le", options->host, options->domain,
		options->kernel, g_str_equal(options->domain, "ust") ? "ust" : "modules");
	append_uuid(out, boot);
	g_string_append(
		out, "\tfreq = 1000000000;\n\toffset_s = 1700000000;\n};\n\n"
		     "typealias integer { size = 32; align = 8; map = clock.monotonic.value; } := "
		     "stamp32_t;\n"
		     "typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := "
		     "stamp64_t;\n\n"
		     "stream {\n\tid = 0;\n\tpacket.context := struct {\n\t\tstamp64_t "
		     "timestamp_begin; stamp64_t timestamp_end;\n"
		     "\t\tuint64_t content_size; uint64_t packet_size; uint64_t packet_seq_num;\n"
		     "\t\tuint64_t events_discarded; uint32_t cpu_id;\n\t};\n\tevent.header := "
		     "struct {\n"
		     "\t\tenum : uint16_t { compact = 0 ... 65534, extended = 65535 } "
		     "id;\n\t\tvariant <id> {\n"
		     "\t\t\tstruct { stamp32_t timestamp; } compact;\n\t\t\tstruct { uint32_t id; "
		     "stamp64_t timestamp; } extended;\n"
		     "\t\t} v;\n\t} align(8);\n");
	if (options->contexts)
		declare_fields(g_string_append(out, "\tevent.context := "), options->contexts);
	g_string_append_printf(out, "};\n\n%s", recorder->classes->str);
	if (!g_file_set_contents_full(path, out->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL))
		g_error("cannot write %s", path);
}

void recorder_finish(struct recorder *recorder)
{
	for (guint cpu = 0; cpu < recorder->streams->len; cpu++) {
		struct cpu_stream *stream = recorder->streams->pdata[cpu];

		recorder_close_packet(recorder, (int)cpu, MAX(recorder->last, stream->last) + 1, 0);
		if (fclose(stream->file) != 0)
			g_error("cannot write in %s", recorder->folder);
		bytes_clear(&stream->events);
	}
	write_metadata(recorder);
	g_ptr_array_unref(recorder->streams);
	g_string_free(recorder->classes, TRUE);
	g_free(recorder->uuid);
	g_free(recorder->folder);
	g_free(recorder);
}
