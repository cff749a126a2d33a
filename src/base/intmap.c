#include "base/intmap.h"

static void place(struct intmap *map, struct intmap_entry entry)
{
	size_t i = intmap_home(map, entry.key);

	while (map->entries[i].value && map->entries[i].key != entry.key)
		i = (i + 1) & map->mask;
	map->count += !map->entries[i].value;
	map->entries[i] = entry;
}

static void grow(struct intmap *map)
{
	size_t size = map->entries ? (map->mask + 1) * 2 : 64;
	struct intmap bigger = { g_new0(struct intmap_entry, size), size - 1, 0 };

	for (size_t i = 0; map->entries && i <= map->mask; i++)
		if (map->entries[i].value)
			place(&bigger, map->entries[i]);
	g_free(map->entries);
	*map = bigger;
}

void intmap_set(struct intmap *map, uint64_t key, uint64_t value)
{
	g_assert(value);
	if (!map->entries || map->count * 4 >= map->mask * 3)
		grow(map);
	place(map, (struct intmap_entry){ key, value });
}

void intmap_clear(struct intmap *map)
{
	g_free(map->entries);
	*map = (struct intmap){ 0 };
}
