/* Folds the instances of one thing into one finding. */
#pragma once

#include "analysis/findings/finding.h"
#include "base/intmap.h"

/* All zeros is empty. */
struct folds {
	GArray *findings;
	struct intmap places, victims;
};

/* Several instances that were summed before. */
struct instance_sum {
	int64_t from, to, count, total;
};

/* Instances with the same `key`, which is not 0, become one finding. */
void folds_add(struct folds *folds, uint64_t key, const struct instance *instance);
void folds_add_sum(struct folds *folds, uint64_t key, const struct instance *worst,
		   struct instance_sum sum);

enum fold_order {
	BY_WORST,
	BY_TOTAL
};

/* Empties `folds` into an array of struct finding, greatest first. */
GArray *folds_finish(struct folds *folds, enum fold_order order);

struct instance instance_of_episode(const struct episode_record *episode);
struct instance instance_of_clue(const struct clue_record *clue);
