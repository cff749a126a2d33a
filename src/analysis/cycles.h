/* Things that repeat: the cycles of a periodic thread, or requests between two events. */
#pragma once

#include "query/table.h"

/* The arguments of the cycles table. The names are GQuarks. */
enum {
	CYCLES_OF_TID,
	CYCLES_BEGIN,
	CYCLES_END,
	CYCLES_ID,
	CYCLES_OF_THREAD
};

/* One cycle. head.id is its rank, where 1 is the slowest. */
struct cycle {
	struct head head;
	int64_t period; /* since the one before began, or NONE */
	int64_t key;    /* the value of its id field, if that is a number; else NONE */
};

/* An array of struct cycle, slowest first. NULL if the scan's arguments make no sense. */
GArray *cycles_of(struct store *store, const struct scan *scan, GError **error);
