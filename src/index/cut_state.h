/* What cut.c and cut_history.c share. */
#pragma once

#include "store/store.h"
#include "store/writer.h"

struct cut {
	struct store *store;
	struct writer *writer;
	int64_t from, to;
	int64_t first_event, events;
	int64_t *class_events; /* how many each class has left */
	bool *strings;         /* by id: see cut_note() */
	int64_t last_string;
};

/* Only the strings that the copy may use are kept: those whose id is among its numbers. */
void cut_note(struct cut *cut, const int64_t *numbers, size_t count);

/* A time in the copy. */
static inline int64_t cut_time(const struct cut *cut, int64_t ts)
{
	return CLAMP(ts, cut->from, cut->to) - cut->from;
}

/* cut_history.c. The events come first, since records refer to them by number. */
void cut_events(struct cut *cut);
void cut_records(struct cut *cut, enum series series);
void cut_clues(struct cut *cut, const GArray *clues);

/* Returns the totals of the copy. */
struct lane_totals cut_lane(struct cut *cut, int64_t id);
