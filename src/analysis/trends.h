/* How a few figures of the whole machine go over time: its load, its pressure and its requests. */
#pragma once

#include "analysis/cells.h"
#include "query/table.h"

/* More than any screen has columns for, so that a new size needs no new query. */
#define TREND_STEPS 720

enum trend_kind {
	TREND_LOAD,     /* the share of the CPUs that is busy */
	TREND_PRESSURE, /* how many threads are stalled on `resource` */
	TREND_REQUESTS, /* how long the slowest request in flight takes, in ns */
};

struct trend {
	int64_t kind, resource;
	double values[TREND_STEPS];
};

/* An array of struct trend over [from, to). Those with nothing to show are left out. */
GArray *trends_of(struct store *store, const struct scan *scan, int64_t from, int64_t to);

/* Its value in one of `columns` columns, and the value that stands for a full bar there. */
double trend_at(const struct trend *trend, int column, int columns);
double trend_peak(const struct trend *trend, int columns);
double trend_full(const struct trend *trend, int columns);
