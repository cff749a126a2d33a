#include "report/finding_svg.h"

#include "base/text.h"
#include "report/cell_words.h"
#include "report/svg.h"

#include <math.h>

/* In pixels. A column is one pixel wide. */
enum {
	LEFT = 190,
	COLUMNS = TREND_STEPS,
	RIGHT = 60,
	TOP = 22,
	ROW = 24,
	BAR = 18,
	LETTER = 7
};

#define MOST_LANES 10
#define ANCHORED_END " text-anchor=\"end\""

static const struct {
	const char *colour, *name;
} looks[STATE_COUNT] = {
	[STATE_UNKNOWN] = { "#fafafa" },
	[STATE_USER] = { "#6cc788", "user" },
	[STATE_SYSCALL] = { "#7fb2f0", "kernel" },
	[STATE_IRQ] = { "#c79be8", "interrupt" },
	[STATE_READY] = { "#f7c34f", "ready" },
	[STATE_SLEEPING] = { "#e4e4e4", "asleep" },
	[STATE_DISK_SLEEPING] = { "#f09a93", "uninterruptible" },
	[STATE_STOPPED] = { "#b8a58c", "stopped" },
	[STATE_PARKED] = { "#e4e4e4" },
	[STATE_IDLE] = { "#ffffff" },
};

static void begin(FILE *file, struct grid grid, int height, int axis_height)
{
	int64_t step = round_step((grid.to - grid.from) / 7);

	fprintf(file, "<svg viewBox=\"0 0 %d %d\" width=\"%d\" role=\"img\" font-size=\"12\">\n",
		LEFT + COLUMNS + RIGHT, height, LEFT + COLUMNS + RIGHT);
	for (int64_t ts = (grid.from + step - 1) / step * step; ts < grid.to; ts += step) {
		svg_box(file, LEFT + grid_column(grid, ts), TOP - 6, 1, axis_height - TOP + 6,
			"#ddd");
		svg_text(file, LEFT + grid_column(grid, ts), TOP - 10,
			 " text-anchor=\"middle\" fill=\"#555\"", "%s",
			 format_time(ts, digits_for_step(step), false).text);
	}
}

void write_trends_svg(FILE *file, const struct overview *overview)
{
	enum {
		POINTS = COLUMNS / 4,
		GRAPH = 34
	};
	int height = TOP + (int)overview->trends->len * (GRAPH + 6);

	if (!overview->trends->len)
		return;
	begin(file,
	      (struct grid){ overview->from, MAX(overview->to, overview->from + COLUMNS), COLUMNS },
	      height, height);
	for (guint i = 0; i < overview->trends->len; i++) {
		const struct trend *trend = &g_array_index(overview->trends, struct trend, i);
		int base = TOP + (int)i * (GRAPH + 6) + GRAPH;
		double full = trend_full(trend, POINTS);

		svg_text(file, LEFT - 8, base - 4, ANCHORED_END, "%s", trend_name(trend).text);
		svg_text(file, LEFT + COLUMNS + 6, base - 4, " fill=\"#555\"", "%s",
			 trend_value(trend, trend_peak(trend, POINTS)).text);
		fprintf(file, "<polygon fill=\"%s\" points=\"%d,%d",
			trend->kind == TREND_PRESSURE ? "#d9352b" : "#2474d2", LEFT, base);
		for (int x = 0; x < POINTS; x++) {
			int top = base -
				  (int)ceil(CLAMP(trend_at(trend, x, POINTS) / full, 0, 1) * GRAPH);

			fprintf(file, " %d,%d %d,%d", LEFT + x * 4, top, LEFT + x * 4 + 4, top);
		}
		fprintf(file, " %d,%d\"/>\n", LEFT + COLUMNS, base);
	}
	fputs("</svg>\n", file);
}

static void add_lane(GArray *lanes, int64_t lane)
{
	for (guint i = 0; i < lanes->len; i++)
		if (g_array_index(lanes, int64_t, i) == lane)
			return;
	if (lanes->len < MOST_LANES)
		g_array_append_val(lanes, lane);
}

static GArray *lanes_of(const struct catalog *catalog, const struct finding *finding)
{
	const struct instance *worst = &finding->worst;
	const int64_t threads[] = { finding->request.head.thread,
				    worst->head.thread,
				    worst->peer,
				    worst->culprit,
				    finding->part.longest.head.thread,
				    finding->proofs[1].head.thread,
				    finding->proofs[2].head.thread };
	bool has_states = catalog->trace.recorded & RECORDED_SWITCHES;
	GArray *lanes = g_array_new(FALSE, FALSE, sizeof(int64_t));
	const struct counter_row *counter;

	for (size_t i = 0; has_states && i < G_N_ELEMENTS(threads); i++)
		if (catalog_thread(catalog, threads[i]))
			add_lane(lanes, lane_id(LANE_THREAD, threads[i]));
	if (has_states && worst->cpu >= 0)
		add_lane(lanes, lane_id(LANE_CPU, worst->cpu));
	for (int64_t id = 0; (counter = catalog_row(catalog, ROWS_COUNTERS, id)); id++)
		if (counter->kind == COUNTER_SPANS && counter->thread == worst->head.thread &&
		    (counter->thread || counter->cpu == worst->cpu))
			add_lane(lanes, lane_id(LANE_COUNTER, id));
	return lanes;
}

static void put_name(FILE *file, struct store *store, int64_t lane, int y)
{
	const struct counter_row *counter =
		catalog_row(store->catalog, ROWS_COUNTERS, lane / LANE_KINDS);
	g_autoptr(GString) name = g_string_new(NULL);

	if (lane % LANE_KINDS == LANE_THREAD)
		thread_describe(name, store, lane / LANE_KINDS);
	else if (lane % LANE_KINDS == LANE_CPU)
		g_string_printf(name, "CPU %" PRId64, cpu_number(lane / LANE_KINDS));
	else
		g_string_append(name, store_string_or(store, counter->name, ""));
	svg_text(file, LEFT - 8, y + BAR - 4, ANCHORED_END, "%s", name->str);
}

/* The shortest run still shows. */
static enum state state_of(const struct cell *cell)
{
	if (cell->is_empty)
		return STATE_IDLE;
	return cell->busy > 0 && state_is_wait(cell->leading) ? cell->running : cell->leading;
}

static void put_lane(FILE *file, struct store *store, enum lane_kind kind, const struct cell *cells,
		     int y)
{
	for (int from = 0, to = 1; from < COLUMNS; from = to++) {
		while (to < COLUMNS && state_of(&cells[to]) == state_of(&cells[from]))
			to++;
		if (state_of(&cells[from]) != STATE_IDLE)
			svg_box(file, LEFT + from, y, to - from, BAR,
				looks[state_of(&cells[from])].colour);
	}
	for (int from = 0, to; from < COLUMNS; from = to) {
		to = cells_run_end(cells, from, COLUMNS, kind);

		g_autofree char *label =
			cell_label(store, &cells[from], kind, (to - from) / LETTER - 1);

		if (label && kind != LANE_THREAD)
			svg_box(file, LEFT + from, y, 1, BAR, "#fff");
		if (label && text_width(label) < (to - from) / LETTER)
			svg_text(file, LEFT + from + 4, y + BAR - 5, " font-size=\"11\"", "%s",
				 label);
	}
}

void write_finding_svg(FILE *file, struct store *store, const struct finding *finding,
		       struct progress *progress)
{
	const struct head *head = &finding->worst.head;
	int64_t margin = head->dur ? MAX(head->dur / 2, COLUMNS) : 50 * MILLISECOND;
	struct grid grid = { MAX(head->ts - margin, 0), 0, COLUMNS };
	g_autoptr(GArray) lanes = lanes_of(store->catalog, finding);
	g_autofree struct cell *cells = g_new(struct cell, COLUMNS);
	int y = TOP + 4, bottom = y + (int)lanes->len * ROW;

	if (!lanes->len)
		return;
	grid.to = MAX(MIN(head->ts + head->dur + margin, store->catalog->trace.until),
		      grid.from + COLUMNS);
	begin(file, grid, bottom + ROW, bottom);
	for (guint i = 0; i < lanes->len; i++, y += ROW) {
		const int64_t *lane = &g_array_index(lanes, int64_t, i);

		cells_of_lanes(store, lane, 1, grid, cells, progress);
		put_name(file, store, *lane, y);
		put_lane(file, store, (enum lane_kind)(*lane % LANE_KINDS), cells, y);
	}
	fprintf(file,
		"<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" "
		"stroke=\"#c0261c\" stroke-dasharray=\"4 3\"/>\n",
		LEFT + grid_column(grid, head->ts), TOP,
		MAX(grid_column(grid, head->ts + head->dur) - grid_column(grid, head->ts), 1),
		bottom - TOP);
	for (int state = 0, x = LEFT;
	     state < STATE_COUNT && store->catalog->trace.recorded & RECORDED_SWITCHES; state++) {
		if (!looks[state].name)
			continue;
		svg_box(file, x, bottom + 8, 12, 12, looks[state].colour);
		svg_text(file, x + 16, bottom + 18, " fill=\"#555\"", "%s", looks[state].name);
		x += 30 + LETTER * (int)strlen(looks[state].name);
	}
	fputs("</svg>\n", file);
}
