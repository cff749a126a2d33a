#include "analysis/boot.h"

#include "analysis/spans.h"

#define LISTED_INITCALLS 15

double boot_cell_work(const struct boot_cell *cell)
{
	double sum = 0;

	for (enum activity activity = 0; activity < ACTIVITY_CHILD; activity++)
		sum += cell->time[activity];
	return sum;
}

enum activity boot_cell_leader(const struct boot_cell *cell)
{
	enum activity best = 0, end = boot_cell_work(cell) > 0 ? ACTIVITY_CHILD : ACTIVITIES;

	for (enum activity activity = 0; activity < end; activity++)
		best = cell->time[activity] > cell->time[best] ? activity : best;
	return cell->time[best] > 0 ? best : ACTIVITIES;
}

/* I/O wait is time in which a CPU is idle while a thread waits for a disk. */
static void add_cpus(struct boot_chart *chart, struct store *store, const struct scan *scan)
{
	g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(int64_t));
	g_autofree struct cell *cells = g_new(struct cell, (size_t)chart->grid.columns);
	const struct cpu_row *cpu;

	for (int64_t i = 0; (cpu = catalog_row(store->catalog, ROWS_CPUS, i)); i++) {
		int64_t lane = lane_id(LANE_CPU, cpu->id);

		if (scan->host == ANY_HOST || scan->host == cpu_host(cpu->id))
			g_array_append_val(lanes, lane);
	}
	cells_of_lanes(store, (const void *)lanes->data, lanes->len, chart->grid, cells,
		       scan->progress);
	for (int x = 0; x < chart->grid.columns; x++) {
		struct boot_load *load = &chart->loads[x];

		load->cpu = MIN(cells[x].busy / (double)MAX(lanes->len, 1), 1);
		load->io_wait = MIN(load->io_wait / MAX(lanes->len, 1), 1 - load->cpu);
	}
}

/* The chart's disk load is that of the busiest disk, and its throughput is the sum of all disks. */
static void add_disks(struct boot_chart *chart, struct store *store, const struct scan *scan)
{
	g_autofree struct cell *cells = g_new(struct cell, (size_t)chart->grid.columns);
	double per_second =
		(double)SECOND * chart->grid.columns / (double)(chart->grid.to - chart->grid.from);
	const struct counter_row *counter;

	for (int64_t id = 0; (counter = catalog_row(store->catalog, ROWS_COUNTERS, id)); id++) {
		if (!counter->subject || (scan->host != ANY_HOST && scan->host != counter->host))
			continue;

		int64_t lane = lane_id(LANE_COUNTER, id);

		chart->has_disks = true;
		cells_of_lanes(store, &lane, 1, chart->grid, cells, scan->progress);
		for (int x = 0; x < chart->grid.columns; x++) {
			struct boot_load *load = &chart->loads[x];

			load->disk = MAX(load->disk, cells[x].busy);
			load->bytes += counter->kind == COUNTER_BYTES
					       ? (double)cells[x].rise * per_second
					       : 0;
			chart->most_bytes = MAX(chart->most_bytes, load->bytes);
		}
	}
}

static int slowest_first(const void *a, const void *b)
{
	return compare_ints(((const struct head *)b)->dur, ((const struct head *)a)->dur);
}

static char *initcall_name(struct store *store, const struct span *span)
{
	const struct event *event = store_event(store, span->head.id);
	const struct field *name = event ? event_class_field(event->class, "name") : NULL,
			   *address = event ? event_class_field(event->class, "func") : NULL;

	if (name && field_is_text(name))
		return g_strndup(event_text(event, name).text, event_text(event, name).len);
	return address && field_is_int(address)
		       ? g_strdup_printf("0x%" PRIx64, (uint64_t)event_int(event, address, 0))
		       : g_strdup("initcall");
}

static void add_initcalls(struct boot_chart *chart, struct store *store, const struct scan *scan)
{
	g_autoptr(GArray) spans =
		spans_find(store, scan, (struct pairing){ "*initcall_start", "*initcall_finish" });
	guint kept = 0;

	for (guint i = 0; i < spans->len; i++) {
		struct span span = g_array_index(spans, struct span, i);

		if (span.head.ts < chart->grid.to &&
		    span.head.ts + span.head.dur > chart->grid.from)
			g_array_index(spans, struct span, kept++) = span;
	}
	chart->initcall_count = kept;
	g_array_sort(g_array_set_size(spans, kept), slowest_first);
	g_array_sort(g_array_set_size(spans, MIN(kept, LISTED_INITCALLS)), compare_heads);
	for (guint i = 0; i < spans->len; i++) {
		const struct span *span = &g_array_index(spans, struct span, i);
		struct boot_row row = { initcall_name(store, span),
					0,
					1,
					0,
					span->head.ts,
					span->head.ts + span->head.dur,
					span->head.dur };

		g_array_append_val(chart->initcalls, row);
	}
}

static void row_clear(void *data)
{
	struct boot_row *row = data;

	g_free(row->name);
	g_free(row->cells);
}

static GArray *rows_new(void)
{
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct boot_row));

	g_array_set_clear_func(rows, row_clear);
	return rows;
}

struct boot_chart *boot_chart_new(struct store *store, const struct scan *scan, struct grid grid)
{
	struct boot_chart *chart = g_new(struct boot_chart, 1);

	*chart = (struct boot_chart){ grid, g_new0(struct boot_load, (size_t)grid.columns),
				      .initcalls = rows_new(), .processes = rows_new() };
	boot_chart_add_processes(chart, store, scan);
	add_cpus(chart, store, scan);
	add_disks(chart, store, scan);
	add_initcalls(chart, store, scan);
	return chart;
}

void boot_chart_free(struct boot_chart *chart)
{
	if (!chart)
		return;
	g_array_unref(chart->initcalls);
	g_array_unref(chart->processes);
	g_free(chart->loads);
	g_free(chart);
}
