/*
 * Chunks of lanes on their way into the store. They fill in turn from all lanes, but are read one
 * lane at a time, so they are sorted first: a page of the store then holds a stretch of one lane.
 */
#pragma once

#include "base/bytes.h"

/* All zeros is a valid empty sorter. */
struct lane_sorter {
	struct bytes chunks, data;
};

typedef void (*lane_taker)(void *context, int64_t lane, int64_t start, struct scanner chunk);

/* Copies the chunk. True if the sorter is now worth emptying. */
bool lane_sorter_add(struct lane_sorter *sorter, int64_t lane, int64_t start, struct scanner chunk);

/* Gives out the chunks by lane, and those of a lane in the order in which they came. */
void lane_sorter_empty(struct lane_sorter *sorter, lane_taker take, void *context);

void lane_sorter_clear(struct lane_sorter *sorter);
