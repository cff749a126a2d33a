/*
 * The codec for a run of events in time order. Everything else in a store derives from these
 * blocks, so each format must stay readable by every later version:
 *
 *   block = 0, count, head count, times, picks, classes, cpus, threads, sizes, skews, bodies
 *   time  = ns since the previous event of the block, or since the trace's start
 *   pick  = 0 for the next head and body; 1 + c for the one that followed the last time that CPU
 *           c, modulo 16, had its latest; or 16 + n to repeat the block's n-th
 *
 * The counts are varints, and the rest up to the bodies are columns (see base/numbers.h). Most
 * events repeat a recent one but for their time, and finding that out here costs far less than
 * leaving it to zstd. Up to format 7, every number was a varint, and a pick was 0 or n:
 *
 *   block = count, counted(times), counted(picks), counted(heads), bodies
 *   head  = class * 2 + has_skew, cpu + 1, thread, size [, zigzag(skew)]
 */
#pragma once

#include "base/parts.h"
#include "event/event.h"

#define BLOCK_MAX_EVENTS 65536
#define BLOCK_EVENTS 16384
#define BLOCK_RECENT_BITS 13

/* Gathers the events of one block. All zeros is a valid empty one. */
struct block_builder {
	struct bytes staged; /* for block_encode() */
	uint32_t count, heads;
	uint64_t threads;                        /* a bit for each thread, by its id modulo 64 */
	uint32_t recent[1 << BLOCK_RECENT_BITS]; /* where the last head with each hash is, or 0 */
};

/*
 * Adds the first few of the events, and returns that count. It is 0 only if the
 * block is full. `threads` has the model's id for the thread of each event, or 0.
 */
size_t block_add(struct block_builder *builder, const struct event *events, const uint32_t *threads,
		 size_t count);

/* Gives away what was gathered, and starts the next block in `spare`. */
struct bytes block_take(struct block_builder *builder, struct bytes spare);

/* Appends the block for what block_take() gave. */
void block_encode(const struct bytes *staged, struct parts *out);

/* An event as a block holds it. `event.class` is left NULL, for the caller to look up. */
struct block_entry {
	struct event event;
	uint32_t class, thread;
};

/* A decoded block. All zeros is a valid empty one. */
struct block {
	size_t count;
	uint64_t *times, *picks;
	struct block_entry *heads;
};

/* The block points into `data`. False if that is malformed. */
bool block_decode(const uint8_t *data, size_t len, struct block *block);
void block_clear(struct block *block);

/* Decodes only `count` and `times`, for which the start of the data may be enough. */
bool block_decode_times(const uint8_t *data, size_t len, struct block *block);

static inline struct block_entry block_at(const struct block *block, size_t index)
{
	struct block_entry entry = block->heads[block->picks[index]];

	entry.event.ts = (int64_t)block->times[index];
	return entry;
}
