#include "analysis/charts.h"

#include "base/intmap.h"

/* Only this many groups are told apart. Any that appear later count as "others". */
#define MAX_TRACKED 1024

struct track {
	int64_t key;
	double total;
	double amounts[];
};

static struct track *add_track(GPtrArray *tracks, int64_t key, struct grid grid)
{
	struct track *track = g_malloc0(sizeof *track + (size_t)grid.columns * sizeof(double));

	track->key = key;
	g_ptr_array_add(tracks, track);
	return track;
}

/* The track of a group's key. Track 0 collects the "others". */
static struct track *track_for(GPtrArray *tracks, struct intmap *by_key, int64_t key,
			       struct grid grid)
{
	uint64_t index = intmap_get(by_key, (uint64_t)key);

	if (index || tracks->len > MAX_TRACKED)
		return tracks->pdata[index];
	intmap_set(by_key, (uint64_t)key, tracks->len);
	return add_track(tracks, key, grid);
}

static void spread(struct track *track, struct grid grid, int64_t from, int64_t to)
{
	for (int column = MAX(grid_column(grid, from), 0);
	     column < grid.columns && grid_time(grid, column) < to; column++)
		track->amounts[column] += (double)(MIN(to, grid_time(grid, column + 1)) -
						   MAX(from, grid_time(grid, column)));
	track->total += (double)(MIN(to, grid.to) - MAX(from, grid.from));
}

static void add_row(struct track *track, struct grid grid, const int64_t *row, int64_t amount,
		    bool is_spread)
{
	if (amount <= 0)
		return;
	if (is_spread) {
		spread(track, grid, row[SLOT_TS], row[SLOT_TS] + amount);
	} else if (row[SLOT_TS] >= grid.from) {
		track->amounts[grid_column(grid, row[SLOT_TS])] += (double)amount;
		track->total += (double)amount;
	}
}

static int greatest_first(const void *a, const void *b)
{
	double left = (*(struct track *const *)a)->total,
	       right = (*(struct track *const *)b)->total;

	return (left < right) - (left > right);
}

static void fill_stacks(GPtrArray *tracks, struct grid grid, struct stacks *stacks)
{
	stacks->amounts = g_new0(double, (size_t)grid.columns *CHART_SERIES);
	g_ptr_array_add(tracks, g_ptr_array_steal_index(tracks, 0));
	qsort(tracks->pdata, tracks->len - 1, sizeof(void *), greatest_first);
	for (guint i = 0; i < tracks->len; i++) {
		const struct track *track = tracks->pdata[i];
		size_t series = MIN(stacks->series_count, CHART_SERIES - 1);

		if (track->total <= 0)
			continue;
		stacks->has_others = stacks->series_count == CHART_SERIES || i + 1 == tracks->len;
		stacks->series_count = series + 1;
		stacks->keys[series] = track->key;
		for (int column = 0; column < grid.columns; column++)
			stacks->amounts[(size_t)column * CHART_SERIES + series] +=
				track->amounts[column];
	}
}

bool chart_stacks(struct store *store, struct query query, const struct column *key,
		  const struct column *measure, struct grid grid, struct stacks *stacks,
		  GError **error)
{
	g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(g_free);
	bool is_spread = measure && measure->slot == SLOT_DUR;
	struct intmap by_key = { 0 };

	query.scan.from = MAX(query.scan.from, grid.from);
	query.scan.to = MIN(query.scan.to, grid.to);
	query.scan.slots = (key ? column_slots(key) : 0) | (measure ? column_slots(measure) : 0);
	struct cursor *cursor = query_open(store, &query, error);

	if (!cursor)
		return false;
	add_track(tracks, NONE, grid);
	for (const int64_t *row; (row = cursor_next(cursor));)
		if (row[SLOT_TS] < grid.to)
			add_row(track_for(tracks, &by_key, key ? column_cell(store, key, row) : 0,
					  grid),
				grid, row, measure ? column_cell(store, measure, row) : 1,
				is_spread);
	intmap_clear(&by_key);
	fill_stacks(tracks, grid, stacks);
	return cursor_close(cursor, error);
}

bool chart_worst(struct store *store, struct query query, const struct column *measure,
		 struct grid grid, struct stacks *stacks, GError **error)
{
	query.scan.ts_from = MAX(query.scan.ts_from, grid.from);
	query.scan.ts_to = MIN(query.scan.ts_to, grid.to);
	query.scan.slots = measure ? column_slots(measure) : 0;

	struct cursor *cursor = query_open(store, &query, error);

	if (!cursor)
		return false;
	stacks->series_count = 1;
	stacks->amounts = g_new0(double, (size_t)grid.columns *CHART_SERIES);
	for (const int64_t *row; (row = cursor_next(cursor));) {
		double *worst =
			&stacks->amounts[(size_t)grid_column(grid, row[SLOT_TS]) * CHART_SERIES];

		*worst = MAX(*worst, measure ? (double)column_cell(store, measure, row) : 1);
	}
	return cursor_close(cursor, error);
}

int64_t bucket_floor(int bucket)
{
	if (bucket >= HISTOGRAM_BUCKETS)
		return INT64_MAX;
	return bucket < 2 ? bucket : (int64_t)(2 + bucket % 2) << (bucket / 2 - 1);
}

static int bucket_of(int64_t value)
{
	int top = value < 2 ? 0 : 63 - __builtin_clzll((uint64_t)value);

	return top ? 2 * top + (int)(value >> (top - 1) & 1) : (int)value;
}

bool chart_histogram(struct store *store, struct query query, const struct column *measure,
		     int64_t *counts, GError **error)
{
	query.scan.slots = column_slots(measure);
	struct cursor *cursor = query_open(store, &query, error);

	if (!cursor)
		return false;
	for (const int64_t *row; (row = cursor_next(cursor));) {
		int64_t value = column_cell(store, measure, row);

		if (value >= 0)
			counts[bucket_of(value)]++;
	}
	return cursor_close(cursor, error);
}
