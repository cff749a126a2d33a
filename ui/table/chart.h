/* The chart above a table: its rows over time, a histogram of them, or the CPUs' meters. */
#pragma once

#include "analysis/charts.h"
#include "ui/table/table_query.h"
#include "ui/term/canvas.h"

enum chart_kind {
	CHART_NONE,
	CHART_TIME,
	CHART_HISTOGRAM,
	CHART_CPUS,
	CHART_WORST, /* the greatest value over time, as for latency */
	CHART_KINDS
};

extern const char *const chart_names[CHART_KINDS];

#define NO_BUCKET (-1)

/* A chart's query, and once its job is done the answer. */
struct chart_data {
	struct job job;
	enum chart_kind kind;
	struct table_query query;
	struct grid grid;
	const struct column *key, *measure;

	struct stacks stacks;
	int64_t counts[HISTOGRAM_BUCKETS];
	int first, last; /* the buckets that hold anything; `last` is less if there are none */
	GArray *cpus;    /* rows of the cpus table */
};

struct chart {
	enum chart_kind kind;
	bool is_asked_for; /* the user asked for it, so it is shown even in a low pane */
	bool is_stale;
	int bucket;
	struct chart_data *pending, *shown;
	struct grid grid;
};

void chart_clear(struct chart *chart);

/* The height of the chart in a pane of this size. */
int chart_height(const struct chart *chart, const struct ui_state *ui, int width, int height);

void chart_refresh(struct chart *chart, struct ui_state *ui, const struct table_query *query);

/* Chooses the next bucket that has rows. False if no histogram is shown. */
bool chart_step(struct chart *chart, int step);

/* Defined in chart_painter.c. */
void chart_draw(const struct chart *chart, const struct ui_state *ui, struct canvas canvas);

/* How many CPUs' meters fit on a line. */
int meters_per_line(int width);

/* Appends the chosen bucket's range, as in "1.05 ms to 1.57 ms". */
void chart_describe_bucket(const struct chart *chart, GString *out);
