/* Lanes, written to a real store and read back, against the plain list of their intervals. */
#include "store/lane_reader.h"
#include "store/writer.h"
#include "tests/unit/draw.h"

#include <math.h>
#include <unistd.h>

/* One interval, part of a chunk, and many chunks. */
static const guint lengths[] = { 1, 20, 5000 };

#define LANES G_N_ELEMENTS(lengths)

struct fixture {
	char *path;
	struct store *store;
	GArray *lanes[LANES]; /* of struct interval */
	int64_t until;
};

static struct interval_info draw_facts(void)
{
	struct interval_info info = { .state = (uint8_t)draw_below(STATE_COUNT) };

	info.evidence = (uint8_t)draw_below(EVIDENCE_UNKNOWN + 1);
	info.source = (uint8_t)draw_below(WAKE_SOURCES);
	info.cpu = (int32_t)draw_below(3) - 1;
	info.label = (uint32_t)draw_bits(3);
	info.peer = (uint32_t)draw_bits(32);
	info.object = draw_below(2);
	info.value = (int64_t)draw_bits(10) - 3;
	return info;
}

static const struct interval *interval_at(const GArray *lane, guint index)
{
	return &g_array_index(lane, struct interval, index);
}

/* An odd lane is left open, as a running indexer leaves it, and so reaches the trace's end. */
static GArray *write_lane(struct writer *writer, size_t id, int64_t until)
{
	GArray *intervals = g_array_new(FALSE, FALSE, sizeof(struct interval));
	struct lane_builder lane = { .id = (int64_t)id, .end = 1000 * (int64_t)id };

	for (guint i = 0; i < lengths[id]; i++) {
		struct interval next = { lane.end, lane.end + 1 + (int64_t)draw_bits(24) };

		next.info = draw_facts();
		g_array_append_val(intervals, next);
		writer_interval(writer, &lane, &next.info, next.end);
		if (!draw_below(50))
			writer_lane(writer, &lane, &next.info);
	}
	struct interval open = { lane.end, until, draw_facts() };

	if (id % 2)
		g_array_append_val(intervals, open);
	writer_lane(writer, &lane, id % 2 ? &open.info : NULL);
	bytes_clear(&lane.chunk);
	return intervals;
}

static void set_up(struct fixture *fixture, const void *data G_GNUC_UNUSED)
{
	GError *error = NULL;

	close(g_file_open_tmp("lanes-XXXXXX.db", &fixture->path, &error));
	g_assert_no_error(error);
	struct writer *writer = writer_new(fixture->path, NULL, NULL, &error);
	struct trace_row trace = { .until = SECOND, .complete = true };

	g_assert_no_error(error);
	for (size_t id = 0; id < LANES; id++) {
		GArray *lane = fixture->lanes[id] = write_lane(writer, id, trace.until);

		fixture->until = MAX(fixture->until, interval_at(lane, lane->len - 1)->end);
	}
	writer_row(writer, ROWS_TRACE, &trace);
	g_assert_true(writer_finish(writer, &error) && store_settle(fixture->path, &error));
	fixture->store = store_open(fixture->path, NULL, &error);
	g_assert_no_error(error);
}

static void tear_down(struct fixture *fixture, const void *data G_GNUC_UNUSED)
{
	g_assert_no_error(fixture->store->error);
	store_close(fixture->store);
	unlink(fixture->path);
	g_free(fixture->path);
	for (size_t id = 0; id < LANES; id++)
		g_array_unref(fixture->lanes[id]);
}

/* Mostly on or beside an interval's edge, and sometimes outside the lane. */
static int64_t draw_time(const struct fixture *fixture, const GArray *lane)
{
	const struct interval *near = interval_at(lane, draw_below(lane->len));
	int64_t edge = draw_below(2) ? near->ts : near->end;

	if (!draw_below(10))
		return draw_below(2) ? 0 : fixture->until + 5;
	int64_t distance = (int64_t)draw_bits(draw_below(2) ? 1 : 24);

	edge += draw_below(2) ? distance : -distance;
	return MAX(edge, 0);
}

static void assert_totals(const struct lane_totals *got, const GArray *lane, int64_t from,
			  int64_t to)
{
	int64_t time[STATE_COUNT] = { 0 }, area = 0;

	for (guint i = 0; i < lane->len; i++) {
		const struct interval *interval = interval_at(lane, i);
		int64_t overlap = MAX(MIN(interval->end, to) - MAX(interval->ts, from), 0);

		time[interval->info.state] += overlap;
		area += overlap * interval->info.value;
	}
	for (size_t state = 0; state < STATE_COUNT; state++)
		g_assert_cmpint(got->time[state], ==, time[state]);
	g_assert_cmpint(llround(got->area_in_chunk), ==, area);
}

static void test_sums(struct fixture *fixture, const void *data G_GNUC_UNUSED)
{
	for (size_t id = 0; id < LANES; id++) {
		const GArray *lane = fixture->lanes[id];
		struct lane_reader reader;

		lane_reader_init(&reader, fixture->store, (int64_t)id);
		for (int i = 0; i < 3000; i++) {
			int64_t a = draw_time(fixture, lane), b = draw_time(fixture, lane);
			int64_t from = MIN(a, b), to = MAX(a, b);
			struct lane_totals fresh =
				lane_totals_over(fixture->store, (int64_t)id, from, to);
			struct lane_totals earlier = lane_totals_at(&reader, from);
			struct lane_totals later = lane_totals_at(&reader, to);
			struct lane_totals reused = lane_totals_between(&earlier, &later);

			assert_totals(&fresh, lane, from, to);
			assert_totals(&reused, lane, from, to);
		}
		lane_reader_clear(&reader);
	}
}

static void assert_seek(const struct interval *got, const GArray *lane, int64_t ts)
{
	guint index = 0;

	while (index < lane->len && interval_at(lane, index)->end <= ts)
		index++;
	g_assert_true((got != NULL) == (index < lane->len));
	if (!got)
		return;
	const struct interval_info *a = &got->info, *b = &interval_at(lane, index)->info;

	g_assert_cmpint(got->ts, ==, interval_at(lane, index)->ts);
	g_assert_cmpint(got->end, ==, interval_at(lane, index)->end);
	g_assert_true(a->state == b->state && a->evidence == b->evidence && a->source == b->source);
	g_assert_true(a->cpu == b->cpu && a->label == b->label && a->peer == b->peer);
	g_assert_true(a->object == b->object && a->value == b->value);
}

static void test_seeks(struct fixture *fixture, const void *data G_GNUC_UNUSED)
{
	for (size_t id = 0; id < LANES; id++) {
		const GArray *lane = fixture->lanes[id];
		struct lane_reader reader;

		lane_reader_init(&reader, fixture->store, (int64_t)id);
		for (guint i = 0; i < lane->len + 3000; i++) {
			int64_t ts =
				i < lane->len ? interval_at(lane, i)->ts : draw_time(fixture, lane);

			assert_seek(lane_seek(&reader, ts), lane, ts);
		}
		lane_reader_clear(&reader);
	}
}

static void test_skips(struct fixture *fixture, const void *data G_GNUC_UNUSED)
{
	for (size_t id = 0; id < LANES; id++) {
		const GArray *lane = fixture->lanes[id];
		struct lane_reader reader;

		lane_reader_init(&reader, fixture->store, (int64_t)id);
		for (int i = 0; i < 1000; i++) {
			int64_t ts = draw_time(fixture, lane), until = draw_time(fixture, lane);
			unsigned some = (unsigned)draw_bits(STATE_COUNT);
			unsigned states = some | (unsigned)draw_bits(STATE_COUNT);
			const struct interval *got =
				lane_seek_past(&reader, ts, until, i % 4 ? states : ~0U);

			for (guint j = 0; j < lane->len; j++) {
				const struct interval *next = interval_at(lane, j);

				if (next->end <= ts)
					continue;
				if (next->end >= until ||
				    (i % 4 && !(states & state_bit(next->info.state))))
					break;
				ts = next->end;
			}
			assert_seek(got, lane, ts);
		}
		lane_reader_clear(&reader);
	}
}

int main(int argc, char **argv)
{
	draw_init(&argc, &argv);
	g_test_add("/lanes/sums", struct fixture, NULL, set_up, test_sums, tear_down);
	g_test_add("/lanes/seeks", struct fixture, NULL, set_up, test_seeks, tear_down);
	g_test_add("/lanes/skips", struct fixture, NULL, set_up, test_skips, tear_down);
	return g_test_run();
}
