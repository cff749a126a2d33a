#include "ui/widgets/axis.h"

#include "ui/widgets/strip.h"

/* The grid of the small chart of the whole trace, which leaves room for both brackets. */
static struct grid minimap_grid(const struct ui_state *ui)
{
	struct range whole = ui_extent(ui);

	return (struct grid){ whole.from, whole.to, MAX(ui->label_width - 4, 1) };
}

void axis_refresh(struct ui_state *ui, struct cell_cache *minimap)
{
	const struct cpu_row *cpu;

	cell_cache_begin(minimap, ui, minimap_grid(ui));
	GArray *lanes = cell_cache_ask(minimap, 0);

	for (int64_t i = 0; lanes && (cpu = catalog_row(ui_catalog(ui), ROWS_CPUS, i)); i++) {
		int64_t lane = lane_id(LANE_CPU, cpu->id);

		g_array_append_val(lanes, lane);
	}
	cell_cache_end(minimap, ui);
}

static void draw_minimap(const struct ui_state *ui, const struct cell_cache *minimap,
			 struct canvas area)
{
	struct grid grid = minimap_grid(ui);
	int first = grid_column(grid, ui->place.view.from),
	    last = grid_column(grid, ui->place.view.to - 1);
	int count, x = 1;
	const struct cell *cells = cell_cache_get(minimap, 0, &count);
	float peak = 0;

	for (int i = 0; i < count; i++)
		peak = MAX(peak, cells[i].busy);
	for (int i = 0; i < grid.columns; i++) {
		bool is_busy = i < count && cells[i].busy > 0;

		if (i == first)
			canvas_put(area, x++, 0, '[', INK_ACCENT | LOOK_BOLD);
		canvas_put(area, x++, 0, is_busy ? bar_glyph(cells[i].busy / peak) : u'·',
			   i >= first && i <= last ? INK_ACCENT : INK_SLEEP);
		if (i == last)
			canvas_put(area, x++, 0, ']', INK_ACCENT | LOOK_BOLD);
	}
}

/* The time between ticks: 1, 2 or 5 times a power of ten, and wide enough for their labels. */
static int64_t tick_step(const struct ui_state *ui, struct grid grid)
{
	double per_column = (double)(grid.to - grid.from) / grid.columns;
	int64_t step = 1;

	for (int i = 0; step < FOREVER / 4; step = i++ % 3 == 1 ? step / 2 * 5 : step * 2)
		if ((double)step / per_column >=
		    MAX(canvas_measure(ui_time(ui, grid.to, step, false).text) + 3, 10))
			break;
	return step;
}

void axis_draw_ticks(const struct ui_state *ui, struct grid grid, struct canvas lane)
{
	int64_t step = tick_step(ui, grid);
	/* With times of day, ticks fall on round wall-clock times, not on round offsets. */
	int64_t phase = ui->is_wall_clock ? (ui_catalog(ui)->trace.start % step + step) % step : 0;

	for (int64_t ts = (grid.from + phase + step - 1) / step * step - phase; ts < grid.to;
	     ts += step) {
		struct short_text label = ui_time(ui, ts, step, false);
		int x = grid_column(grid, ts);

		canvas_put(lane, x, 0, u'╷', INK_SLEEP);
		if (x + 1 + canvas_measure(label.text) <= lane.width)
			canvas_text(lane, x + 1, 0, label.text, INK_DIM);
	}
}

void axis_draw(const struct ui_state *ui, const struct cell_cache *minimap, struct canvas line)
{
	struct canvas lane = strip_area(ui, line);

	draw_minimap(ui, minimap, canvas_part(line, 0, 0, ui->label_width - 1, 1));
	axis_draw_ticks(ui, ui_grid(ui), lane);
	for (guint i = 0; i < ui->bookmarks->len; i++)
		canvas_put(lane, grid_column(ui_grid(ui), g_array_index(ui->bookmarks, int64_t, i)),
			   0, u'▼', INK_READY | LOOK_BOLD);
	strip_mark_place(ui, lane, false);
}
