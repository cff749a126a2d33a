/* Fuzzes what a store holds in blobs: classes and blocks of events, records, and lanes. */
#include "event/block.h"
#include "event/render.h"
#include "store/lane.h"
#include "store/record_codec.h"
#include "tests/fuzz/fuzz.h"

static void read_event(const struct event *event, GString *text)
{
	const struct field *layout = event->class->layout;

	render_event(g_string_truncate(text, 0), event, NOTATION_JSON);
	render_arguments(text, event, event, NOTATION_PLAIN);
	for (guint i = 0; i < MIN(layout->children->len, 32); i++) {
		const struct field *field = field_child(layout, i);

		if (field_is_int(field))
			g_string_append_c(text, (char)event_int(event, field, 0));
		else if (field_is_text(field))
			g_assert(event_text(event, field).len <= event->size);
	}
}

/* A counted class, then a block whose events are all taken to be of it. */
static void read_block(struct scanner in)
{
	struct scanner encoded = scan_counted(&in);
	struct event_class *class =
		event_class_decode(encoded.at, (size_t)(encoded.end - encoded.at));
	struct block block = { 0 };
	g_autoptr(GString) text = g_string_new(NULL);
	bool good = block_decode(in.at, (size_t)(in.end - in.at), &block);

	for (size_t i = 0; good && class && i < MIN(block.count, 64); i++) {
		struct block_entry entry = block_at(&block, i);
		struct event *event = &entry.event;

		g_assert(event->ts >= 0 && event->cpu >= NO_CPU && event->cpu < MAX_CPUS);
		event->class = class;
		if (event_is_valid(event))
			read_event(event, text);
	}
	block_clear(&block);
	event_class_free(class);
}

static int64_t time_of_event(void *data G_GNUC_UNUSED, int64_t number)
{
	return number;
}

/* The series, the count less one, the columns that are wanted, then the records. */
static void read_records(struct scanner in)
{
	enum series series = SERIES_SYSCALLS + scan_byte(&in) % (SERIES_COUNT - SERIES_SYSCALLS);
	size_t count = scan_varint(&in) % CHUNK_RECORDS + 1;
	uint64_t slots = scan_varint(&in);
	g_autofree int64_t *records = g_new(int64_t, count * series_width(series));

	if (records_decode(series, &in, slots, records, count,
			   (struct event_times){ time_of_event }))
		g_assert(records[SLOT_TS] >= 0 && dur_extent(records[SLOT_DUR]) <= FOREVER);
}

static void walk_lane(struct lane_decoder *decoder)
{
	for (int64_t ts = 0; lane_decoder_reach(decoder, ts); ts = decoder->interval.end) {
		const struct interval *interval = &decoder->interval;

		g_assert(interval->end > ts && interval->end <= FOREVER);
		g_assert(interval->info.state < STATE_COUNT &&
			 interval->info.source < WAKE_SOURCES);
		g_assert(lane_decoder_totals(decoder, FOREVER).time[interval->info.state] > 0);
		if (interval->end % 8 == 0)
			lane_decoder_skip(decoder, FOREVER, WAKEFUL_STATES);
	}
}

/* Where it starts and how far it is open, then a chunk that gets its checksum here. */
static void read_lane(struct scanner in)
{
	int64_t start = (int64_t)scan_varint(&in);
	int64_t open_until = (int64_t)(scan_varint(&in) % FOREVER);
	struct lane_builder lane = { .start = start, .end = start };
	struct lane_decoder decoder;
	struct bytes sealed = { 0 };

	bytes_append(&lane.chunk, in.at, (size_t)(in.end - in.at));
	lane_seal(&lane, NULL, &sealed);
	g_autofree void *exact = g_memdup2(sealed.data, sealed.len);

	if (lane_decoder_start(&decoder, 0, start, scanner_over(exact, sealed.len), open_until))
		walk_lane(&decoder);
	bytes_clear(&sealed);
	bytes_clear(&lane.chunk);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	static void (*const readers[CHUNK_KINDS])(struct scanner) = { read_block, read_records,
								      read_lane };
	struct scanner in = scanner_over(data, len);
	uint8_t kind = scan_byte(&in);

	readers[kind % CHUNK_KINDS](in);
	return 0;
}
