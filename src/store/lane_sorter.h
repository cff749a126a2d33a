/*
 * Chunks of lanes on their way into the store. They fill in turn from all lanes, but are read one
 * lane at a time, so they are sorted first: a page of the store then holds a stretch of one lane.
 */
#pragma once

#include "base/bytes.h"

/* All zeros is a valid empty pile. */
struct lane_pile {
	struct bytes chunks, data;
};

typedef void (*lane_taker)(void *context, int64_t lane, int64_t start, struct scanner chunk);

/* Copies the chunk. True if the pile is now worth emptying. */
bool lane_pile_add(struct lane_pile *pile, int64_t lane, int64_t start, struct scanner chunk);

/* Gives out the chunks by lane, and those of a lane in the order in which they came. */
void lane_pile_empty(struct lane_pile *pile, lane_taker take, void *context);

void lane_pile_clear(struct lane_pile *pile);
