/* The inside of a recording, shared by the code that fills it and the code that replays it. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>

struct spooled {
	int64_t ts;
	uint64_t offset;
	uint32_t size, class;
};

struct loss {
	int64_t from, to, count;
};

/* The events and losses of one CPU. */
struct track {
	GArray *events, *losses;
};

struct spool {
	FILE *file;
	uint64_t size;
	GMappedFile *map;   /* once sealed */
	GPtrArray *tracks;  /* by CPU + 1; some are NULL */
	GPtrArray *classes; /* of struct event_class */
	GHashTable *by_shape, *widths;

	/* The unfinished event. A shape is its name, then a line for each field: a kind and a name.
	 */
	GString *shape;
	struct bytes data;
	uint32_t contexts, fields;
};
