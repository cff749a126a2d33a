#include "analysis/path_cells.h"

#include "base/intmap.h"

#define MAX_LANES 200

int64_t path_cell_sum(const struct path_cell *cell)
{
	int64_t sum = 0;

	for (size_t i = 0; i < PATH_STATES; i++)
		sum += cell->time[i];
	return sum;
}

enum path_state path_cell_leader(const struct path_cell *cell)
{
	enum path_state best = 0;

	for (enum path_state state = 0; state < PATH_STATES; state++)
		best = cell->time[state] > cell->time[best] ? state : best;
	return best;
}

static struct path_lane *add_lane(GPtrArray *lanes, struct grid grid)
{
	struct path_lane *lane =
		g_malloc0(sizeof *lane + (size_t)grid.columns * sizeof(struct path_cell));

	g_ptr_array_add(lanes, lane);
	return lane;
}

static struct path_lane *lane_for(GPtrArray *lanes, struct intmap *by_name,
				  const struct thread_entry *thread, struct grid grid)
{
	uint64_t index = intmap_get(by_name, (uint64_t)thread->name);

	if (index || lanes->len == MAX_LANES)
		return lanes->pdata[index ? index : MAX_LANES - 1];
	intmap_set(by_name, (uint64_t)thread->name, lanes->len);
	struct path_lane *lane = add_lane(lanes, grid);

	if (lanes->len < MAX_LANES) {
		lane->name = thread->name;
		lane->thread = thread->id;
	}
	return lane;
}

GPtrArray *path_lanes(struct store *store, int64_t thread, int64_t from, int64_t to,
		      struct grid grid, struct thread_set *met, struct progress *progress)
{
	GPtrArray *lanes = g_ptr_array_new_with_free_func(g_free);
	struct path_lane *whole = add_lane(lanes, grid);
	struct path *path = path_open(store, thread, MAX(from, grid.from), MIN(to, grid.to));
	struct intmap by_name = { 0 };
	int column = 0;

	for (const struct path_row *row;
	     !progress_cancelled(progress) && (row = path_next(path));) {
		struct path_lane *lane = lane_for(
			lanes, &by_name, catalog_thread(store->catalog, row->head.thread), grid);

		lane->threads += !thread_set_has(met, row->head.thread);
		thread_set_add(met, row->head.thread);
		lane->total.time[row->state] += row->head.dur;
		whole->total.time[row->state] += row->head.dur;
		for (int64_t ts = row->head.ts, end = ts + row->head.dur; ts < end;) {
			while (grid_time(grid, column + 1) <= ts)
				progress_set(progress, ++column, grid.columns);
			int64_t dur = MIN(end, grid_time(grid, column + 1)) - ts;

			lane->cells[column].time[row->state] += dur;
			whole->cells[column].time[row->state] += dur;
			ts += dur;
		}
	}
	intmap_clear(&by_name);
	path_free(path);
	return lanes;
}
