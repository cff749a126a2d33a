/* A binary heap of pointers, with the least key on top. All zeros is a valid empty heap. */
#pragma once

#include "base/base.h"

struct heap_entry {
	int64_t key, tie;
	void *item;
};

struct heap {
	struct heap_entry *entries;
	size_t count, capacity;
};

static inline bool heap_before(const struct heap_entry *a, const struct heap_entry *b)
{
	return a->key < b->key || (a->key == b->key && a->tie < b->tie);
}

/* Gives the top entry a new key, and lets it sink to its place. */
static inline void heap_rekey(struct heap *heap, int64_t key, int64_t tie)
{
	struct heap_entry *entries = heap->entries;
	struct heap_entry moving = { key, tie, entries[0].item };
	size_t at = 0;

	for (size_t child = 1; child < heap->count; child = at * 2 + 1) {
		if (child + 1 < heap->count && heap_before(&entries[child + 1], &entries[child]))
			child++;
		if (!heap_before(&entries[child], &moving))
			break;
		entries[at] = entries[child];
		at = child;
	}
	entries[at] = moving;
}

/* The least key below the top, or INT64_MAX. */
static inline int64_t heap_second_key(const struct heap *heap)
{
	if (heap->count < 3)
		return heap->count == 2 ? heap->entries[1].key : INT64_MAX;
	return MIN(heap->entries[1].key, heap->entries[2].key);
}

void heap_push(struct heap *heap, int64_t key, int64_t tie, void *item);
void *heap_pop(struct heap *heap);

/* `free_item` may be NULL. */
void heap_clear(struct heap *heap, GDestroyNotify free_item);
