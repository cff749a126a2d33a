/* The inside of a recording, shared by the code that fills it and the code that replays it. */
#pragma once

#include "event/sources.h"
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
	struct spool spool;
	GPtrArray *tracks;  /* by CPU + 1; some are NULL */
	GPtrArray *classes; /* of struct event_class */
	GHashTable *by_shape;
	GHashTable *widths; /* by the name of each event: how many fields it has */

	/* The unfinished event. A shape is its name, then a line for each field: a kind and a name.
	 */
	GString *shape;
	struct bytes data;
	uint32_t contexts, fields;
};
