/* What the store's codecs encode comes back the same, and nothing shorter passes for it. */
#include "event/block.h"
#include "store/records.h"
#include "tests/unit/draw.h"

static void test_varints(void)
{
	for (int i = 0; i < 100000; i++) {
		uint64_t value = draw_bits(64);
		uint8_t buffer[VARINT_MAX];
		size_t len =
			(size_t)((i % 2 ? put_varint : put_long_varint)(buffer, value) - buffer);
		struct scanner whole = scanner_over(buffer, len),
			       cut = scanner_over(buffer, len - 1);

		g_assert_cmpuint(
			len, ==,
			MIN((size_t)(64 - __builtin_clzll(value | 1) + 6) / 7, VARINT_MAX));
		g_assert_cmpuint(scan_varint(&whole), ==, value);
		g_assert_true(!whole.bad && whole.at == whole.end);
		g_assert_true(scan_varint(&cut) == 0 && cut.bad);
		g_assert_cmpuint(zigzag(unzigzag(value)), ==, value);
	}
}

/* From few choices, so that many events repeat an earlier one and many only nearly do. */
static struct block_entry draw_entry(const uint8_t *pool, int64_t ts)
{
	struct block_entry entry = { .class = draw_below(3) * 1000,
				     .thread = draw_below(2) * 70000 };

	entry.event = (struct event){ .ts = ts, .skew = draw_below(20) ? 0 : draw_signed() };
	entry.event.cpu = draw_below(2) ? NO_CPU : MAX_CPUS - 1;
	entry.event.size = draw_below(10) ? draw_below(10) : draw_below(200);
	entry.event.data = pool + draw_below(3);
	return entry;
}

static void assert_same_entry(const struct block_entry *got, const struct block_entry *want)
{
	g_assert_cmpuint(got->class, ==, want->class);
	g_assert_cmpuint(got->thread, ==, want->thread);
	g_assert_cmpint(got->event.ts, ==, want->event.ts);
	g_assert_cmpint(got->event.skew, ==, want->event.skew);
	g_assert_cmpint(got->event.cpu, ==, want->event.cpu);
	g_assert_cmpuint(got->event.size, ==, want->event.size);
	g_assert_true(memcmp(got->event.data, want->event.data, want->event.size) == 0);
}

static void check_block(struct block_encoder *encoder, const uint8_t *pool, guint count)
{
	g_autofree struct block_entry *want = g_new(struct block_entry, count);
	g_autoptr(GArray) got = g_array_new(FALSE, FALSE, sizeof *want);
	struct bytes staged = { 0 }, block = { 0 };
	int64_t ts = 0;

	for (guint i = 0; i < count; i++) {
		want[i] = draw_entry(pool, ts += (int64_t)draw_bits(40));
		struct event_class class = { .id = want[i].class };
		struct event event = want[i].event;

		event.class = &class;
		block_stage(&staged, &event, &want[i].thread, 1);
	}
	block_encode(encoder, &staged, &block);
	g_assert_true(block_decode(block.data, block.len, got));
	g_assert_cmpuint(got->len, ==, count);
	for (guint i = 0; i < count; i++)
		assert_same_entry(&g_array_index(got, struct block_entry, i), &want[i]);
	g_assert_false(block_decode(block.data, draw_below(block.len), got));
	bytes_clear(&staged);
	bytes_clear(&block);
}

static void test_blocks(void)
{
	struct block_encoder encoder = { 0 };
	uint8_t pool[256];

	for (size_t i = 0; i < sizeof pool; i++)
		pool[i] = (uint8_t)draw_bits(8);
	for (int i = 0; i < 300; i++)
		check_block(&encoder, pool, i ? 1 + (guint)draw_bits(12) : BLOCK_MAX_EVENTS);
	block_encoder_clear(&encoder);
}

static int64_t *draw_records(size_t width, size_t count)
{
	int64_t *records = g_new(int64_t, width * count);

	for (size_t slot = 0; slot < width; slot++) {
		bool is_constant = !draw_below(3);

		for (size_t i = 0; i < count; i++) {
			int64_t time = (int64_t)draw_bits(61);
			int64_t value = slot == SLOT_TS ? time : draw_signed();

			if (slot == SLOT_DUR)
				value = draw_below(2) ? time : open_dur(time);
			records[i * width + slot] = i && is_constant ? records[slot] : value;
		}
	}
	/* Records that repeat an earlier one, wholly or but for one column. */
	for (size_t i = 1; i < count; i += 1 + draw_below(3)) {
		const int64_t *earlier = records + draw_below(i) * width;
		size_t kept = draw_below(width * 2);

		for (size_t slot = 0; slot < width; slot++)
			if (slot != kept)
				records[i * width + slot] = earlier[slot];
	}
	return records;
}

static void check_records(enum series series, size_t count, uint64_t slots)
{
	size_t width = series_width(series);
	g_autofree int64_t *want = draw_records(width, count);
	g_autofree int64_t *got = g_new0(int64_t, width * count);
	struct bytes chunk = { 0 };

	records_encode(series, want, count, &chunk);
	struct scanner whole = scanner_over(chunk.data, chunk.len);
	struct scanner cut = scanner_over(chunk.data, draw_below(chunk.len));

	g_assert_true(records_decode(series, &whole, slots, got, count));
	for (size_t slot = 0; slot < width; slot++) {
		bool is_wanted = slot <= SLOT_DUR || slots & slot_bit(slot);

		for (size_t i = slot; i < width * count; i += width)
			g_assert_cmpint(got[i], ==, is_wanted ? want[i] : 0);
	}
	g_assert_false(records_decode(series, &cut, slots, got, count));
	bytes_clear(&chunk);
}

static void test_records(void)
{
	for (enum series series = SERIES_SYSCALLS; series < SERIES_COUNT; series++)
		for (int i = 0; i < 100; i++)
			check_records(series, 1 + draw_bits(11), i % 2 ? ALL_SLOTS : draw_bits(16));
}

static struct field *draw_field(enum field_kind kind, int depth)
{
	g_autofree char *name = g_strnfill(draw_bits(8), 'n');
	uint32_t size = kind == FIELD_REAL ? 4U << draw_below(2) : 1U << draw_below(4);
	struct field *field = field_new(name, kind, size);
	uint32_t children = kind == FIELD_ARRAY || kind == FIELD_LIST ? 1 : draw_below(5);

	field->hex = draw_below(2);
	while (field_is_int(field) && draw_below(2)) {
		int64_t low = draw_signed();

		field_add_label(field, name, low, draw_signed());
	}
	for (; field->children && children; children--) {
		enum field_kind inner = draw_below(depth < 4 ? FIELD_KINDS : FIELD_STRUCT);

		g_assert_true(field_add(field, draw_field(inner, depth + 1)));
	}
	return field;
}

static void assert_same_field(const struct field *got, const struct field *want)
{
	g_assert_cmpstr(got->name, ==, want->name);
	g_assert_true(got->kind == want->kind && got->hex == want->hex);
	g_assert_true(got->size == want->size && got->count == want->count);
	g_assert_true(got->variable == want->variable && got->offset == want->offset);
	g_assert_cmpuint(got->labels ? got->labels->len : 0, ==,
			 want->labels ? want->labels->len : 0);
	for (guint i = 0; got->labels && want->labels && i < want->labels->len; i++) {
		const struct field_label *a = &g_array_index(got->labels, struct field_label, i);
		const struct field_label *b = &g_array_index(want->labels, struct field_label, i);

		g_assert_true(g_str_equal(a->name, b->name) && a->low == b->low &&
			      a->high == b->high);
	}
	if (!want->children)
		return;
	g_assert_cmpuint(got->children->len, ==, want->children->len);
	for (guint i = 0; i < want->children->len; i++)
		assert_same_field(field_child(got, i), field_child(want, i));
}

static void test_classes(void)
{
	for (int i = 0; i < 3000; i++) {
		struct field *layout = draw_field(FIELD_STRUCT, 0);
		struct event_class *want =
			event_class_new("a:b", layout, draw_below(layout->children->len + 1));
		struct bytes encoded = { 0 };

		event_class_encode(want, &encoded);
		struct event_class *got = event_class_decode(encoded.data, encoded.len);

		g_assert_nonnull(got);
		g_assert_cmpstr(got->name, ==, "a:b");
		g_assert_cmpuint(got->contexts, ==, want->contexts);
		assert_same_field(got->layout, layout);
		g_assert_null(event_class_decode(encoded.data, draw_below(encoded.len)));
		event_class_free(got);
		event_class_free(want);
		bytes_clear(&encoded);
	}
}

int main(int argc, char **argv)
{
	draw_init(&argc, &argv);
	g_test_add_func("/codecs/varints", test_varints);
	g_test_add_func("/codecs/blocks", test_blocks);
	g_test_add_func("/codecs/records", test_records);
	g_test_add_func("/codecs/classes", test_classes);
	return g_test_run();
}
