#include "ui/core/ui_state.h"

#include "analysis/path.h"
#include "analysis/thresholds.h"
#include "tables/list.h"

#define MAX_HISTORY 256

void stage_init(struct stage *stage)
{
	*stage = (struct stage){ .jobs = jobs_new(), .anchor = NONE, .columns = 1 };
	stage->place.view.to = 1;
	stage->history = g_array_new(FALSE, FALSE, sizeof(struct place));
	stage->pins = g_array_new(FALSE, FALSE, sizeof(int64_t));
	stage->bookmarks = g_array_new(FALSE, FALSE, sizeof(int64_t));
	stage->stalls = g_array_new(FALSE, FALSE, sizeof(struct irq_off_record));
}

void stage_clear(struct stage *stage)
{
	jobs_free(stage->jobs);
	store_close(stage->store);
	stage_set_only(stage, NULL, NULL);
	g_array_unref(stage->history);
	g_array_unref(stage->pins);
	g_array_unref(stage->bookmarks);
	g_array_unref(stage->stalls);
	g_free(stage->message);
	g_free(stage->wish_text);
}

static int longest_first(const void *a, const void *b)
{
	return compare_ints(((const struct head *)b)->dur, ((const struct head *)a)->dur);
}

void stage_note_growth(struct stage *stage)
{
	struct scan scan = scan_all();

	scan.min_dur = thresholds.irq_off;

	struct cursor *cursor = cursor_open(stage->store, &table_irq_off, &scan, NULL);

	g_array_set_size(stage->stalls, 0);
	for (const int64_t *row; (row = cursor_next(cursor));)
		g_array_append_vals(stage->stalls, row, 1);
	cursor_close(cursor, NULL);
	g_array_sort(stage->stalls, longest_first);
	stage->has_read_bookmarks = false;
	stage->generation++;
}

struct range stage_extent(const struct stage *stage)
{
	const struct trace_row *trace = &stage_catalog(stage)->trace;

	return (struct range){ 0, MAX(CLAMP(trace->expected, trace->until, FOREVER) + 1,
				      stage->columns) };
}

struct range stage_covered(const struct stage *stage)
{
	struct range whole = stage_extent(stage), covered = { whole.to, 0 };
	const struct host_row *host;

	for (int64_t id = 0; (host = catalog_row(stage_catalog(stage), ROWS_HOSTS, id)); id++) {
		covered.from = MIN(covered.from, MAX(host->covered_from, 0));
		covered.to = MAX(covered.to, MIN(host->covered_to, whole.to));
	}
	return range_is_empty(covered) ? whole : covered;
}

struct range stage_selection(const struct stage *stage)
{
	bool exists = stage->anchor == NONE && !range_is_empty(stage->place.selection);

	return exists ? stage->place.selection : (struct range){ 0, 0 };
}

struct range stage_path_range(const struct stage *stage)
{
	const struct thread_entry *thread =
		catalog_thread(stage_catalog(stage), stage->path_thread);
	struct range selection = stage_selection(stage);

	if (!thread)
		return (struct range){ 0, 0 };
	struct range life = { thread->ts, thread_end(stage_catalog(stage), thread) };

	return range_is_empty(selection)
		       ? life
		       : (struct range){ selection.from, MIN(selection.to, life.to) };
}

struct scan stage_scan(const struct stage *stage)
{
	struct range selection = stage_selection(stage);
	struct scan scan = scan_all();

	if (!range_is_empty(selection)) {
		scan.from = selection.from;
		scan.to = selection.to;
	}
	scan.threads = stage->only;
	scan.subject = stage->path_thread;
	scan.arguments[PATH_FROM] = stage_path_range(stage).from;
	scan.arguments[PATH_TO] = stage_path_range(stage).to;
	return scan;
}

void stage_submit(struct stage *stage, enum pace pace, struct job *job)
{
	jobs_submit(stage->jobs, pace, stage->store->catalog, job);
}

static void put_cursor(struct stage *stage, int64_t ts)
{
	stage->place.cursor = ts;
	if (stage->anchor != NONE)
		stage->place.selection =
			(struct range){ MIN(stage->anchor, ts), MAX(stage->anchor, ts) };
}

void stage_show(struct stage *stage, struct range view)
{
	int64_t end = stage_extent(stage).to;
	int64_t span = CLAMP(view.to - view.from, stage->columns, end);
	int64_t from = CLAMP(view.from, 0, end - span);

	stage->place.view = (struct range){ from, from + span };
	put_cursor(stage, CLAMP(stage->place.cursor, from, from + span - 1));
}

void stage_frame(struct stage *stage, struct range range)
{
	int64_t margin = MAX((range.to - range.from) / 4, stage->columns);

	stage_show(stage, (struct range){ range.from - margin, range.to + margin });
}

void stage_zoom(struct stage *stage, bool in)
{
	struct range view = stage->place.view;
	int64_t span = view.to - view.from, cursor = stage->place.cursor;
	int64_t wanted = MAX(in ? span / 2 : MIN(span, FOREVER / 2) * 2, stage->columns);
	int64_t before = (int64_t)((double)(cursor - view.from) / (double)span * (double)wanted);

	stage_show(stage, (struct range){ cursor - before, cursor - before + wanted });
}

void stage_pan(struct stage *stage, int quarters)
{
	struct range view = stage->place.view;
	int64_t cursor = stage->place.cursor, step = MAX((view.to - view.from) / 4, 1) * quarters;

	stage_show(stage, (struct range){ view.from + step, view.to + step });
	put_cursor(stage, cursor + stage->place.view.from - view.from);
}

void stage_step_cursor(struct stage *stage, int columns)
{
	struct grid grid = stage_grid(stage);
	int64_t ts = stage->place.cursor + (grid.to - grid.from) / grid.columns * columns;
	int column = grid_column(grid, stage->place.cursor) + columns;

	if (column >= 0 && column < grid.columns) {
		put_cursor(stage, (grid_time(grid, column) + grid_time(grid, column + 1)) / 2);
		return;
	}
	/* Panning repaints everything, so do it seldom and by much. */
	stage_pan(stage, columns);
	put_cursor(stage, CLAMP(ts, stage->place.view.from, stage->place.view.to - 1));
}

void stage_set_cursor(struct stage *stage, int64_t ts)
{
	struct range view = stage->place.view;
	int64_t span = view.to - view.from;

	ts = CLAMP(ts, 0, stage_extent(stage).to - 1);
	if (ts < view.from || ts >= view.to)
		stage_show(stage, (struct range){ ts - span / 2, ts - span / 2 + span });
	put_cursor(stage, ts);
}

void stage_remember(struct stage *stage)
{
	if (stage->history->len == MAX_HISTORY)
		g_array_remove_index(stage->history, 0);
	g_array_append_val(stage->history, stage->place);
}

bool stage_undo(struct stage *stage)
{
	if (!stage->history->len)
		return false;
	stage->anchor = NONE;
	stage->place = g_array_index(stage->history, struct place, stage->history->len - 1);
	g_array_set_size(stage->history, stage->history->len - 1);
	stage_show(stage, stage->place.view);
	return true;
}

void stage_set_only(struct stage *stage, struct thread_set *only, const char *name)
{
	thread_set_unref(stage->only);
	g_free(stage->only_name);
	stage->only = only;
	stage->only_name = g_strdup(name);
}

static guint find_pin(const struct stage *stage, int64_t lane)
{
	guint at = 0;

	while (at < stage->pins->len && g_array_index(stage->pins, int64_t, at) != lane)
		at++;
	return at;
}

bool stage_is_pinned(const struct stage *stage, int64_t lane)
{
	return find_pin(stage, lane) < stage->pins->len;
}

void stage_toggle_pin(struct stage *stage, int64_t lane)
{
	guint at = find_pin(stage, lane);

	stage->pin_changes++;
	stage->spotlit -= at < stage->spotlit;
	if (at < stage->pins->len)
		g_array_remove_index(stage->pins, at);
	else
		g_array_append_val(stage->pins, lane);
}

void stage_spotlight(struct stage *stage, const int64_t *lanes, size_t count)
{
	g_array_remove_range(stage->pins, 0, stage->spotlit);
	stage->spotlit = 0;
	stage->pin_changes++;
	for (size_t i = 0; i < count; i++)
		if (lanes[i] != NONE && !stage_is_pinned(stage, lanes[i]))
			g_array_insert_val(stage->pins, stage->spotlit++, lanes[i]);
}

void stage_say(struct stage *stage, const char *format, ...)
{
	va_list args;

	g_free(stage->message);
	va_start(args, format);
	stage->message = g_strdup_vprintf(format, args);
	va_end(args);
}

void stage_wish(struct stage *stage, enum wish wish, const char *text)
{
	g_free(stage->wish_text);
	stage->wish = wish;
	stage->wish_text = g_strdup(text);
}

struct short_text stage_time(const struct stage *stage, int64_t ts, int64_t step, bool grouped)
{
	int digits = digits_for_step(step);

	if (stage->is_wall_clock)
		return format_clock(wrapping_add(stage_catalog(stage)->trace.start, ts), digits);
	return format_time(ts, digits, grouped);
}

void stage_describe_scope(const struct stage *stage, struct range range, bool with_threads,
			  GString *out)
{
	int64_t step = (range.to - range.from) / 100;

	if (with_threads && stage->only)
		g_string_append_printf(out, " · %s only", stage->only_name);
	if (range_is_empty(range)) {
		g_string_append(out, " · whole trace");
		return;
	}
	struct short_text from = stage_time(stage, range.from, step, false);

	g_string_append_printf(out, " · %.*s to %s", (int)strcspn(from.text, " "), from.text,
			       stage_time(stage, range.to, step, false).text);
}
