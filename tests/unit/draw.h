/* Random cases for property tests: the same ones on every run, unless --seed is given. */
#pragma once

#include "base/base.h"

static inline void draw_init(int *argc, char ***argv)
{
	static char seed[] = "--seed=R02S00000001000000020000000300000004";
	static char *seeded[3];

	if (*argc == 1) {
		seeded[0] = **argv;
		seeded[1] = seed;
		*argc = 2;
		*argv = seeded;
	}
	g_test_init(argc, argv, NULL);
}

static inline uint32_t draw_below(size_t limit)
{
	return (uint32_t)g_test_rand_int_range(0, (int32_t)limit);
}

/* At most `bits` wide, with every width as likely, since codecs go wrong where widths change. */
static inline uint64_t draw_bits(unsigned bits)
{
	uint64_t high = (uint32_t)g_test_rand_int();
	uint64_t word = draw_below(8) ? high << 32 | (uint32_t)g_test_rand_int() : UINT64_MAX;
	unsigned width = draw_below(bits + 1);

	return width ? word >> (64 - width) : 0;
}

/* Of either sign, and now and then NONE or INT64_MAX. */
static inline int64_t draw_signed(void)
{
	int64_t size = (int64_t)draw_bits(63);

	return draw_below(2) ? size : ~size;
}
