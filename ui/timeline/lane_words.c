#include "ui/timeline/lane_words.h"

#include "base/text.h"
#include "report/detail.h"
#include "ui/timeline/gauge.h"
#include "ui/timeline/lane_painter.h"

/* From this screen width, the detail line also shows a thread's ancestors. */
#define WIDE 150

static void describe_column(const struct lane_list *list, const struct ui_state *ui,
			    const struct cell_cache *cache, const struct lane_row *row,
			    GString *what, GString *why)
{
	const struct node *node = lane_list_node(list, row);
	int count, column = grid_column(ui_grid(ui), ui->place.cursor);
	const struct cell *cells = cell_cache_get(cache, lane_row_cells_key(list, row), &count);

	if (lane_list_counter(list, ui, row)) {
		gauge_describe(ui, lane_list_counter(list, ui, row), cells, count, what, why);
		return;
	}
	lane_row_name(list, ui, row, what);
	if (row->type == ROW_COUNTERS)
		g_string_append(what, ": disks, the network, messages, CPU clocks, memory");
	else if (row->type == ROW_IDLE)
		g_string_append(what, ": threads that neither run nor are held up in this range");
	else if (node)
		g_string_append_printf(what, ": %s thread%s", format_count(node->members).text,
				       text_plural(node->members));
	if (column >= 0 && column < count && row->type != ROW_COUNTERS && row->type != ROW_IDLE &&
	    ui_catalog(ui)->trace.recorded & RECORDED_SWITCHES)
		g_string_append_printf(what, "%s %.2f CPUs busy in this column", node ? "," : ":",
				       cells[column].busy);
	g_string_append(why, "Space folds and unfolds");
	if (node) {
		g_string_append(why, " · the busiest is ");
		thread_describe(why, ui->store, node->thread);
	}
}

void lane_row_describe(const struct lane_list *list, const struct ui_state *ui,
		       const struct cell_cache *cache, const struct lane_row *row, int width,
		       GString *what, GString *why)
{
	const struct thread_entry *thread =
		catalog_thread(ui_catalog(ui), lane_list_thread(list, row));
	int64_t lane = lane_list_lane(list, row);

	if (thread)
		describe_thread_at(ui->store, thread, ui->place.cursor, what, why);
	else if (lane != NONE && lane % LANE_KINDS == LANE_CPU)
		describe_cpu_at(ui->store, lane / LANE_KINDS, ui->place.cursor, what, why);
	else if (lane_thread(lane))
		describe_call_at(ui->store, lane, ui->place.cursor, what, why);
	else if (row)
		describe_column(list, ui, cache, row, what, why);
	if (thread && thread->flags & THREAD_MARKS) {
		struct grid grid = ui_grid(ui);
		int column = grid_column(grid, ui->place.cursor);

		describe_marks(ui->store, thread->id, grid_time(grid, column),
			       grid_time(grid, column + 1), why);
	}
	if (thread && (!why->len || width >= WIDE))
		describe_lineage(ui->store, thread, why);
}
