/* Finds the threads of one store in another of the same trace, where their ids differ. */
#pragma once

#include "query/threads.h"

struct thread_map {
	const struct catalog *from, *to;
};

/* 0 if the other store lacks the thread. */
int64_t thread_map_id(const struct thread_map *map, int64_t thread);

/* NONE for a lane that the other store lacks, and for any but a CPU's or a thread's. */
int64_t thread_map_lane(const struct thread_map *map, int64_t lane);

/* A new set, or NULL if it would be empty. */
struct thread_set *thread_map_set(const struct thread_map *map, const struct thread_set *set);
