/* A flame graph: time by call stack, clipped to a range. */
#pragma once

#include "query/table.h"

enum flame_weight {
	FLAME_WALL,
	FLAME_CPU,
	FLAME_BLOCKED,
	FLAME_WEIGHTS
};

extern const char *const flame_weight_names[];

/* Links are indexes, and 0 is the root or none. The root's children are programs. */
struct flame_node {
	guint parent, first_child, next_sibling;
	uint32_t name; /* a string */
	uint32_t site; /* one of the call sites with that name, or 0 for a program */
	int64_t self[FLAME_WEIGHTS], total[FLAME_WEIGHTS];
	int64_t count;
	struct head longest;
};

/*
 * An array of struct flame_node, in which parents come first. A thread's time comes from its traced
 * calls or, if it has none, from its sampled stacks and those with which it slept.
 */
GArray *flame_build(struct store *store, const struct scan *scan);
