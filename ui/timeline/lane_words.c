#include "ui/timeline/lane_words.h"

#include "base/text.h"
#include "report/detail.h"
#include "ui/timeline/gauge.h"
#include "ui/timeline/lane_painter.h"

/* From here on, a thread's lineage has room beside its state. */
#define WIDE 150

static void describe_column(const struct lane_list *list, const struct stage *stage,
			    const struct cell_cache *cache, const struct lane_row *row,
			    GString *what, GString *why)
{
	const struct node *node = lane_list_node(list, row);
	int count, column = grid_column(stage_grid(stage), stage->place.cursor);
	const struct cell *cells = cell_cache_get(cache, lane_row_cells_key(list, row), &count);

	if (lane_list_counter(list, stage, row)) {
		gauge_describe(stage, lane_list_counter(list, stage, row), cells, count, what, why);
		return;
	}
	lane_row_name(list, stage, row, what);
	if (row->type == ROW_COUNTERS)
		g_string_append(what, ": disks, the network, messages, CPU clocks, memory");
	else if (node)
		g_string_append_printf(what, ": %s thread%s", format_count(node->members).text,
				       text_plural(node->members));
	if (column >= 0 && column < count && row->type != ROW_COUNTERS &&
	    stage_catalog(stage)->trace.recorded & RECORDED_SWITCHES)
		g_string_append_printf(what, "%s %.2f CPUs busy in this column", node ? "," : ":",
				       cells[column].busy);
	g_string_append(why, "Space folds and unfolds");
	if (node) {
		g_string_append(why, " · the busiest is ");
		thread_describe(why, stage->store, node->thread);
	}
}

void lane_row_describe(const struct lane_list *list, const struct stage *stage,
		       const struct cell_cache *cache, const struct lane_row *row, int width,
		       GString *what, GString *why)
{
	const struct thread_entry *thread =
		catalog_thread(stage_catalog(stage), lane_list_thread(list, row));
	int64_t lane = lane_list_lane(list, row);

	if (thread)
		describe_thread_at(stage->store, thread, stage->place.cursor, what, why);
	else if (lane != NONE && lane % LANE_KINDS == LANE_CPU)
		describe_cpu_at(stage->store, lane / LANE_KINDS, stage->place.cursor, what, why);
	else if (lane_thread(lane))
		describe_call_at(stage->store, lane, stage->place.cursor, what, why);
	else if (row)
		describe_column(list, stage, cache, row, what, why);
	if (thread && thread->flags & THREAD_MARKS) {
		struct grid grid = stage_grid(stage);
		int column = grid_column(grid, stage->place.cursor);

		describe_marks(stage->store, thread->id, grid_time(grid, column),
			       grid_time(grid, column + 1), why);
	}
	if (thread && (!why->len || width >= WIDE))
		describe_lineage(stage->store, thread, why);
}
