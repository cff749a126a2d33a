/*
 * Scans a series of records. They are stored in the order in which they closed, so an ordered scan
 * sorts each chunk and merges those that overlap.
 */
#include "base/heap.h"
#include "query/table.h"

struct run {
	size_t at, count;
	uint16_t order[CHUNK_RECORDS];
	int64_t records[];
};

struct series_cursor {
	struct cursor cursor;
	guint next_chunk;
	struct run *run; /* the one in use, or a spare */
	struct heap runs;
	bool has_given;
};

/* The next chunk that is wanted, without taking it. */
static const struct chunk *peek_chunk(struct series_cursor *own)
{
	const struct cursor *cursor = &own->cursor;
	const GPtrArray *chunks = cursor->store->catalog->chunks[cursor->table->series];

	for (; own->next_chunk < chunks->len && !cursor->store->error; own->next_chunk++) {
		const struct chunk *chunk = chunks->pdata[own->next_chunk];

		if (chunk->first_ts >= scan_ts_to(&cursor->scan))
			break;
		if (scan_wants(&cursor->scan, chunk))
			return chunk;
	}
	return NULL;
}

static bool take_chunk(struct series_cursor *own, const struct chunk *chunk)
{
	const struct cursor *cursor = &own->cursor;
	uint64_t slots = cursor->scan.slots | (cursor->scan.ordered ? slot_bit(SLOT_ID) : 0);

	if (!own->run)
		own->run = g_malloc0(sizeof(struct run) +
				     CHUNK_RECORDS * cursor->table->width * sizeof(int64_t));
	progress_set(cursor->scan.progress, ++own->next_chunk,
		     cursor->store->catalog->chunks[cursor->table->series]->len);
	own->run->at = 0;
	own->run->count = store_records(cursor->store, chunk, slots, own->run->records)
				  ? (size_t)chunk->count
				  : 0;
	return own->run->count > 0;
}

static const int64_t *next_unordered(struct cursor *cursor)
{
	struct series_cursor *own = (struct series_cursor *)cursor;

	if (!own->run || own->run->at == own->run->count) {
		const struct chunk *chunk = peek_chunk(own);

		if (!chunk || !take_chunk(own, chunk))
			return NULL;
	}
	return own->run->records + own->run->at++ * cursor->table->width;
}

static const int64_t *record_at(const struct run *run, size_t width)
{
	return run->records + run->order[run->at] * width;
}

#define RADIX_BITS 10

/* A stable sort by one digit of the keys. */
static void sort_by_digit(const uint64_t *keys, unsigned shift, const uint16_t *from, uint16_t *to,
			  size_t count)
{
	uint16_t starts[(1 << RADIX_BITS) + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[(keys[i] >> shift) % (1 << RADIX_BITS) + 1]++;
	for (size_t digit = 1; digit < 1 << RADIX_BITS; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[(keys[from[i]] >> shift) % (1 << RADIX_BITS)]++] = from[i];
}

/* By radix, which is as fast for long records that close far out of order as for any others. */
static void sort_run(struct run *run, size_t width)
{
	uint64_t keys[CHUNK_RECORDS], used = 0;
	uint16_t between[CHUNK_RECORDS];
	int64_t least = INT64_MAX;

	for (size_t i = 0; i < run->count; i++)
		least = MIN(least, run->records[i * width]);
	for (size_t i = 0; i < run->count; i++) {
		used |= keys[i] = (uint64_t)(run->records[i * width] - least);
		run->order[i] = (uint16_t)i;
	}
	for (unsigned shift = 0; shift < 64 && used >> shift; shift += RADIX_BITS) {
		memcpy(between, run->order, run->count * sizeof *between);
		sort_by_digit(keys, shift, between, run->order, run->count);
	}
}

static void step_top_run(struct series_cursor *own)
{
	struct run *top = own->runs.entries->item;

	if (++top->at < top->count) {
		const int64_t *record = record_at(top, own->cursor.table->width);

		heap_rekey(&own->runs, record[SLOT_TS], record[SLOT_ID]);
		return;
	}
	g_free(own->run);
	own->run = heap_pop(&own->runs);
}

static const int64_t *next_ordered(struct cursor *cursor)
{
	struct series_cursor *own = (struct series_cursor *)cursor;
	size_t width = cursor->table->width;

	if (own->has_given && own->runs.count)
		step_top_run(own);
	own->has_given = true;
	for (const struct chunk *chunk; (chunk = peek_chunk(own));) {
		if ((own->runs.count && own->runs.entries->key < chunk->first_ts) ||
		    !take_chunk(own, chunk))
			break;
		sort_run(own->run, width);
		const int64_t *first = record_at(own->run, width);

		heap_push(&own->runs, first[SLOT_TS], first[SLOT_ID], g_steal_pointer(&own->run));
	}
	if (!own->runs.count || own->runs.entries->key >= scan_ts_to(&cursor->scan))
		return NULL;
	return record_at(own->runs.entries->item, width);
}

static void series_free(struct cursor *cursor)
{
	struct series_cursor *own = (struct series_cursor *)cursor;

	heap_clear(&own->runs, g_free);
	g_free(own->run);
	g_free(own);
}

struct cursor *open_series(struct store *store G_GNUC_UNUSED, const struct table *table,
			   const struct scan *scan, GError **error G_GNUC_UNUSED)
{
	struct series_cursor *own = g_new0(struct series_cursor, 1);

	g_assert(table->width == series_width(table->series));
	own->cursor = (struct cursor){ scan->ordered ? next_ordered : next_unordered, series_free };
	return &own->cursor;
}
