/*
 * The codec for a run of events in time order. Everything else in a store derives from these
 * blocks, so this format must stay readable by every later version:
 *
 *   block = count, counted(times), counted(picks), counted(heads), bodies
 *   time  = ns since the previous event of the block, or since the trace's start
 *   pick  = 0 for the next head and body, or n to repeat the block's n-th
 *   head  = class * 2 + has_skew, cpu + 1, thread, size [, zigzag(skew)]
 *
 * Every number is a varint. Most events repeat a recent one but for their time, and finding that
 * out here costs far less than leaving it to zstd.
 */
#pragma once

#include "event/event.h"

#define BLOCK_MAX_EVENTS 65536

/* Staging buffers pass between two cores, so each asks for their lines this far ahead. */
#define STAGING_LEAD 512

/* `threads` has the model's id for the thread of each event, or 0. */
void block_stage(struct bytes *staged, const struct event *events, const uint32_t *threads,
		 size_t count);

/* Working space, which is worth keeping between blocks. All zeros is valid. */
struct block_encoder {
	struct bytes times, picks, heads, bodies;
};

/* Appends the block for what block_stage() has gathered. */
void block_encode(struct block_encoder *encoder, const struct bytes *staged, struct bytes *out);
void block_encoder_clear(struct block_encoder *encoder);

/* An event as a block holds it. `event.class` is left NULL, for the caller to look up. */
struct block_entry {
	struct event event;
	uint32_t class, thread;
};

/* Fills `entries` with block_entry values that point into `data`. False if it is malformed. */
bool block_decode(const uint8_t *data, size_t len, GArray *entries);
