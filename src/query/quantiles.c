#include "query/quantiles.h"

#include <math.h>

#define MAX_EXACT 512

/* With 64 buckets to each doubling, a bucket's middle is within 0.8% of every value in it. */
#define STEP_BITS 6
#define STEPS (1 << STEP_BITS)
#define OCTAVES (64 - STEP_BITS + 1)

/* By sign, then by octave. Most octaves stay unallocated. */
struct buckets {
	int64_t *counts[2][OCTAVES];
};

static void add_to_bucket(struct buckets *buckets, int64_t value)
{
	uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
	int octave = size < STEPS ? 0 : 64 - STEP_BITS - __builtin_clzll(size);
	int64_t **counts = &buckets->counts[value < 0][octave];

	if (G_UNLIKELY(!*counts))
		*counts = g_new0(int64_t, STEPS);
	(*counts)[(size >> MAX(octave - 1, 0)) % STEPS]++;
}

void quantiles_add(struct quantiles *quantiles, int64_t value)
{
	int64_t count = quantiles->count++;

	quantiles->min = count ? MIN(quantiles->min, value) : value;
	quantiles->max = count ? MAX(quantiles->max, value) : value;
	if (G_UNLIKELY(count == MAX_EXACT)) {
		quantiles->buckets = g_new0(struct buckets, 1);
		for (size_t i = 0; i < MAX_EXACT; i++)
			add_to_bucket(quantiles->buckets, quantiles->values[i]);
		g_clear_pointer(&quantiles->values, g_free);
	}
	if (G_LIKELY(quantiles->buckets)) {
		add_to_bucket(quantiles->buckets, value);
		return;
	}
	if (!(count & (count - 1)))
		quantiles->values = g_renew(int64_t, quantiles->values, (size_t)MAX(count * 2, 1));
	quantiles->values[count] = value;
}

static double bucket_middle(int octave, int step)
{
	return octave <= 1 ? octave * STEPS + step : ldexp(STEPS + step + 0.5, octave - 1);
}

static double bucket_at(const struct buckets *buckets, int64_t rank)
{
	for (int i = -OCTAVES * STEPS; i < OCTAVES * STEPS; i++) {
		int index = i < 0 ? ~i : i;
		const int64_t *counts = buckets->counts[i < 0][index / STEPS];

		if (!counts)
			i += STEPS - 1;
		else if ((rank -= counts[index % STEPS]) <= 0)
			return (i < 0 ? -1 : 1) * bucket_middle(index / STEPS, index % STEPS);
	}
	return 0;
}

static int compare_values(const void *a, const void *b)
{
	return compare_ints(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t quantiles_at(struct quantiles *quantiles, double percent)
{
	if (!quantiles->count)
		return NONE;
	int64_t rank =
		CLAMP((int64_t)ceil(percent * (double)quantiles->count / 100), 1, quantiles->count);

	if (!quantiles->buckets) {
		qsort(quantiles->values, (size_t)quantiles->count, sizeof(int64_t), compare_values);
		return quantiles->values[rank - 1];
	}
	double value = bucket_at(quantiles->buckets, rank);

	if (rank == quantiles->count || value >= (double)quantiles->max)
		return quantiles->max;
	return rank == 1 || value <= (double)quantiles->min ? quantiles->min : (int64_t)value;
}

void quantiles_clear(struct quantiles *quantiles)
{
	for (size_t i = 0; quantiles->buckets && i < OCTAVES; i++) {
		g_free(quantiles->buckets->counts[0][i]);
		g_free(quantiles->buckets->counts[1][i]);
	}
	g_free(quantiles->buckets);
	g_free(quantiles->values);
	*quantiles = (struct quantiles){ 0 };
}
