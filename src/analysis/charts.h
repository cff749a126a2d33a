/* The numbers behind the charts above a table. */
#pragma once

#include "analysis/cells.h"
#include "query/query.h"

/* A chart has a series for each of the largest groups, and one for all the others. */
#define CHART_SERIES 6

/* A stacked chart: the amount of each series in each column of a grid. */
struct stacks {
	size_t series_count;
	int64_t keys[CHART_SERIES];
	bool has_others; /* the last series sums the remaining groups */
	double *amounts; /* [column * CHART_SERIES + series] */
};

/*
 * `key` may be NULL for a single series, and `measure` to count rows. A row's own duration is
 * spread over the columns that it covers; any other measure counts where the row starts.
 */
bool chart_stacks(struct store *store, struct query query, const struct column *key,
		  const struct column *measure, struct grid grid, struct stacks *stacks,
		  GError **error);

/* One series: the greatest measure of the rows that start in each column. `measure` may be NULL. */
bool chart_worst(struct store *store, struct query query, const struct column *measure,
		 struct grid grid, struct stacks *stacks, GError **error);

/* Two buckets to each doubling. */
#define HISTOGRAM_BUCKETS 126

/* A bucket holds the values from its floor up to the next one's. */
int64_t bucket_floor(int bucket);

/* `counts` has HISTOGRAM_BUCKETS zeros. Negative values and NULL are left out. */
bool chart_histogram(struct store *store, struct query query, const struct column *measure,
		     int64_t *counts, GError **error);
