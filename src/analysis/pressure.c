#include "analysis/pressure.h"

#include "analysis/cause.h"
#include "analysis/lost_time.h"

#define ROWS_IN_STEP (RESOURCES - 1)

const char *const resource_names[] = { "none", "cpu", "memory", "disk", "network", "lock", NULL };

struct sums {
	const struct catalog *catalog;
	const struct scan *scan;
	int64_t from, to, step;
	struct pressure_row *rows;
};

static bool has_resource(const struct cause *cause)
{
	return cause->resource;
}

static void add(void *data, const struct lost_time *lost)
{
	const struct sums *sums = data;
	const struct scan *scan = sums->scan;
	enum resource resource = causes[lost->worst.cause]->resource;
	int64_t thread = lost->worst.head.thread;

	if ((scan->threads && !thread_set_has(scan->threads, thread)) ||
	    (scan->host != ANY_HOST && catalog_thread(sums->catalog, thread)->host != scan->host))
		return;
	for (int64_t i = MAX(lost->from - sums->from, 0) / sums->step;
	     sums->from + i * sums->step < MIN(lost->to, sums->to); i++) {
		struct pressure_row *row = &sums->rows[i * ROWS_IN_STEP + resource - 1];

		row->stalled += lost_time_within(lost, row->head.ts, row->head.ts + row->head.dur);
	}
}

void pressure_sum(struct store *store, const struct scan *scan, int64_t step, GArray *rows)
{
	struct sums sums = { store->catalog, scan, MAX(scan->from, 0),
			     MIN(scan->to, store->catalog->trace.until), step };
	guint first = rows->len;

	for (int64_t ts = sums.from; ts < sums.to; ts += step)
		for (int64_t resource = 1; resource < RESOURCES; resource++)
			g_array_append_vals(
				rows,
				&(struct pressure_row){
					{ ts, MIN(step, sums.to - ts), 0, resource }, resource },
				1);
	if (rows->len == first)
		return;
	sums.rows = &g_array_index(rows, struct pressure_row, first);
	lost_time_each(store, scan, (struct lost_time_search){ has_resource, add, &sums });
}
