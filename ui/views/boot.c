#include "ui/views/boot.h"

#include "base/text.h"
#include "report/boot_words.h"
#include "report/doctor.h"
#include "ui/widgets/strip.h"

enum {
	LOAD_CPU,
	LOAD_DISK,
	LOAD_BYTES,
	LOADS
};

struct boot_job {
	struct job job;
	struct scan scan;
	struct grid grid;
	unsigned generation;
	struct boot_chart *chart;
};

struct boot_view {
	struct view view;
	struct boot_job *pending, *shown;
	int current, top;
};

static const struct legend_entry looks[ACTIVITIES + 1] = {
	{ u'▇', INK_USER, "user" },
	{ u'▇', INK_KERNEL, "file" },
	{ u'▇', INK_NETWORK, "net" },
	{ u'▇', INK_IRQ, "exec" },
	{ u'▇', INK_PLAIN, "kernel" },
	{ u'▒', INK_READY, "ready" },
	{ u'═', INK_DISK, "disk" },
	{ u'─', INK_IRQ, NULL },
	{ u'┄', INK_TIMER, NULL },
	{ u'─', INK_SLEEP, NULL },
	{ ' ' },
};

static void run(struct job *job, struct store *store)
{
	struct boot_job *own = (struct boot_job *)job;

	own->scan.progress = &job->progress;
	own->chart = boot_chart_new(store, &own->scan, own->grid);
}

static void clear(struct job *job)
{
	boot_chart_free(((struct boot_job *)job)->chart);
	thread_set_unref(((struct boot_job *)job)->scan.threads);
}

static int row_count(const struct boot_view *own)
{
	return own->shown ? (int)(own->shown->chart->initcalls->len +
				  own->shown->chart->processes->len)
			  : 0;
}

static const struct boot_row *row_at(const struct boot_view *own, int index)
{
	if (index >= row_count(own))
		return NULL;

	const struct boot_chart *chart = own->shown->chart;
	guint first = chart->initcalls->len;

	return (guint)index < first
		       ? &g_array_index(chart->initcalls, struct boot_row, index)
		       : &g_array_index(chart->processes, struct boot_row, (guint)index - first);
}

static int load_rows(const struct boot_view *own)
{
	return own->shown && own->shown->chart->has_disks ? LOADS : LOAD_DISK;
}

static void refresh(struct view *view)
{
	struct boot_view *own = (struct boot_view *)view;
	struct ui_state *ui = view->ui;

	if (job_is_done(own->pending) && !own->pending->job.error) {
		job_drop(own->shown);
		own->shown = g_steal_pointer(&own->pending);
	}

	const struct boot_job *latest = own->pending ? own->pending : own->shown;

	if (!latest || !grids_equal(latest->grid, ui_grid(ui)) ||
	    latest->scan.threads != ui->only ||
	    (latest->generation != ui->generation && job_is_done(latest))) {
		job_drop(own->pending);
		own->pending = g_new0(struct boot_job, 1);
		*own->pending = (struct boot_job){
			{ run, clear }, scan_all(), ui_grid(ui), ui->generation
		};
		own->pending->scan.threads = thread_set_ref(ui->only);
		ui_submit(ui, QUEUE_SLOW, &own->pending->job);
	}
	own->current = CLAMP(own->current, 0, MAX(row_count(own) - 1, 0));
	keep_in_view(&own->top, own->current, view->height - load_rows(own), row_count(own));
}

static void draw_load(const struct boot_view *own, int kind, struct canvas line)
{
	static const char *const names[LOADS] = { "CPU, I/O wait", "disk busy", "disk I/O" };
	const struct boot_chart *chart = own->shown->chart;
	struct canvas area = strip_area(own->view.ui, line);
	g_autofree char *scale =
		g_strconcat(format_bytes((int64_t)chart->most_bytes).text, "/s", NULL);

	strip_heading(own->view.ui, line, names[kind], kind == LOAD_BYTES ? scale : "", LOOK_BOLD,
		      false, false);
	for (int x = 0; x < chart->grid.columns; x++) {
		const struct boot_load *load = &chart->loads[x];
		const double shares[LOADS] = { load->cpu + load->io_wait, load->disk,
					       load->bytes / MAX(chart->most_bytes, 1) };

		canvas_put(area, x, 0, bar_glyph(shares[kind]),
			   kind != LOAD_CPU || load->io_wait > load->cpu ? INK_DISK : INK_KERNEL);
	}
	strip_overlay(own->view.ui, area, false);
}

static void draw_row(const struct boot_view *own, int index, struct canvas line)
{
	const struct ui_state *ui = own->view.ui;
	const struct boot_row *row = row_at(own, index);
	struct grid grid = own->shown->chart->grid;
	struct canvas area = strip_area(ui, line);
	g_autofree char *name =
		g_strdup_printf("%*s%s", MIN(row->depth, ui->label_width / 3), "", row->name);
	g_autofree char *count = g_strconcat("×", format_count(row->count).text, NULL);

	strip_heading(ui, line, name,
		      !row->cells      ? format_duration(row->work).text
		      : row->count > 1 ? count
				       : "",
		      INK_PLAIN, index == own->current, own->view.has_focus);
	for (int x = MAX(grid_column(grid, row->from), 0);
	     x <= MIN(grid_column(grid, row->to), grid.columns - 1); x++) {
		const struct legend_entry *look =
			&looks[row->cells ? boot_cell_leader(&row->cells[x]) : ACTIVITY_KERNEL];

		canvas_put(area, x, 0,
			   row->cells && look->glyph == u'▇'
				   ? bar_glyph(boot_cell_work(&row->cells[x]))
				   : look->glyph,
			   look->ink);
	}
	strip_overlay(ui, area, index == own->current);
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct boot_view *own = (const struct boot_view *)view;
	int y = 0;

	if (!row_count(own)) {
		g_autofree char *advice = doctor_explain(view->ui->store, RECORDED_SWITCHES);

		draw_notice(canvas, advice       ? advice
				    : own->shown ? "No process did anything in this range."
				    : job_is_done(own->pending) ? "Cancelled."
								: "Reading… Esc cancels.");
		return;
	}
	for (; y < load_rows(own); y++)
		draw_load(own, y, canvas_line(canvas, y));
	for (int index = own->top; y < canvas.height && row_at(own, index); y++, index++)
		draw_row(own, index, canvas_line(canvas, y));
	if (row_at(own, own->top + canvas.height - load_rows(own)))
		canvas_put(canvas, canvas.width - 1, canvas.height - 1, u'▼', INK_DIM);
}

static void point_at_row(const struct boot_view *own)
{
	const struct boot_row *row = row_at(own, own->current);
	struct place *place = &own->view.ui->place;

	place->thread = row->thread ? row->thread : place->thread;
	if (place->cursor < row->from || place->cursor >= row->to)
		ui_set_cursor(own->view.ui, MAX(row->from, place->view.from));
}

static int rows_to(const struct view *view, int y)
{
	const struct boot_view *own = (const struct boot_view *)view;

	return y < load_rows(own) ? 0 : own->top + y - load_rows(own) - own->current;
}

static bool act(struct view *view, enum action action)
{
	struct boot_view *own = (struct boot_view *)view;
	int step = action_step(action, view->height - load_rows(own));

	if (!row_count(own) || (!step && action != ACT_OPEN))
		return false;
	own->current = CLAMP(own->current + step, 0, row_count(own) - 1);
	point_at_row(own);
	if (action == ACT_OPEN) {
		ui_remember(view->ui);
		ui_frame(view->ui, (struct range){ row_at(own, own->current)->from,
						   row_at(own, own->current)->to });
		ui_post_request(view->ui, REQUEST_COMMAND, "timeline");
	}
	return true;
}

static void title(struct view *view, GString *out)
{
	g_string_append(out, "Boot chart");
	ui_describe_scope(view->ui, view->ui->place.view, true, out);
}

static void describe(struct view *view, GString *what, GString *why)
{
	const struct boot_view *own = (const struct boot_view *)view;
	const struct boot_row *row = row_at(own, own->current);
	int x = row ? grid_column(own->shown->chart->grid, view->ui->place.cursor) : -1;

	if (!row)
		return;
	g_string_append_printf(
		what, row->cells ? "%s: %s on a CPU or waiting for a disk" : "initcall %s took %s",
		row->name, format_duration(row->work).text);
	if (row->cells && x >= 0 && x < own->shown->chart->grid.columns &&
	    boot_cell_leader(&row->cells[x]) < ACTIVITIES)
		g_string_append_printf(why, "here: %s · ",
				       activity_names[boot_cell_leader(&row->cells[x])]);
	g_string_append_printf(why, "%s idle processes are left out",
			       format_count(own->shown->chart->pruned).text);
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, looks, "w/s zoom  Enter timeline  / find  Esc back  ? help");
}

static const char *text_at(const struct view *view, int index)
{
	return row_at((const struct boot_view *)view, index)->name;
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	struct boot_view *own = (struct boot_view *)view;

	if (view_search(view, (struct listing){ text_at, row_count(own), &own->current }, text,
			direction, is_new))
		point_at_row(own);
}

static void change_store(struct view *view, const struct thread_map *map G_GNUC_UNUSED)
{
	struct boot_view *own = (struct boot_view *)view;

	job_drop(g_steal_pointer(&own->pending));
	job_drop(g_steal_pointer(&own->shown));
}

static void boot_free(struct view *view)
{
	job_drop(((struct boot_view *)view)->pending);
	job_drop(((struct boot_view *)view)->shown);
	g_free(view);
}

struct view *boot_view_new(struct ui_state *ui)
{
	static const struct view_ops ops = { refresh,
					     draw,
					     act,
					     boot_free,
					     title,
					     describe,
					     draw_hints,
					     search,
					     .rows_to = rows_to,
					     .has_lanes = true,
					     .change_store = change_store };
	struct boot_view *own = g_new0(struct boot_view, 1);

	own->view = (struct view){ &ops, ui };
	return &own->view;
}
