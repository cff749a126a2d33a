/* Percentiles against a sorted list of the same values. */
#include "base/quantiles.h"
#include "tests/unit/draw.h"

#include <math.h>

static int compare_values(const void *a, const void *b)
{
	return compare_ints(*(const int64_t *)a, *(const int64_t *)b);
}

static void check_values(size_t count, double tolerance)
{
	g_autofree int64_t *values = g_new(int64_t, count);
	struct quantiles quantiles = { 0 };
	unsigned bits = draw_below(64);

	for (size_t i = 0; i < count; i++) {
		values[i] = bits ? (int64_t)draw_bits(bits) : draw_signed();
		quantiles_add(&quantiles, values[i]);
	}
	qsort(values, count, sizeof *values, compare_values);
	g_assert_cmpint(quantiles_at(&quantiles, 0), ==, values[0]);
	g_assert_cmpint(quantiles_at(&quantiles, 100), ==, values[count - 1]);
	for (size_t percent = 1; percent < 100; percent++) {
		size_t rank = (percent * count + 99) / 100;
		double want = (double)values[rank - 1];
		double got = (double)quantiles_at(&quantiles, (double)percent);

		g_assert_cmpfloat(fabs(got - want), <=, fabs(want) * tolerance);
	}
	quantiles_clear(&quantiles);
}

static void test_few(void)
{
	g_assert_cmpint(quantiles_at(&(struct quantiles){ 0 }, 50), ==, NONE);
	for (int i = 0; i < 100; i++)
		check_values(1 + draw_bits(9), 0);
}

static void test_many(void)
{
	for (int i = 0; i < 200; i++)
		check_values(513 + draw_bits(15), 0.01);
}

int main(int argc, char **argv)
{
	draw_init(&argc, &argv);
	g_test_add_func("/quantiles/few-are-exact", test_few);
	g_test_add_func("/quantiles/many-are-within-one-percent", test_many);
	return g_test_run();
}
