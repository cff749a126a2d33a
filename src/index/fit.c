/*
 * Only the convex hulls of the bounds matter. For each drift they leave a band of offsets, whose
 * width is concave in the drift, so searches find the drifts that leave any. The line is the one in
 * the middle.
 */
#include "index/fit.h"

#include <math.h>

/* NTP never steers a clock by more than this. More is only considered if nothing else fits. */
#define USUAL_DRIFT 500e-6
#define GREATEST_DRIFT 0.1
#define STEPS 200

struct problem {
	struct bounds bounds;
	double x; /* where a lead is asked for */
};

static int compare_bounds(const void *a, const void *b)
{
	const struct bound *left = a, *right = b;

	return (left->x > right->x) - (left->x < right->x);
}

/* Keeps the top of the hull if `side` is 1, and its bottom if -1. */
static void keep_hull(GArray *bounds, int side)
{
	struct bound *hull = (void *)bounds->data;
	guint count = 0;

	g_array_sort(bounds, compare_bounds);
	for (guint i = 0; i < bounds->len; i++) {
		struct bound next = hull[i];

		if (count && hull[count - 1].x == next.x &&
		    side * (next.y - hull[count - 1].y) <= 0)
			continue;
		while (count > 1 && side * ((hull[count - 1].x - hull[count - 2].x) *
						    (next.y - hull[count - 2].y) -
					    (hull[count - 1].y - hull[count - 2].y) *
						    (next.x - hull[count - 2].x)) >=
					    0)
			count--;
		hull[count++] = next;
	}
	g_array_set_size(bounds, count);
}

/* The greatest of side * (y - drift * (x - at)). */
static double extreme(const GArray *bounds, int side, double drift, double at)
{
	double most = -INFINITY;

	for (guint i = 0; i < bounds->len; i++) {
		const struct bound *bound = &g_array_index(bounds, struct bound, i);

		most = fmax(most, side * (bound->y - drift * (bound->x - at)));
	}
	return most;
}

static double highest_lead(const struct problem *problem, double drift)
{
	return -extreme(problem->bounds.upper, -1, drift, problem->x);
}

static double negated_lowest_lead(const struct problem *problem, double drift)
{
	return -extreme(problem->bounds.lower, 1, drift, problem->x);
}

static double band(const struct problem *problem, double drift)
{
	return highest_lead(problem, drift) + negated_lowest_lead(problem, drift);
}

/* Where a concave function is greatest. */
static double summit(const struct problem *problem,
		     double (*height)(const struct problem *, double), double low, double high)
{
	for (int step = 0; step < STEPS; step++) {
		double third = (high - low) / 3;

		if (height(problem, low + third) < height(problem, high - third))
			low += third;
		else
			high -= third;
	}
	return (low + high) / 2;
}

/* The drift nearest to `limit` that leaves a band. */
static double last_feasible(const struct problem *problem, double feasible, double limit)
{
	for (int step = 0; step < STEPS; step++) {
		double middle = (feasible + limit) / 2;

		*(band(problem, middle) >= 0 ? &feasible : &limit) = middle;
	}
	return feasible;
}

static double error_at(struct problem problem, double x, const struct line *line, double least,
		       double most)
{
	double lead = line->offset + line->drift * x;

	problem.x = x;
	return fmax(highest_lead(&problem, summit(&problem, highest_lead, least, most)) - lead,
		    lead + negated_lowest_lead(&problem,
					       summit(&problem, negated_lowest_lead, least, most)));
}

bool fit_line(struct bounds bounds, double from, double to, struct line *line)
{
	struct problem problem = { bounds };
	double limit = USUAL_DRIFT;

	if (!bounds.lower->len || !bounds.upper->len)
		return false;
	keep_hull(bounds.lower, 1);
	keep_hull(bounds.upper, -1);

	double best = summit(&problem, band, -limit, limit),
	       wider = summit(&problem, band, -GREATEST_DRIFT, GREATEST_DRIFT);

	if (band(&problem, best) < 0 && band(&problem, wider) >= 0) {
		best = wider;
		limit = GREATEST_DRIFT;
	}

	double least = last_feasible(&problem, best, -limit),
	       most = last_feasible(&problem, best, limit);

	line->drift = (least + most) / 2;
	line->offset =
		(highest_lead(&problem, line->drift) - negated_lowest_lead(&problem, line->drift)) /
		2;
	line->accuracy = band(&problem, best) < 0 ? -band(&problem, best)
						  : fmax(error_at(problem, from, line, least, most),
							 error_at(problem, to, line, least, most));
	return true;
}
