/*
 * Fits a line between two clocks, from pairs of instants of which one is known to be the earlier.
 */
#pragma once

#include "base/base.h"

/* At `x` on one clock, the other's lead is at least, or at most, `y`. */
struct bound {
	double x, y;
};

/* Arrays of struct bound, which fit_line() sorts and thins out. */
struct bounds {
	GArray *lower, *upper;
};

/* The lead at `x` is offset + drift * x. */
struct line {
	double offset, drift;
	double accuracy; /* how far off it can be, anywhere in the range that was asked for */
};

/*
 * False if either side has no bound. If no line meets them all, it gives the one that is nearest.
 */
bool fit_line(struct bounds bounds, double from, double to, struct line *line);
