#include "base/text.h"
#include "base/units.h"
#include "report/boot_words.h"
#include "report/pictures.h"
#include "report/svg.h"

#include <math.h>

/* In pixels. A column is one pixel wide. */
enum {
	LEFT = 280,
	COLUMNS = 1000,
	RIGHT = 90,
	ROW = 16,
	GRAPH = 60,
	HEADING = 28,
	TOP = 74,
	INDENT = 9
};

static const char *const colours[ACTIVITIES] = {
	"#1b9e4b", "#2474d2", "#00b3b3", "#9a4fd1", "#1b2f6b",
	"#f0a400", "#d9352b", "#d8cfe6", "#cfe8ec", "#e4e4e4",
};

static int x_of(const struct boot_chart *chart, int64_t ts)
{
	return LEFT + MAX(grid_column(chart->grid, ts), 0);
}

static void put_axis(FILE *file, const struct boot_chart *chart, int height)
{
	int64_t step = round_step((chart->grid.to - chart->grid.from) / 12);

	for (int64_t ts = (chart->grid.from + step - 1) / step * step; ts < chart->grid.to;
	     ts += step) {
		svg_box(file, x_of(chart, ts), TOP - 4, 1, height - TOP, "#ececec");
		svg_text(file, x_of(chart, ts), TOP - 8, " text-anchor=\"middle\" fill=\"#555\"",
			 "%s", format_time(ts, digits_for_step(step), false).text);
	}
}

static void put_legend(FILE *file)
{
	for (int activity = 0, x = 10; activity < ACTIVITIES; activity++) {
		svg_box(file, x, 32, 12, 12, colours[activity]);
		svg_text(file, x + 16, 42, "", "%s", activity_names[activity]);
		x += 34 + 7 * (int)strlen(activity_names[activity]);
	}
}

static void put_curve(FILE *file, const struct boot_chart *chart, int y,
		      double (*share)(const struct boot_chart *, int), const char *attributes)
{
	fprintf(file, "<polygon %s points=\"%d,%d", attributes, LEFT, y + GRAPH);
	for (int x = 0; x < COLUMNS; x++) {
		int top = y + GRAPH - (int)ceil(CLAMP(share(chart, x), 0, 1) * GRAPH);

		fprintf(file, " %d,%d %d,%d", LEFT + x, top, LEFT + x + 1, top);
	}
	fprintf(file, " %d,%d\"/>\n", LEFT + COLUMNS, y + GRAPH);
}

static double cpu_share(const struct boot_chart *chart, int x)
{
	return chart->loads[x].cpu;
}

static double waiting_share(const struct boot_chart *chart, int x)
{
	return chart->loads[x].cpu + chart->loads[x].io_wait;
}

static double disk_share(const struct boot_chart *chart, int x)
{
	return chart->loads[x].disk;
}

static double bytes_share(const struct boot_chart *chart, int x)
{
	return chart->loads[x].bytes / MAX(chart->most_bytes, 1);
}

static int put_loads(FILE *file, const struct boot_chart *chart, int y)
{
	svg_text(file, 10, y + 24, " font-weight=\"bold\" fill=\"#2474d2\"",
		 "CPU use, up to 100%%");
	svg_text(file, 10, y + 40, " fill=\"#d9352b\"", "I/O wait");
	put_curve(file, chart, y, waiting_share, "fill=\"#f2a8a3\"");
	put_curve(file, chart, y, cpu_share, "fill=\"#2474d2\"");
	y += GRAPH + 10;
	svg_text(file, 10, y + 24, " font-weight=\"bold\" fill=\"#d9352b\"",
		 chart->has_disks ? "Disk utilisation, up to 100%%"
				  : "No disk requests were traced");
	if (chart->has_disks) {
		svg_text(file, 10, y + 40, " fill=\"#1b7a3c\"", "Throughput, up to %s/s",
			 format_bytes((int64_t)chart->most_bytes).text);
		put_curve(file, chart, y, disk_share, "fill=\"#f2a8a3\"");
		put_curve(file, chart, y, bytes_share, "fill=\"none\" stroke=\"#1b7a3c\"");
	}
	return y + GRAPH;
}

/*
 * Draws each column as a bar of its work, over the colour of its waiting. Equal neighbours merge.
 */
static void put_cells(FILE *file, const struct boot_row *row, int y)
{
	for (int is_work = 0; is_work < 2; is_work++) {
		enum activity run = ACTIVITIES;

		for (int x = 0, start = 0, run_height = 0; x <= COLUMNS; x++) {
			enum activity activity =
				x < COLUMNS ? boot_cell_leader(&row->cells[x]) : ACTIVITIES;
			int height =
				is_work && x < COLUMNS
					? 3 * (int)ceil(MIN(boot_cell_work(&row->cells[x]), 1) * 4)
					: 12;

			activity =
				!is_work && activity < ACTIVITY_CHILD ? ACTIVITY_ASLEEP : activity;
			if (activity == run && height == run_height)
				continue;
			if (run < ACTIVITIES)
				svg_box(file, LEFT + start, y + 14 - run_height, x - start,
					run_height, colours[run]);
			run = activity;
			run_height = height;
			start = x;
		}
	}
}

static int put_rows(FILE *file, const struct boot_chart *chart, const GArray *rows, int y)
{
	for (guint i = 0; i < rows->len; i++, y += ROW) {
		const struct boot_row *row = &g_array_index(rows, struct boot_row, i);
		g_autofree char *name = row->count > 1
						? g_strdup_printf("%s ×%s", row->name,
								  format_count(row->count).text)
						: g_strdup(row->name);
		int from = x_of(chart, row->from), to = MAX(x_of(chart, row->to), from + 1);

		svg_text(file, 10 + MIN(row->depth, 14) * INDENT, y + 12,
			 row->count > 1 ? " font-weight=\"bold\"" : "", "%s", name);
		if (row->cells)
			put_cells(file, row, y);
		else
			svg_box(file, from, y + 2, to - from, 12, colours[ACTIVITY_KERNEL]);
		/* Repeat the name beside a bar that starts far from the names at the left. */
		if (from > LEFT + COLUMNS / 4)
			svg_text(file, from - 4, y + 12, " text-anchor=\"end\" fill=\"#555\"", "%s",
				 name);
		svg_text(file, LEFT + COLUMNS + RIGHT - 10, y + 12, " text-anchor=\"end\"", "%s",
			 format_duration(row->work).text);
	}
	return y;
}

static void put_title(FILE *file, const char *host, int64_t epoch, int64_t dur)
{
	svg_text(file, 10, 20, " font-size=\"15\" font-weight=\"bold\"", "%s: %s from %s %s", host,
		 format_duration(dur).text,
		 (is_dated(epoch) ? format_date(epoch) : format_duration(epoch)).text,
		 is_dated(epoch) ? format_clock(epoch, 3).text : "after boot");
}

void write_boot_svg(FILE *file, struct store *store, const struct scan *scan)
{
	const struct trace_row *trace = &store->catalog->trace;
	const struct host_row *host = catalog_row(store->catalog, ROWS_HOSTS, MAX(scan->host, 0));
	/* A log may reach back long before the trace. */
	int64_t start = scan->from == scan_all().from && host ? host->covered_from : scan->from;
	int64_t from = CLAMP(start, 0, trace->until),
		to = MAX(MIN(scan->to, trace->until), from + COLUMNS);
	struct boot_chart *chart = boot_chart_new(store, scan, (struct grid){ from, to, COLUMNS });
	int rows = (int)(chart->initcalls->len + chart->processes->len),
	    width = LEFT + COLUMNS + RIGHT;
	int height =
		TOP + 2 * GRAPH + 10 + (chart->initcalls->len ? 2 : 1) * HEADING + rows * ROW + 10;

	fprintf(file,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"font-family=\"sans-serif\" font-size=\"12\">\n",
		width, height);
	svg_box(file, 0, 0, width, height, "#fff");
	put_title(file, host ? store_string_or(store, host->name, "") : "",
		  wrapping_add(trace->start, from), to - from);
	put_legend(file);
	put_axis(file, chart, height);

	int y = put_loads(file, chart, TOP);

	if (chart->initcalls->len) {
		svg_text(file, 10, y + HEADING - 6, " font-weight=\"bold\"",
			 "The slowest %u of %s initcalls", chart->initcalls->len,
			 format_count(chart->initcall_count).text);
		y = put_rows(file, chart, chart->initcalls, y + HEADING);
	}
	svg_text(file, 10, y + HEADING - 6, " font-weight=\"bold\"",
		 "Processes, without %s idle ones", format_count(chart->pruned).text);
	svg_text(file, width - 10, y + HEADING - 6, " font-weight=\"bold\" text-anchor=\"end\"",
		 "CPU and disk time");
	put_rows(file, chart, chart->processes, y + HEADING);
	fputs("</svg>\n", file);
	boot_chart_free(chart);
}
