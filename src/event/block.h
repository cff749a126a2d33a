/*
 * The codec for a run of events in time order. Everything else in a store derives from these
 * blocks, so this format must stay readable by every later version:
 *
 *   block  = count, counted(heads), counted(times), bodies
 *   head   = class * 2 + has_skew, cpu + 1, thread, size [, zigzag(skew)]
 *   time   = ns since the previous event of the block, or since the trace's start
 *
 * Every number is a varint. Like parts stay together because they compress far better so.
 */
#pragma once

#include "event/event.h"

/* All zeros is an empty block. */
struct block_builder {
	struct bytes heads, times, bodies;
	uint32_t count;
	int64_t last_ts;
};

/* `thread` is the model's id for the event's thread, or 0. */
static inline void block_add(struct block_builder *block, const struct event *event,
			     uint32_t thread)
{
	uint8_t *head = bytes_reserve(&block->heads, 5 * VARINT_MAX);

	head = put_varint(head, (uint64_t)event->class->id * 2 + (event->skew != 0));
	head = put_varint(head, (uint32_t)(event->cpu + 1));
	head = put_varint(head, thread);
	head = put_varint(head, event->size);
	if (event->skew)
		head = put_varint(head, zigzag(event->skew));
	bytes_commit(&block->heads, head);
	bytes_varint(&block->times, (uint64_t)(event->ts - block->last_ts));
	bytes_append(&block->bodies, event->data, event->size);
	block->last_ts = event->ts;
	block->count++;
}

static inline size_t block_size(const struct block_builder *block)
{
	return block->heads.len + block->times.len + block->bodies.len;
}

/* Appends the block to `out`, and empties the builder for reuse. */
void block_finish(struct block_builder *block, struct bytes *out);
void block_builder_clear(struct block_builder *block);

/* An event as a block holds it. `event.class` is left NULL, for the caller to look up. */
struct block_entry {
	struct event event;
	uint32_t class, thread;
};

/* Fills `entries` with block_entry values that point into `data`. False if it is malformed. */
bool block_decode(const uint8_t *data, size_t len, GArray *entries);
