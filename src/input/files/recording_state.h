/* The inside of a recording, shared by the code that fills it and the code that replays it. */
#pragma once

#include "base/intmap.h"
#include "event/sources.h"
#include "input/files/spikes.h"
#include "input/files/spool.h"

struct loss {
	enum gap_kind kind;
	int64_t from, to, count;
};

/* The events and losses of one CPU. */
struct track {
	struct spool_track events;
	GArray *losses;
	bool was_overwritten;
};

struct recording_state {
	struct spool *spool;
	GPtrArray *tracks;      /* by CPU + 1; some are NULL */
	GPtrArray *classes;     /* of struct event_class */
	struct intmap by_shape; /* class numbers, by a hash */
	GHashTable *widths;     /* by the name of each event: how many fields it has */

	/*
	 * The unfinished event. Its shape is its name, then each field's kind and name on a line.
	 */
	struct bytes shape, data;
	uint32_t contexts, fields;

	struct good_times times;
	struct held_event {
		struct track *track; /* NULL unless an event waits to be judged */
		int64_t cpu;
		struct spooled event;
		struct bytes data;
	} held;
};

static inline struct track *track_at(const struct recording_state *state, guint slot)
{
	return slot < state->tracks->len ? state->tracks->pdata[slot] : NULL;
}

static inline struct event spooled_event(const struct recording_state *state,
					 const struct spooled *at)
{
	return (struct event){ state->classes->pdata[at->class], at->ts, 0, NO_CPU, at->size,
			       (const uint8_t *)(at + 1) };
}
