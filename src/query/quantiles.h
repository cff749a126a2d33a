/* Percentiles in bounded memory: exact for a few values, and within 1% for any number. */
#pragma once

#include "base/base.h"

struct buckets;

/* All zeros is empty. */
struct quantiles {
	int64_t count, min, max;
	int64_t *values; /* until there are too many */
	struct buckets *buckets;
};

void quantiles_add(struct quantiles *quantiles, int64_t value);

/* The least value that `percent` of all are at or below. NONE if there are none. */
int64_t quantiles_at(struct quantiles *quantiles, double percent);

void quantiles_clear(struct quantiles *quantiles);
