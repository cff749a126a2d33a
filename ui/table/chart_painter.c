#include "tables/list.h"
#include "ui/table/chart.h"
#include "ui/table/pivot.h"
#include "ui/widgets/strip.h"

#include <math.h>

#define METER_WIDTH 26

/* Series differ by glyph too, for screens without colour. */
static const struct spot series_looks[CHART_SERIES] = {
	{ u'█', INK_KERNEL }, { u'▓', INK_USER },  { u'▒', INK_READY },
	{ u'▓', INK_IRQ },    { u'▒', INK_TIMER }, { u'░', INK_SLEEP },
};

static void append_amount(GString *out, const struct column *measure, double amount)
{
	value_format(out,
		     (struct value){ VALUE_INT, .integer = (int64_t)MIN(amount, (double)FOREVER) },
		     measure ? measure->unit : UNIT_COUNT);
}

/* How full the row `level` above the floor is, for a bar that is `rows` high. */
static gunichar stacked_glyph(double rows, int level, gunichar full)
{
	return rows >= level + 1 ? full : bar_glyph(rows - level);
}

static void draw_stack(const double *amounts, double peak, struct canvas column)
{
	double total = 0;

	for (size_t i = 0; i < CHART_SERIES; i++)
		total += amounts[i];
	double rows = total / peak * column.height;

	for (int level = 0; level < rows && level < column.height; level++) {
		double middle = (level + MIN(rows - level, 1) / 2) / column.height * peak;
		size_t series = 0;

		while (series + 1 < CHART_SERIES && (middle -= amounts[series]) > 0)
			series++;
		canvas_put(column, 0, column.height - 1 - level,
			   stacked_glyph(rows, level, series_looks[series].glyph),
			   series_looks[series].style);
	}
}

static void draw_legend(const struct chart_data *data, const struct ui_state *ui, double peak,
			struct canvas area)
{
	g_autoptr(GString) text = g_string_new("peak ");

	append_amount(text, data->measure, peak);
	canvas_printf(area, 1, 0, INK_DIM, "%s%s", text->str, data->measure ? "" : " rows");
	for (size_t i = 0; i < data->stacks.series_count && data->key; i++) {
		struct column key = *data->key;
		const int64_t cell[] = { data->stacks.keys[i] };

		key.slot = 0;
		key.get = NULL;
		g_string_truncate(text, 0);
		if (data->stacks.has_others && i + 1 == data->stacks.series_count)
			g_string_append(text, "others");
		else
			key_text(ui->store, &key,
				 column_value(ui->store, &key, cell, NOTATION_PLAIN, NULL), 0,
				 text);
		canvas_put(area, 1, (int)i + 1, series_looks[i].glyph, series_looks[i].style);
		canvas_text(area, 3, (int)i + 1, text->str, INK_PLAIN);
	}
}

static void draw_stacks(const struct chart_data *data, const struct ui_state *ui,
			struct canvas canvas)
{
	double peak = 0;

	for (int x = 0; x < data->grid.columns; x++) {
		double total = 0;

		for (size_t i = 0; i < CHART_SERIES; i++)
			total += data->stacks.amounts[(size_t)x * CHART_SERIES + i];
		peak = MAX(peak, total);
	}
	for (int x = 0; x < MIN(data->grid.columns, ui->columns) && peak > 0; x++)
		draw_stack(data->stacks.amounts + (size_t)x * CHART_SERIES, peak,
			   canvas_part(canvas, ui->label_width + x, 0, 1, canvas.height));
	draw_legend(data, ui, peak, canvas_part(canvas, 0, 0, ui->label_width - 1, canvas.height));
	for (int y = 0; y < canvas.height; y++)
		strip_overlay(ui, strip_area(ui, canvas_line(canvas, y)), false);
}

void chart_describe_bucket(const struct chart *chart, GString *out)
{
	append_amount(out, chart->shown->measure, (double)bucket_floor(chart->bucket));
	g_string_append(out, " to ");
	append_amount(out, chart->shown->measure, (double)bucket_floor(chart->bucket + 1));
}

static void draw_histogram_notes(const struct chart *chart, struct canvas area)
{
	const struct column *measure = chart->shown->measure;
	g_autoptr(GString) range = g_string_new(NULL);

	canvas_printf(area, 1, 0, INK_DIM, "rows by %s",
		      measure->title ? measure->title : measure->name);
	if (chart->bucket == NO_BUCKET) {
		canvas_text(area, 1, 1, "on a log scale", INK_DIM);
		canvas_text(area, 1, 2, "Left/Right: a bucket", INK_DIM);
		return;
	}
	chart_describe_bucket(chart, range);
	canvas_text(area, 1, 1, range->str, INK_READY | LOOK_BOLD);
	canvas_printf(area, 1, 2, INK_READY, "%s; Enter lists",
		      format_count(chart->shown->counts[chart->bucket]).text);
}

/* Heights are on a log scale, so that the rare slow rows stay visible. */
static void draw_histogram(const struct chart *chart, const struct ui_state *ui,
			   struct canvas canvas)
{
	const struct chart_data *data = chart->shown;
	struct canvas bars = canvas_part(canvas, ui->label_width, 0, ui->columns, canvas.height);
	int count = data->last - data->first + 1, height = bars.height - 1, label_end = 0;
	int64_t peak = 1;

	if (count <= 0) {
		canvas_text(canvas, 1, 0,
			    "There is nothing to measure here; :measure chooses a column.",
			    INK_DIM);
		return;
	}
	int width = CLAMP(bars.width / count, 1, 10),
	    first = MAX(data->first, data->last + 1 - bars.width);

	for (int bucket = first; bucket <= data->last; bucket++)
		peak = MAX(peak, data->counts[bucket]);
	for (int bucket = first, x = 0; bucket <= data->last; bucket++, x += width) {
		double rows = data->counts[bucket] ? log1p((double)data->counts[bucket]) /
							     log1p((double)peak) * height
						   : 0;
		g_autoptr(GString) label = g_string_new("╵");

		for (int level = 0; level < rows; level++)
			canvas_fill(
				canvas_part(bars, x, height - 1 - level, width - (width > 2), 1),
				stacked_glyph(rows, level, u'█'),
				bucket == chart->bucket ? INK_READY : INK_KERNEL);
		append_amount(label, data->measure, (double)bucket_floor(bucket));
		if (x >= label_end && x + canvas_measure(label->str) <= bars.width)
			label_end = canvas_text(bars, x, height, label->str, INK_DIM) + 2;
	}
	if (chart->bucket >= first)
		canvas_put(bars, (chart->bucket - first) * width, height, u'▲',
			   INK_READY | LOOK_BOLD);
	draw_histogram_notes(chart, canvas_part(canvas, 0, 0, ui->label_width - 1, canvas.height));
}

int meters_per_line(int width)
{
	return MAX((width - 1) / METER_WIDTH, 1);
}

/* Negative if it is not known. */
static double cpu_figure(const struct ui_state *ui, const GArray *cpus, guint index,
			 const char *name)
{
	struct value value = column_value(ui->store, table_column(&table_cpus, name, NULL),
					  &g_array_index(cpus, int64_t, index * table_cpus.width),
					  NOTATION_PLAIN, NULL);

	return value.type == VALUE_REAL ? value.real : value.type ? (double)value.integer : -1;
}

static void draw_meter(const struct ui_state *ui, const GArray *cpus, guint index,
		       struct canvas area)
{
	double load = cpu_figure(ui, cpus, index, "load"),
	       queue = cpu_figure(ui, cpus, index, "queue");
	double irq = cpu_figure(ui, cpus, index, "irq");
	int x = canvas_printf(area, 0, 0, INK_DIM, "%2.0f ", cpu_figure(ui, cpus, index, "cpu")),
	    room = area.width - 20;

	for (int i = 0; i < room; i++) {
		double fill = load * room / 100 - i;

		canvas_put(area, x++, 0, fill > 0 ? bar_glyph(MIN(fill, 1)) : u'·',
			   i + 1 <= irq * room / 100 ? INK_IRQ
			   : fill > 0                ? INK_USER
						     : INK_SLEEP);
	}
	if (load < 0) {
		canvas_text(area, x + 1, 0, "unknown", INK_DIM);
		return;
	}
	x = canvas_printf(area, x, 0, INK_PLAIN, "%4.0f%%", load);
	canvas_printf(area, x + 1, 0, queue >= 0.5 ? INK_READY : INK_DIM, "runq %.1f", queue);
}

/* For many CPUs: one line of loads and one of queues, a column for each CPU or for a few. */
static void draw_small_meters(const struct ui_state *ui, const GArray *cpus, struct canvas canvas)
{
	guint room = (guint)MAX(canvas.width - 15, 1),
	      share = MAX((cpus->len + room - 1) / room, 1);
	double sums[2] = { 0 };

	for (guint first = 0; first < cpus->len; first += share) {
		double load = 0, queue = 0;

		for (guint i = first; i < MIN(first + share, cpus->len); i++) {
			load += MAX(cpu_figure(ui, cpus, i, "load"), 0);
			queue += MAX(cpu_figure(ui, cpus, i, "queue"), 0);
		}
		canvas_put(canvas, 14 + (int)(first / share), 0,
			   load > 0 ? bar_glyph(load / share / 100) : u'·', INK_USER);
		canvas_put(canvas, 14 + (int)(first / share), 1,
			   queue / share < 0.5    ? u'·'
			   : queue / share >= 9.5 ? '+'
						  : '0' + (gunichar)lround(queue / share),
			   INK_READY);
		sums[0] += load;
		sums[1] += queue;
	}
	canvas_printf(canvas, 2, 0, INK_PLAIN, "load %4.0f%%", sums[0] / cpus->len);
	canvas_printf(canvas, 2, 1, INK_PLAIN, "runq %5.1f", sums[1] / cpus->len);
}

static void draw_meters(const struct ui_state *ui, const GArray *cpus, struct canvas canvas)
{
	int per_line = MIN(meters_per_line(canvas.width),
			   ((int)cpus->len + canvas.height - 1) / canvas.height);

	if (per_line * canvas.height < (int)cpus->len) {
		draw_small_meters(ui, cpus, canvas);
		return;
	}
	for (int i = 0; i < (int)cpus->len; i++) {
		int width = MIN((canvas.width - 1) / per_line, 2 * METER_WIDTH);

		draw_meter(ui, cpus, (guint)i,
			   canvas_part(canvas, 1 + i % per_line * width, i / per_line, width, 1));
	}
}

void chart_draw(const struct chart *chart, const struct ui_state *ui, struct canvas canvas)
{
	const struct chart_data *data = chart->shown;

	if (!data || data->job.error || !canvas.height)
		return;
	if (data->kind == CHART_TIME || data->kind == CHART_WORST)
		draw_stacks(data, ui, canvas);
	else if (data->kind == CHART_HISTOGRAM)
		draw_histogram(chart, ui, canvas);
	else
		draw_meters(ui, data->cpus, canvas);
}
