/* sow CORPUS TRACE...: makes small seeds for each target, in CORPUS/TARGET, from real traces. */
#include "event/block.h"
#include "input/input.h"
#include "store/lane.h"
#include "store/record_codec.h"
#include "tests/fuzz/fuzz.h"

#define EVENTS_SOWN 60
#define STREAM_BYTES 1024
#define SMALL_STREAM 8192

static void save(const char *corpus, const char *target, struct bytes *seed)
{
	g_autofree char *path = g_strdup_printf("%s/%s/seed-%016" PRIx64, corpus, target,
						hash_bytes(0, seed->data, seed->len));

	if (!g_file_set_contents_full(path, (const char *)seed->data, (gssize)seed->len,
				      G_FILE_SET_CONTENTS_NONE, 0666, NULL))
		g_error("cannot write %s", path);
}

static void sow_block(const char *corpus, const struct event *event)
{
	g_autofree struct block_builder *builder = g_new0(struct block_builder, 1);
	struct parts seed = { 0 };
	struct bytes part = { 0 };

	bytes_varint(&seed.data, CHUNK_EVENTS);
	event_class_encode(event->class, &part);
	bytes_counted(&seed.data, part.data, part.len);
	bytes_clear(&part);
	block_add(builder, (struct event[]){ *event, *event }, (uint32_t[]){ 1, 1 }, 2);
	part = block_take(builder, part);
	block_encode(&part, &seed);
	save(corpus, "chunks", &seed.data);
	bytes_clear(&part);
	bytes_clear(&seed.data);
}

static void sow_records_and_lane(const char *corpus)
{
	int64_t records[3 * MAX_RECORD_WIDTH];
	struct lane_builder lane = { 0 };
	struct parts chunk = { 0 };
	struct bytes seed = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
		records[i] = (int64_t)(i * i);
	bytes_append(&chunk.data, (uint8_t[]){ CHUNK_OF_RECORDS, 0, 2, 0x7f }, 4);
	records_encode(SERIES_SYSCALLS, records, 3, &chunk, (struct record_visitor){ 0 });
	save(corpus, "chunks", &chunk.data);
	bytes_clear(&chunk.data);
	for (uint8_t i = 0; i < (uint8_t)STATE_COUNT; i++)
		lane_append(&lane, &(struct interval_info){ i, 0, 1, i, i, i, i, .value = i },
			    lane.end + 1000);
	bytes_append(&seed, (uint8_t[]){ CHUNK_LANE, 0, 0 }, 3);
	bytes_append(&seed, lane.chunk.data, lane.chunk.len);
	save(corpus, "chunks", &seed);
	bytes_clear(&lane.chunk);
	bytes_clear(&seed);
}

static bool names_a_class(const char *declaration, const GPtrArray *classes)
{
	for (guint i = 0; i < MIN(classes->len, 8); i++) {
		g_autofree char *quoted = g_strdup_printf(
			"\"%s\"", ((const struct event_class *)classes->pdata[i])->name);

		if (strstr(declaration, quoted))
			return true;
	}
	return false;
}

/* A kernel declares a thousand events, which would leave the fuzzer little time for the rest. */
static void append_metadata(struct bytes *seed, const char *path, const GPtrArray *classes)
{
	bool cut;
	g_autoptr(GString) text = metadata_read(path, &cut, NULL);
	const char *mark = metadata_is_ctf2(text) ? "\x1e" : "\nevent {";
	g_auto(GStrv) pieces = g_strsplit(text->str, mark, -1);

	bytes_append(seed, pieces[0], strlen(pieces[0]));
	for (char **piece = pieces + 1; *piece; piece++) {
		bool is_event = !metadata_is_ctf2(text) || strstr(*piece, "\"event-record-class\"");

		if (is_event && !names_a_class(*piece, classes))
			continue;
		bytes_append(seed, mark, strlen(mark));
		bytes_append(seed, *piece, strlen(*piece));
	}
}

static void sow_folder(const char *corpus, const struct trace_folder *folder,
		       const GPtrArray *classes)
{
	struct bytes seed = { 0 };

	append_metadata(&seed, folder->metadata, classes);
	save(corpus, "metadata", &seed);
	for (guint i = 0; i < MIN(folder->files->len, 2); i++) {
		const struct trace_file *file = folder->files->pdata[i];
		g_autofree char *data = NULL;
		size_t len = 0;

		g_file_get_contents(file->path, &data, &len, NULL);
		bytes_append(&seed, FILE_SEPARATOR, strlen(FILE_SEPARATOR));
		bytes_append(&seed, data, len <= SMALL_STREAM ? len : STREAM_BYTES);
	}
	save(corpus, "packets", &seed);
	bytes_clear(&seed);
}

static void ignore_gap(void *data G_GNUC_UNUSED, const struct gap *gap G_GNUC_UNUSED)
{
}

static void sow_trace(const char *corpus, const char *path)
{
	const struct gap_listener listener = { ignore_gap, ignore_gap, NULL };
	GError *error = NULL;
	struct discovery *discovery = discover((const char *[]){ path, NULL }, &error);
	struct input *input =
		discovery ? input_open(discovery, &(struct input_options){ 0 }, &error) : NULL;
	const struct event *event;

	if (!input)
		g_error("%s", error->message);
	for (int i = 0; i < EVENTS_SOWN && (event = input_next(input, &listener)); i++)
		sow_block(corpus, event);
	for (guint i = 0; i < discovery->folders->len; i++)
		sow_folder(corpus, discovery->folders->pdata[i], input_sources(input)->classes);
	input_free(input);
	discovery_free(discovery);
}

int main(int argc, char **argv)
{
	g_assert(argc > 1);
	sow_records_and_lane(argv[1]);
	for (int i = 2; i < argc; i++)
		sow_trace(argv[1], argv[i]);
	return 0;
}
