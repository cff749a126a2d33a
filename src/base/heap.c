#include "base/heap.h"

void heap_push(struct heap *heap, int64_t key, int64_t tie, void *item)
{
	struct heap_entry entry = { key, tie, item };
	size_t at = heap->count++;

	if (heap->count > heap->capacity) {
		heap->capacity = heap->count * 2;
		heap->entries = g_renew(struct heap_entry, heap->entries, heap->capacity);
	}
	for (; at && heap_before(&entry, &heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
		heap->entries[at] = heap->entries[(at - 1) / 2];
	heap->entries[at] = entry;
}

void *heap_pop(struct heap *heap)
{
	void *top = heap->entries[0].item;

	heap->entries[0] = heap->entries[--heap->count];
	heap_rekey(heap, heap->entries[0].key, heap->entries[0].tie);
	return top;
}

void heap_clear(struct heap *heap, GDestroyNotify free_item)
{
	for (size_t i = 0; free_item && i < heap->count; i++)
		free_item(heap->entries[i].item);
	g_free(heap->entries);
	*heap = (struct heap){ 0 };
}
