#include "ui/table/chart.h"

#include "tables/list.h"

/* A preset's chart is shown only in a pane of at least this height. */
#define MIN_PANE_HEIGHT 16

const char *const chart_names[CHART_KINDS] = { "none", "time", "histogram", "cpus", "worst" };

static void count_buckets(struct chart_data *data, struct store *store, struct query query)
{
	data->first = HISTOGRAM_BUCKETS;
	data->last = -1;
	if (!data->measure ||
	    !chart_histogram(store, query, data->measure, data->counts, &data->job.error))
		return;
	for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
		if (data->counts[bucket]) {
			data->first = MIN(data->first, bucket);
			data->last = bucket;
		}
}

static void run(struct job *job, struct store *store)
{
	struct chart_data *data = (struct chart_data *)job;
	struct query query = table_query_borrow(&data->query, &job->progress);
	struct query cpus = { &table_cpus, query.scan };

	cpus.scan.match_count = 0;
	if (data->kind == CHART_TIME)
		chart_stacks(store, query, data->key, data->measure, data->grid, &data->stacks,
			     &job->error);
	else if (data->kind == CHART_WORST)
		chart_worst(store, query, data->measure, data->grid, &data->stacks, &job->error);
	else if (data->kind == CHART_HISTOGRAM)
		count_buckets(data, store, query);
	else
		data->cpus = query_page(store, &cpus, (struct page_request){ .size = MAX_CPUS },
					&job->error);
}

static void clear(struct job *job)
{
	struct chart_data *data = (struct chart_data *)job;

	table_query_clear(&data->query);
	g_free(data->stacks.amounts);
	g_clear_pointer(&data->cpus, g_array_unref);
}

void chart_clear(struct chart *chart)
{
	job_drop(g_steal_pointer(&chart->pending));
	job_drop(g_steal_pointer(&chart->shown));
	chart->is_stale = true;
	chart->bucket = NO_BUCKET;
}

int chart_height(const struct chart *chart, const struct ui_state *ui, int width, int height)
{
	int cpus = (int)catalog_count(ui_catalog(ui), ROWS_CPUS);
	int lines = (cpus + meters_per_line(width) - 1) / meters_per_line(width);

	if (chart->kind == CHART_NONE || height < 6)
		return 0;
	if (chart->kind == CHART_CPUS)
		return lines <= height / 4 ? lines : 2;
	return chart->is_asked_for || height >= MIN_PANE_HEIGHT ? CLAMP(height / 3, 4, 9) : 0;
}

/* The column that splits a chart into series: the pivot's first key, or else a usual one. */
static const struct column *key_of(const struct table_query *query)
{
	static const char *const usual[] = { "name", "op", "source", "state", "comm" };
	const struct column *key = table_query_is_pivot(query) ? query->grouping.keys[0] : NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(usual) && !key; i++)
		key = table_column(query->table, usual[i], NULL);
	return key && key->kind != CELL_TEXT ? key : NULL;
}

void chart_refresh(struct chart *chart, struct ui_state *ui, const struct table_query *query)
{
	struct grid grid = ui_grid(ui);

	if (job_is_done(chart->pending)) {
		job_drop(chart->shown);
		chart->shown = g_steal_pointer(&chart->pending);
	}
	if (!chart->is_stale && ((chart->kind != CHART_TIME && chart->kind != CHART_WORST) ||
				 grids_equal(grid, chart->grid)))
		return;
	job_drop(chart->pending);
	chart->pending = g_new0(struct chart_data, 1);
	*chart->pending = (struct chart_data){ { run, clear },
					       chart->kind,
					       table_query_copy(query),
					       grid,
					       chart->kind == CHART_WORST ? NULL : key_of(query),
					       query->grouping.lead };
	chart->grid = grid;
	chart->is_stale = false;
	ui_submit(ui, chart->kind == CHART_CPUS ? QUEUE_QUICK : QUEUE_SLOW, &chart->pending->job);
}

bool chart_step(struct chart *chart, int step)
{
	const struct chart_data *data = chart->shown;

	if (!data || data->kind != CHART_HISTOGRAM || data->job.error || data->last < data->first)
		return false;
	if (chart->bucket == NO_BUCKET) {
		chart->bucket = step > 0 ? data->first : data->last;
		return true;
	}
	do
		chart->bucket = CLAMP(chart->bucket + step, data->first, data->last);
	while (!data->counts[chart->bucket]);
	return true;
}
