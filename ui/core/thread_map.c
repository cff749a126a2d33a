#include "ui/core/thread_map.h"

/* Whether one is known to have ended before the other began, so that they only share a tid. */
static bool comes_before(const struct thread_entry *first, const struct thread_entry *second)
{
	return first->end < second->ts &&
	       (first->flags & THREAD_DEAD || second->flags & THREAD_FORKED);
}

static const struct thread_entry *find_at(const struct thread_map *map,
					  const struct thread_entry *old, int64_t ts)
{
	const struct thread_entry *found = find_thread(map->to, old->host, old->tid, ts);

	return found && !comes_before(found, old) && !comes_before(old, found) ? found : NULL;
}

int64_t thread_map_id(const struct thread_map *map, int64_t thread)
{
	const struct thread_entry *old = catalog_thread(map->from, thread);

	if (!old || old->flags & THREAD_IDLE)
		return 0;

	int64_t last = MIN(thread_end(map->from, old), map->to->trace.until) - 1;
	const struct thread_entry *found = find_at(map, old, last);

	found = found ? found : find_at(map, old, old->ts);
	return found ? found->id : 0;
}

int64_t thread_map_lane(const struct thread_map *map, int64_t lane)
{
	if (lane % LANE_KINDS == LANE_CPU)
		return lane;

	int64_t thread =
		lane % LANE_KINDS == LANE_THREAD ? thread_map_id(map, lane / LANE_KINDS) : 0;

	return thread ? lane_id(LANE_THREAD, thread) : NONE;
}

struct thread_set *thread_map_set(const struct thread_map *map, const struct thread_set *set)
{
	struct thread_set *mapped = NULL;

	for (int64_t id = 1; id < (int64_t)set->size; id++) {
		int64_t thread = thread_set_has(set, id) ? thread_map_id(map, id) : 0;

		if (!thread)
			continue;
		mapped = mapped ? mapped : thread_set_new(map->to);
		thread_set_add(mapped, thread);
	}
	return mapped;
}
