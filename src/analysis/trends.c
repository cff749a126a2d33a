#include "analysis/trends.h"

#include "analysis/cause.h"
#include "analysis/pressure.h"
#include "analysis/requests.h"
#include "analysis/tree.h"

/* Less pressure than this many threads, over a hundredth of the range, is not worth a row. */
#define LEAST_PRESSURE 0.02
#define LEAST_REQUESTS 10

double trend_at(const struct trend *trend, int column, int columns)
{
	int first = column * TREND_STEPS / columns,
	    end = MAX((column + 1) * TREND_STEPS / columns, first + 1);
	double sum = 0, most = 0;

	for (int i = first; i < end; i++) {
		sum += trend->values[i];
		most = MAX(most, trend->values[i]);
	}
	return trend->kind == TREND_REQUESTS ? most : sum / (end - first);
}

double trend_peak(const struct trend *trend, int columns)
{
	double peak = 0;

	for (int column = 0; column < columns; column++)
		peak = MAX(peak, trend_at(trend, column, columns));
	return peak;
}

double trend_full(const struct trend *trend, int columns)
{
	return trend->kind == TREND_LOAD ? 1 : MAX(trend_peak(trend, columns), 1);
}

static void add_load(GArray *trends, struct store *store, const struct scan *scan, struct grid grid)
{
	g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(int64_t));
	g_autofree struct cell *cells = g_new(struct cell, TREND_STEPS);
	struct trend trend = { TREND_LOAD };
	const struct cpu_row *cpu;

	for (int64_t i = 0; (cpu = catalog_row(store->catalog, ROWS_CPUS, i)); i++) {
		int64_t lane = lane_id(LANE_CPU, cpu->id);

		if (scan->host == ANY_HOST || scan->host == cpu_host(cpu->id))
			g_array_append_val(lanes, lane);
	}
	if (!lanes->len)
		return;
	cells_of_lanes(store, (const void *)lanes->data, lanes->len, grid, cells, scan->progress);
	for (int i = 0; i < TREND_STEPS; i++)
		trend.values[i] = cells[i].busy / (double)lanes->len;
	g_array_append_val(trends, trend);
}

static void add_pressure(GArray *trends, struct store *store, const struct scan *scan,
			 struct grid grid)
{
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct pressure_row));
	int64_t step = (grid.to - grid.from - 1) / TREND_STEPS + 1;
	struct scan within = *scan;

	within.from = grid.from;
	within.to = grid.to;
	pressure_sum(store, &within, step, rows);
	for (int resource = 1; resource < RESOURCES; resource++) {
		struct trend trend = { TREND_PRESSURE, resource };

		for (guint i = 0; i < rows->len; i++) {
			const struct pressure_row *row =
				&g_array_index(rows, struct pressure_row, i);

			if (row->resource == resource)
				trend.values[(row->head.ts - grid.from) / step] =
					(double)row->stalled / (double)step;
		}
		if (trend_peak(&trend, 100) >= LEAST_PRESSURE)
			g_array_append_val(trends, trend);
	}
}

static void add_requests(GArray *trends, struct store *store, const struct scan *scan,
			 struct grid grid)
{
	struct cursor *cursor = cursor_open(store, table_named("requests"), scan, NULL);
	struct trend trend = { TREND_REQUESTS };
	int64_t count = 0;

	for (const struct request_record *request; (request = (const void *)cursor_next(cursor));) {
		const struct thread_entry *thread =
			catalog_thread(store->catalog, request->head.thread);
		int last = MIN(grid_column(grid, request_end(request)), TREND_STEPS - 1);

		if (!thread || request->evidence || is_tracer(store, thread))
			continue;
		count++;
		for (int i = MAX(grid_column(grid, request->head.ts), 0); i <= last; i++)
			trend.values[i] =
				MAX(trend.values[i], (double)dur_extent(request->head.dur));
	}
	cursor_close(cursor, NULL);
	if (count >= LEAST_REQUESTS)
		g_array_append_val(trends, trend);
}

GArray *trends_of(struct store *store, const struct scan *scan, int64_t from, int64_t to)
{
	GArray *trends = g_array_new(FALSE, FALSE, sizeof(struct trend));
	struct grid grid = { from, MAX(to, from + TREND_STEPS), TREND_STEPS };

	if (!(store->catalog->trace.recorded & RECORDED_SWITCHES))
		return trends;
	add_load(trends, store, scan, grid);
	add_pressure(trends, store, scan, grid);
	add_requests(trends, store, scan, grid);
	return trends;
}
