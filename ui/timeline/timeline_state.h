/* The state that the timeline's own files share. */
#pragma once

#include "ui/core/view.h"
#include "ui/timeline/activity.h"
#include "ui/timeline/lane_list.h"
#include "ui/timeline/ranking.h"
#include "ui/widgets/cell_cache.h"

struct timeline {
	struct view view;
	struct lane_list list;
	struct cell_cache *cache;
	int current, top;
	uint64_t current_key; /* 0 until there is a current row */

	/* The state for which the rows were built, to tell when they must be rebuilt. */
	unsigned generation;
	struct thread_set *only;
	int64_t thread, cpu;
	int height;
	unsigned pin_changes;
	bool needs_rebuild, needs_arranging;

	struct activity_job *activity_job;
	struct range active_range;
	unsigned active_generation;

	enum ranking_kind ranking;
	struct ranking_job *ranking_job;
	struct range ranked_range;
};

static inline const struct lane_row *current_row(const struct timeline *timeline)
{
	return lane_list_row(&timeline->list, timeline->current);
}
