/* Folds the instances of one thing into one finding. */
#pragma once

#include "analysis/findings/finding.h"
#include "base/intmap.h"

/* All zeros is empty. */
struct folds {
	GArray *findings;
	struct intmap places, victims;
	bool counts_overlap_once; /* in each total; instances must then come in order of time */
};

/* Instances with the same `key`, which is not 0, become one finding. It starts as a note. */
void folds_add(struct folds *folds, uint64_t key, const struct instance *instance);

enum fold_order {
	BY_WORST,
	BY_TOTAL
};

/* Empties `folds` into an array of struct finding, greatest first. */
GArray *folds_finish(struct folds *folds, enum fold_order order);

struct instance instance_of_episode(const struct episode_record *episode);
struct instance instance_of_clue(const struct clue_record *clue);
