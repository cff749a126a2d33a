#include "base/quantiles.h"

#include <math.h>

#define MAX_EXACT 512
#define FEW 8

static int64_t *octave_counts(struct buckets *buckets, bool is_negative, int octave)
{
	int64_t **counts = &buckets->counts[is_negative][octave];

	if (!*counts)
		*counts = g_new0(int64_t, OCTAVE_STEPS);
	return *counts;
}

static void add_to_bucket(struct buckets *buckets, int64_t value)
{
	uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
	int octave = octave_of(size);

	octave_counts(buckets, value < 0, octave)[step_of(size, octave)]++;
}

static void turn_to_buckets(struct quantiles *quantiles)
{
	if (quantiles->buckets)
		return;
	quantiles->buckets = g_new0(struct buckets, 1);
	for (int64_t i = 0; i < quantiles->count; i++)
		add_to_bucket(quantiles->buckets, quantiles->values[i]);
	g_clear_pointer(&quantiles->values, g_free);
}

static void widen(struct quantiles *quantiles, int64_t min, int64_t max)
{
	quantiles->min = quantiles->count ? MIN(quantiles->min, min) : min;
	quantiles->max = quantiles->count ? MAX(quantiles->max, max) : max;
}

void quantiles_keep(struct quantiles *quantiles, int64_t value)
{
	int64_t count = quantiles->count;

	widen(quantiles, value, value);
	if (count >= MAX_EXACT)
		turn_to_buckets(quantiles);
	quantiles->count++;
	if (quantiles->buckets) {
		add_to_bucket(quantiles->buckets, value);
		return;
	}
	if (!quantiles->values || (count >= FEW && !(count & (count - 1))))
		quantiles->values =
			g_renew(int64_t, quantiles->values, (size_t)MAX(count * 2, FEW));
	quantiles->values[count] = value;
}

void quantiles_add_zeros(struct quantiles *quantiles, int64_t count)
{
	for (; count && !quantiles->buckets; count--)
		quantiles_keep(quantiles, 0);
	if (!count)
		return;
	widen(quantiles, 0, 0);
	octave_counts(quantiles->buckets, false, 0)[0] += count;
	quantiles->count += count;
}

static double bucket_middle(int octave, int step)
{
	return octave <= 1 ? octave * OCTAVE_STEPS + step
			   : ldexp(OCTAVE_STEPS + step + 0.5, octave - 1);
}

static double bucket_at(const struct buckets *buckets, int64_t rank)
{
	for (int i = -OCTAVES * OCTAVE_STEPS; i < OCTAVES * OCTAVE_STEPS; i++) {
		int index = i < 0 ? ~i : i;
		const int64_t *counts = buckets->counts[i < 0][index / OCTAVE_STEPS];

		if (!counts)
			i += OCTAVE_STEPS - 1;
		else if ((rank -= counts[index % OCTAVE_STEPS]) <= 0)
			return (i < 0 ? -1 : 1) *
			       bucket_middle(index / OCTAVE_STEPS, index % OCTAVE_STEPS);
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

/*
 *   quantiles = count, step... | count, min, max, (1 + sign * OCTAVES + octave, count...)..., 0
 */
void quantiles_encode(struct quantiles *quantiles, struct bytes *out)
{
	bytes_varint(out, (uint64_t)quantiles->count);
	if (!quantiles->buckets) {
		if (quantiles->count > 1)
			qsort(quantiles->values, (size_t)quantiles->count, sizeof(int64_t),
			      compare_values);
		for (int64_t i = 0; i < quantiles->count; i++)
			bytes_varint(out, (uint64_t)wrapping_sub(quantiles->values[i],
								 i ? quantiles->values[i - 1] : 0));
		return;
	}
	bytes_varint(out, zigzag(quantiles->min));
	bytes_varint(out, zigzag(quantiles->max));
	for (size_t i = 0; i < (size_t)2 * OCTAVES; i++) {
		const int64_t *counts = quantiles->buckets->counts[i / OCTAVES][i % OCTAVES];

		if (counts)
			bytes_varint(out, i + 1);
		for (size_t step = 0; counts && step < OCTAVE_STEPS; step++)
			bytes_varint(out, (uint64_t)counts[step]);
	}
	bytes_varint(out, 0);
}

static void merge_buckets(struct quantiles *quantiles, struct scanner *in)
{
	int64_t min = unzigzag(scan_varint(in)), max = unzigzag(scan_varint(in));

	widen(quantiles, min, max);
	turn_to_buckets(quantiles);
	for (uint64_t place; (place = scan_varint(in));) {
		int64_t *counts = octave_counts(quantiles->buckets, place > OCTAVES,
						(int)((place - 1) % OCTAVES));

		for (size_t step = 0; step < OCTAVE_STEPS; step++) {
			uint32_t count = (uint32_t)scan_varint(in);

			counts[step] += count;
			quantiles->count += count;
		}
	}
}

void quantiles_merge(struct quantiles *quantiles, struct scanner *in)
{
	uint64_t count = scan_varint(in);
	int64_t value = 0;

	if (count > MAX_EXACT)
		merge_buckets(quantiles, in);
	for (uint64_t i = 0; count <= MAX_EXACT && i < count; i++)
		quantiles_add(quantiles, value = wrapping_add(value, (int64_t)scan_varint(in)));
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
