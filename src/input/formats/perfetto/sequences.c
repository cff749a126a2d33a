#include "input/formats/perfetto/sequences.h"

#define MOST_SEQUENCES 65536

enum {
	PACKET_CLOCKS = 6,
	PACKET_TIME = 8,
	PACKET_SEQUENCE = 10,
	PACKET_INTERNED = 12,
	PACKET_FLAGS = 13,
	PACKET_CLEARED = 41,
	PACKET_CLOCK = 58,
	PACKET_DEFAULTS = 59,
	DEFAULTS_FOR_TRACKS = 11,
	DEFAULT_TRACK = 11,
	FLAG_CLEARED = 1,
};

enum {
	SNAPSHOT_CLOCK = 1,
	CLOCK_ID = 1,
	CLOCK_TIME,
	CLOCK_IS_INCREMENTAL,
	CLOCK_UNIT
};

static void sequence_free(void *data)
{
	struct sequence *sequence = data;

	g_hash_table_unref(sequence->interned);
	g_hash_table_unref(sequence->clocks);
	g_free(sequence);
}

struct sequences sequences_new(void)
{
	return (struct sequences){ g_hash_table_new_full(NULL, NULL, NULL, sequence_free),
				   { [CLOCK_OF_TRACE] = { .unit = 1, .is_known = true } } };
}

void sequences_clear(struct sequences *all)
{
	g_hash_table_unref(all->by_id);
}

static struct sequence *sequence_for(struct sequences *all, int64_t id)
{
	struct sequence *sequence = g_hash_table_lookup(all->by_id, GINT_TO_POINTER(id));

	if (sequence || g_hash_table_size(all->by_id) == MOST_SEQUENCES)
		return sequence;
	sequence = g_new(struct sequence, 1);
	*sequence = (struct sequence){ CLOCK_OF_TRACE,
				       .interned = g_hash_table_new_full(
					       g_int64_hash, g_int64_equal, g_free,
					       (GDestroyNotify)g_bytes_unref),
				       .clocks = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	g_hash_table_insert(all->by_id, GINT_TO_POINTER(id), sequence);
	return sequence;
}

static struct perfetto_clock *clock_for(struct sequences *all, struct sequence *sequence,
					int64_t id)
{
	uint64_t number = (uint64_t)id % CLOCKS;

	if (number < G_N_ELEMENTS(all->clocks))
		return &all->clocks[number];
	if (!g_hash_table_contains(sequence->clocks, GINT_TO_POINTER(number)))
		g_hash_table_insert(sequence->clocks, GINT_TO_POINTER(number),
				    g_new0(struct perfetto_clock, 1));
	return g_hash_table_lookup(sequence->clocks, GINT_TO_POINTER(number));
}

static int64_t on_trace_clock(const struct perfetto_clock *clock, int64_t value)
{
	return wrapping_add((int64_t)((uint64_t)value * (uint64_t)MAX(clock->unit, 1)),
			    clock->offset);
}

/* A snapshot reads several clocks at one moment, and so ties the rest to the best known of them. */
static void read_snapshot(struct sequences *all, struct sequence *sequence, struct scanner snapshot)
{
	int64_t now = NONE, best = 0;
	struct wire_field field;

	for (struct scanner in = snapshot; wire_next(&in, &field);) {
		int64_t id = wire_int(field.body, CLOCK_ID, 0);
		const struct perfetto_clock *clock = clock_for(all, sequence, id);
		int64_t rank = id == CLOCK_OF_TRACE ? 3
			       : id >= CLOCKS / 2   ? 0
			       : clock->is_known    ? 2
						    : 1;

		if (field.number == SNAPSHOT_CLOCK && rank > best) {
			best = rank;
			now = on_trace_clock(
				&(struct perfetto_clock){ clock->offset,
							  wire_int(field.body, CLOCK_UNIT, 1) },
				wire_int(field.body, CLOCK_TIME, 0));
		}
	}
	while (now != NONE && wire_next(&snapshot, &field)) {
		struct perfetto_clock clock = { 0, wire_int(field.body, CLOCK_UNIT, 1),
						wire_int(field.body, CLOCK_TIME, 0), true,
						wire_int(field.body, CLOCK_IS_INCREMENTAL, 0) };

		clock.offset = wrapping_sub(now, on_trace_clock(&clock, clock.value));
		if (field.number == SNAPSHOT_CLOCK)
			*clock_for(all, sequence, wire_int(field.body, CLOCK_ID, 0)) = clock;
	}
}

static uint64_t key_of(uint64_t kind, int64_t id)
{
	return hash_step(hash_step(1, kind), (uint64_t)id);
}

static void intern(struct sequence *sequence, struct scanner in)
{
	for (struct wire_field field; wire_next(&in, &field);)
		g_hash_table_insert(
			sequence->interned,
			g_memdup2(&(uint64_t){ key_of(field.number, wire_int(field.body, 1, 0)) },
				  sizeof(uint64_t)),
			g_bytes_new(field.body.at, scanner_left(&field.body)));
}

struct sequence *sequences_follow(struct sequences *all, struct scanner packet)
{
	struct sequence *sequence =
		sequence_for(all, (int32_t)wire_int(packet, PACKET_SEQUENCE, 0));

	if (sequence && (wire_int(packet, PACKET_FLAGS, 0) & FLAG_CLEARED ||
			 wire_int(packet, PACKET_CLEARED, 0))) {
		g_hash_table_remove_all(sequence->interned);
		sequence->default_clock = CLOCK_OF_TRACE;
		sequence->default_track = 0;
	}
	for (struct wire_field field; sequence && wire_next(&packet, &field);) {
		if (field.number == PACKET_INTERNED) {
			intern(sequence, field.body);
		} else if (field.number == PACKET_CLOCKS) {
			read_snapshot(all, sequence, field.body);
		} else if (field.number == PACKET_DEFAULTS) {
			sequence->default_clock =
				wire_int(field.body, PACKET_CLOCK, CLOCK_OF_TRACE);
			sequence->default_track = wire_int(
				wire_message(field.body, DEFAULTS_FOR_TRACKS), DEFAULT_TRACK, 0);
		}
	}
	return sequence;
}

int64_t sequence_time(struct sequences *all, struct sequence *sequence, struct scanner packet)
{
	int64_t value = wire_int(packet, PACKET_TIME, NONE);

	if (value == NONE)
		return NONE;

	struct perfetto_clock *clock =
		clock_for(all, sequence, wire_int(packet, PACKET_CLOCK, sequence->default_clock));

	if (clock->is_incremental)
		value = clock->value = wrapping_add(clock->value, value);
	return on_trace_clock(clock, value);
}

struct scanner sequence_interned(const struct sequence *sequence, enum interned kind, int64_t id)
{
	GBytes *bytes = g_hash_table_lookup(sequence->interned, &(uint64_t){ key_of(kind, id) });

	return bytes ? scanner_over(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
		     : scanner_over(NULL, 0);
}

struct slice sequence_text(const struct sequence *sequence, enum interned kind, int64_t id)
{
	return wire_text(sequence_interned(sequence, kind, id), 2);
}
