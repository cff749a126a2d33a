/* What the layers above choose for the model: which causes it follows, and how much it keeps. */
#pragma once

#include "store/states.h"

/* The shortest episodes that are stored. A lower threshold lowers its floor. */
struct floors {
	int64_t delay;      /* of a wake-up, and of anything that holds up a real-time thread */
	int64_t preemption; /* of another thread */
	int64_t disk_sleep;
};

#define USUAL_FLOORS ((struct floors){ MILLISECOND, 10 * MILLISECOND, 10 * MILLISECOND })

/* The indexer's half of a cause. See struct cause. */
struct cause_setup {
	struct tracker *tracker;
	const char *needs;
	int64_t floor;
};

struct model_setup {
	struct floors floors;
	struct cause_setup causes[MAX_CAUSES + 1]; /* by id; unused ones are all zeros */
	int64_t digest;                            /* a store with another one is built again */
	struct tracker *first;                     /* one that runs before all others, or NULL */
	bool starts_late; /* the trace has earlier events, which the model is not given */

	/* Adds to the finished store at `path` what would be slow to work out later. */
	bool (*conclude)(const char *path, GError **error);
};
