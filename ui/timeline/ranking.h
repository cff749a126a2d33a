/* Ranks the threads by their time in some states within a range. */
#pragma once

#include "ui/timeline/lane_list.h"

enum ranking_kind {
	RANK_BY_TREE,
	RANK_BY_CPU,
	RANK_BY_READY,
	RANK_BY_BLOCKED,
	RANKINGS
};

extern const char *const ranking_names[RANKINGS];

struct ranking_job {
	struct job job;
	enum ranking_kind kind;
	struct range range;
	GArray *ranking; /* of struct ranked, greatest first */
};

struct ranking_job *ranking_start(struct ui_state *ui, enum ranking_kind kind, struct range range);
