/* Percentiles in bounded memory: exact for a few values, and within 1% for any number. */
#pragma once

#include "base/bytes.h"

/* With 64 buckets to each doubling, a bucket's middle is within 0.8% of every value in it. */
#define STEP_BITS 6
#define OCTAVE_STEPS (1 << STEP_BITS)
#define OCTAVES (64 - STEP_BITS + 1)

/* By sign, then by octave. Most octaves stay unallocated. */
struct buckets {
	int64_t *counts[2][OCTAVES];
};

/* All zeros is empty. */
struct quantiles {
	int64_t count, min, max;
	int64_t *values; /* until there are too many */
	struct buckets *buckets;
};

static inline int octave_of(uint64_t size)
{
	return 64 - STEP_BITS - __builtin_clzll(size | OCTAVE_STEPS / 2);
}

static inline size_t step_of(uint64_t size, int octave)
{
	return (size >> MAX(octave - 1, 0)) % OCTAVE_STEPS;
}

/* The part of quantiles_add() that may allocate. */
void quantiles_keep(struct quantiles *quantiles, int64_t value);

static inline void quantiles_add(struct quantiles *quantiles, int64_t value)
{
	int octave = octave_of((uint64_t)value);
	int64_t *counts = quantiles->buckets ? quantiles->buckets->counts[0][octave] : NULL;

	if (G_UNLIKELY(!counts || value < MAX(quantiles->min, 0) || value > quantiles->max)) {
		quantiles_keep(quantiles, value);
		return;
	}
	quantiles->count++;
	counts[step_of((uint64_t)value, octave)]++;
}

void quantiles_add_zeros(struct quantiles *quantiles, int64_t count);

/* Appends the values, in a form that depends on them alone and not their order. */
void quantiles_encode(struct quantiles *quantiles, struct bytes *out);

/* How many values quantiles_encode() wrote. */
static inline uint64_t quantiles_count(struct scanner encoded)
{
	return scan_varint(&encoded);
}

/* Adds what quantiles_encode() wrote, with the same result as adding each value. */
void quantiles_merge(struct quantiles *quantiles, struct scanner *in);

/* The least value that `percent` of all are at or below. NONE if there are none. */
int64_t quantiles_at(struct quantiles *quantiles, double percent);

void quantiles_clear(struct quantiles *quantiles);
