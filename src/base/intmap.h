/*
 * A map from 64-bit keys to non-zero 64-bit values, for the per-event and per-row paths where
 * GHashTable's boxed keys cost too much time or memory. All zeros is a valid empty map.
 */
#pragma once

#include "base/bytes.h"

struct intmap_entry {
	uint64_t key, value;
};

struct intmap {
	struct intmap_entry *entries;
	size_t mask, count;
};

static inline size_t intmap_home(const struct intmap *map, uint64_t key)
{
	return (size_t)hash_step(0, key) & map->mask;
}

/* 0 if the key is absent. */
static inline uint64_t intmap_get(const struct intmap *map, uint64_t key)
{
	if (!map->entries)
		return 0;
	for (size_t i = intmap_home(map, key);; i = (i + 1) & map->mask)
		if (!map->entries[i].value || map->entries[i].key == key)
			return map->entries[i].value;
}

void intmap_set(struct intmap *map, uint64_t key, uint64_t value);
void intmap_clear(struct intmap *map);
