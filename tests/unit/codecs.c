/* What the store's codecs encode comes back the same, and nothing shorter passes for it. */
#include "base/numbers.h"
#include "event/block.h"
#include "store/record_codec.h"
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

static void test_numbers(void)
{
	for (int round = 0; round < 2000; round++) {
		size_t count = 1 + draw_bits(10), rarity = 1 + draw_bits(8);
		g_autofree uint64_t *want = g_new(uint64_t, count);
		g_autofree uint64_t *got = g_new(uint64_t, count);
		uint64_t usual = draw_bits(64);
		struct parts column = { 0 };

		for (size_t i = 0; i < count; i++)
			want[i] = draw_below(rarity) ? usual : draw_bits(64);
		numbers_encode(&column, want, count);

		struct scanner whole = scanner_over(column.data.data, column.data.len),
			       skipped = whole;
		struct scanner cut = scanner_over(column.data.data, draw_below(column.data.len));

		g_assert_true(numbers_decode(&whole, got, count) && !scanner_left(&whole));
		for (size_t i = 0; i < count; i++)
			g_assert_cmpuint(got[i], ==, want[i]);
		g_assert_true(numbers_decode(&skipped, NULL, count) && !scanner_left(&skipped));
		g_assert_false(numbers_decode(&cut, got, count));
		bytes_clear(&column.data);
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

static void check_block(struct block_builder *builder, const uint8_t *pool, size_t count)
{
	g_autofree struct block_entry *want = g_new(struct block_entry, count);
	struct parts encoded = { 0 };
	struct block got = { 0 };
	size_t added = 0;

	for (int64_t ts = 0; added < count; added++) {
		want[added] = draw_entry(pool, ts += (int64_t)draw_bits(40));
		struct event_class class = { .id = want[added].class };
		struct event event = want[added].event;

		event.class = &class;
		if (!block_add(builder, &event, &want[added].thread, 1))
			break;
	}

	struct bytes staged = block_take(builder, (struct bytes){ 0 });

	block_encode(&staged, &encoded);
	g_assert_true(block_decode(encoded.data.data, encoded.data.len, &got));
	g_assert_cmpuint(got.count, ==, added);
	g_assert_cmpuint(added, >=, MIN(count, 1000));
	for (size_t i = 0; i < added; i++) {
		struct block_entry entry = block_at(&got, i);

		assert_same_entry(&entry, &want[i]);
	}
	g_assert_false(block_decode(encoded.data.data, draw_below(encoded.data.len), &got));
	block_clear(&got);
	bytes_clear(&staged);
	bytes_clear(&encoded.data);
}

static void test_blocks(void)
{
	g_autofree struct block_builder *builder = g_new0(struct block_builder, 1);
	uint8_t pool[256];

	for (size_t i = 0; i < sizeof pool; i++)
		pool[i] = (uint8_t)draw_bits(8);
	for (int i = 0; i < 300; i++)
		check_block(builder, pool, i ? 1 + draw_bits(12) : BLOCK_EVENTS + 1);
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

static int64_t time_of_event(void *data G_GNUC_UNUSED, int64_t number)
{
	return (int64_t)((uint64_t)number * 1000 % FOREVER);
}

/* Calls with both events must last from the one to the other. */
static void fit_calls(struct syscall_record *calls, size_t count)
{
	int64_t spacing = 1 + (int64_t)draw_bits(6);

	for (struct syscall_record *call = calls; call < calls + count; call++) {
		if ((call->head.dur | call->entry | call->exit) < 0)
			continue;
		call->entry = (call - calls) * spacing;
		call->exit = (int64_t)draw_bits(16);
		call->head.ts = time_of_event(NULL, call->entry);
		call->head.dur = time_of_event(NULL, call->exit);
	}
}

static void check_records(enum series series, size_t count, uint64_t slots)
{
	const struct event_times times = { time_of_event };
	size_t width = series_width(series);
	g_autofree int64_t *want = draw_records(width, count);
	g_autofree int64_t *got = g_new0(int64_t, width * count);
	struct parts chunk = { 0 };

	if (series == SERIES_SYSCALLS)
		fit_calls((void *)want, count);
	records_encode(series, want, count, &chunk, (struct record_visitor){ 0 });
	struct scanner whole = scanner_over(chunk.data.data, chunk.data.len);
	struct scanner cut = scanner_over(chunk.data.data, draw_below(chunk.data.len));

	g_assert_true(records_decode(series, &whole, slots, got, count, times));
	for (size_t i = 0; i < width * count; i++)
		if (i % width <= SLOT_DUR || slots & slot_bit(i % width))
			g_assert_cmpint(got[i], ==, want[i]);
	g_assert_false(records_decode(series, &cut, slots, got, count, times));
	bytes_clear(&chunk.data);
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
	g_test_add_func("/codecs/numbers", test_numbers);
	g_test_add_func("/codecs/blocks", test_blocks);
	g_test_add_func("/codecs/records", test_records);
	g_test_add_func("/codecs/classes", test_classes);
	return g_test_run();
}
