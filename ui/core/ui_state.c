#include "ui/core/ui_state.h"

#include "analysis/path.h"
#include "report/provisional.h"
#include "tables/list.h"

#define MAX_HISTORY 256

void ui_init(struct ui_state *ui)
{
	*ui = (struct ui_state){ .jobs = jobs_new(), .anchor = NONE, .columns = 1 };
	ui->place.view.to = 1;
	ui->history = g_array_new(FALSE, FALSE, sizeof(struct place));
	ui->pins = g_array_new(FALSE, FALSE, sizeof(int64_t));
	ui->bookmarks = g_array_new(FALSE, FALSE, sizeof(int64_t));
	ui->stalls = g_array_new(FALSE, FALSE, sizeof(struct clue_record));
}

void ui_clear(struct ui_state *ui)
{
	jobs_free(ui->jobs);
	store_close(ui->store);
	ui_set_only(ui, NULL, NULL);
	g_array_unref(ui->history);
	g_array_unref(ui->pins);
	g_array_unref(ui->bookmarks);
	g_array_unref(ui->stalls);
	g_free(ui->message);
	g_free(ui->request_text);
}

static int longest_first(const void *a, const void *b)
{
	return compare_ints(((const struct head *)b)->dur, ((const struct head *)a)->dur);
}

void ui_note_growth(struct ui_state *ui)
{
	struct scan scan = scan_all();
	struct cursor *cursor = cursor_open(ui->store, &table_irq_off, &scan, NULL);

	g_array_set_size(ui->stalls, 0);
	for (const int64_t *row; (row = cursor_next(cursor));)
		g_array_append_vals(ui->stalls, row, 1);
	cursor_close(cursor, NULL);
	g_array_sort(ui->stalls, longest_first);
	ui->has_read_bookmarks = false;
	ui->generation++;
}

struct range ui_extent(const struct ui_state *ui)
{
	const struct trace_row *trace = &ui_catalog(ui)->trace;

	return (struct range){ 0, MAX(CLAMP(trace->expected, trace->until, FOREVER) + 1,
				      ui->columns) };
}

struct range provisional_range(const struct catalog *catalog)
{
	return is_provisional(catalog)
		       ? (struct range){ provisional_from(catalog), catalog->trace.until + 1 }
		       : (struct range){ 0, 0 };
}

struct range ui_covered(const struct ui_state *ui)
{
	struct range whole = ui_extent(ui), covered = { whole.to, 0 };
	const struct host_row *host;

	if (is_provisional(ui_catalog(ui)))
		return provisional_range(ui_catalog(ui));
	for (int64_t id = 0; (host = catalog_row(ui_catalog(ui), ROWS_HOSTS, id)); id++) {
		covered.from = MIN(covered.from, MAX(host->covered_from, 0));
		covered.to = MAX(covered.to, MIN(host->covered_to, whole.to));
	}
	return range_is_empty(covered) ? whole : covered;
}

struct range ui_selection(const struct ui_state *ui)
{
	bool exists = ui->anchor == NONE && !range_is_empty(ui->place.selection);

	return exists ? ui->place.selection : (struct range){ 0, 0 };
}

struct range ui_path_range(const struct ui_state *ui)
{
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), ui->path_thread);
	struct range selection = ui_selection(ui);

	if (!thread)
		return (struct range){ 0, 0 };
	struct range life = { MAX(thread->ts, provisional_range(ui_catalog(ui)).from),
			      thread_end(ui_catalog(ui), thread) };

	return range_is_empty(selection)
		       ? life
		       : (struct range){ selection.from, MIN(selection.to, life.to) };
}

struct scan ui_scan(const struct ui_state *ui)
{
	struct range selection = ui_selection(ui);
	struct scan scan = scan_all();

	if (!range_is_empty(selection)) {
		scan.from = selection.from;
		scan.to = selection.to;
	}
	provisional_narrow(ui_catalog(ui), &scan);
	scan.threads = ui->only;
	scan.subject = ui->path_thread;
	scan.arguments[PATH_FROM] = ui_path_range(ui).from;
	scan.arguments[PATH_TO] = ui_path_range(ui).to;
	return scan;
}

void ui_submit(struct ui_state *ui, enum job_queue queue, struct job *job)
{
	jobs_submit(ui->jobs, queue, ui->store->catalog, job);
}

static void put_cursor(struct ui_state *ui, int64_t ts)
{
	ui->place.cursor = ts;
	if (ui->anchor != NONE)
		ui->place.selection = (struct range){ MIN(ui->anchor, ts), MAX(ui->anchor, ts) };
}

void ui_show(struct ui_state *ui, struct range view)
{
	int64_t end = ui_extent(ui).to;
	int64_t span = CLAMP(view.to - view.from, ui->columns, end);
	int64_t from = CLAMP(view.from, 0, end - span);

	ui->place.view = (struct range){ from, from + span };
	put_cursor(ui, CLAMP(ui->place.cursor, from, from + span - 1));
}

void ui_frame(struct ui_state *ui, struct range range)
{
	int64_t margin = MAX((range.to - range.from) / 4, ui->columns);

	ui_show(ui, (struct range){ range.from - margin, range.to + margin });
}

void ui_zoom(struct ui_state *ui, bool in)
{
	struct range view = ui->place.view;
	int64_t span = view.to - view.from, cursor = ui->place.cursor;
	int64_t wanted = MAX(in ? span / 2 : MIN(span, FOREVER / 2) * 2, ui->columns);
	int64_t before = (int64_t)((double)(cursor - view.from) / (double)span * (double)wanted);

	ui_show(ui, (struct range){ cursor - before, cursor - before + wanted });
}

void ui_pan(struct ui_state *ui, int quarters)
{
	struct range view = ui->place.view;
	int64_t cursor = ui->place.cursor, step = MAX((view.to - view.from) / 4, 1) * quarters;

	ui_show(ui, (struct range){ view.from + step, view.to + step });
	put_cursor(ui, cursor + ui->place.view.from - view.from);
}

void ui_step_cursor(struct ui_state *ui, int columns)
{
	struct grid grid = ui_grid(ui);
	int64_t ts = ui->place.cursor + (grid.to - grid.from) / grid.columns * columns;
	int column = grid_column(grid, ui->place.cursor) + columns;

	if (column >= 0 && column < grid.columns) {
		put_cursor(ui, (grid_time(grid, column) + grid_time(grid, column + 1)) / 2);
		return;
	}
	/* Panning repaints every lane, so pan by a large step and not by one column. */
	ui_pan(ui, columns);
	put_cursor(ui, CLAMP(ts, ui->place.view.from, ui->place.view.to - 1));
}

void ui_set_cursor(struct ui_state *ui, int64_t ts)
{
	struct range view = ui->place.view;
	int64_t span = view.to - view.from;

	ts = CLAMP(ts, 0, ui_extent(ui).to - 1);
	if (ts < view.from || ts >= view.to)
		ui_show(ui, (struct range){ ts - span / 2, ts - span / 2 + span });
	put_cursor(ui, ts);
}

void ui_remember(struct ui_state *ui)
{
	if (ui->history->len == MAX_HISTORY)
		g_array_remove_index(ui->history, 0);
	g_array_append_val(ui->history, ui->place);
}

bool ui_undo(struct ui_state *ui)
{
	if (!ui->history->len)
		return false;
	ui->anchor = NONE;
	ui->place = g_array_index(ui->history, struct place, ui->history->len - 1);
	g_array_set_size(ui->history, ui->history->len - 1);
	ui_show(ui, ui->place.view);
	return true;
}

void ui_set_only(struct ui_state *ui, struct thread_set *only, const char *name)
{
	thread_set_unref(ui->only);
	g_free(ui->only_name);
	ui->only = only;
	ui->only_name = g_strdup(name);
}

static guint find_pin(const struct ui_state *ui, int64_t lane)
{
	guint at = 0;

	while (at < ui->pins->len && g_array_index(ui->pins, int64_t, at) != lane)
		at++;
	return at;
}

bool ui_is_pinned(const struct ui_state *ui, int64_t lane)
{
	return find_pin(ui, lane) < ui->pins->len;
}

void ui_toggle_pin(struct ui_state *ui, int64_t lane)
{
	guint at = find_pin(ui, lane);

	ui->pin_changes++;
	ui->auto_pins -= at < ui->auto_pins;
	if (at < ui->pins->len)
		g_array_remove_index(ui->pins, at);
	else
		g_array_append_val(ui->pins, lane);
}

void ui_auto_pin(struct ui_state *ui, const int64_t *lanes, size_t count)
{
	g_array_remove_range(ui->pins, 0, ui->auto_pins);
	ui->auto_pins = 0;
	ui->pin_changes++;
	for (size_t i = 0; i < count; i++)
		if (lanes[i] != NONE && !ui_is_pinned(ui, lanes[i]))
			g_array_insert_val(ui->pins, ui->auto_pins++, lanes[i]);
}

void ui_say(struct ui_state *ui, const char *format, ...)
{
	va_list args;

	g_free(ui->message);
	va_start(args, format);
	ui->message = g_strdup_vprintf(format, args);
	va_end(args);
}

void ui_post_request(struct ui_state *ui, enum ui_request request, const char *text)
{
	g_free(ui->request_text);
	ui->request = request;
	ui->request_text = g_strdup(text);
}

struct short_text ui_time(const struct ui_state *ui, int64_t ts, int64_t step, bool grouped)
{
	int digits = digits_for_step(step);

	if (ui->is_wall_clock)
		return format_clock(wrapping_add(ui_catalog(ui)->trace.start, ts), digits);
	return format_time(ts, digits, grouped);
}

void ui_describe_scope(const struct ui_state *ui, struct range range, bool with_threads,
		       GString *out)
{
	range = range_is_empty(range) ? provisional_range(ui_catalog(ui)) : range;

	int64_t step = (range.to - range.from) / 100;

	if (is_provisional(ui_catalog(ui)))
		g_string_append(out, " · provisional");
	if (with_threads && ui->only)
		g_string_append_printf(out, " · %s only", ui->only_name);
	if (range_is_empty(range)) {
		g_string_append(out, " · whole trace");
		return;
	}
	struct short_text from = ui_time(ui, range.from, step, false);

	g_string_append_printf(out, " · %.*s to %s", (int)strcspn(from.text, " "), from.text,
			       ui_time(ui, range.to, step, false).text);
}
