#include "ui/table/table_widget.h"

#include "report/doctor.h"
#include "ui/widgets/strip.h"

#define MAX_FORMATTED_ROWS 2048
#define MAX_CELL_BYTES 1024

struct sheet *sheet_new(struct stage *stage, struct question question, const char *column_names)
{
	struct sheet *sheet = g_new0(struct sheet, 1);

	*sheet = (struct sheet){ stage, question, g_strdup(column_names), .is_stale = true,
				 .chart.bucket = NO_BUCKET };
	sheet->texts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
					     (GDestroyNotify)g_strfreev);
	return sheet;
}

static void forget_looks(struct sheet *sheet)
{
	g_clear_pointer(&sheet->columns, g_array_unref);
	g_hash_table_remove_all(sheet->texts);
}

void sheet_reload(struct sheet *sheet)
{
	forget_looks(sheet);
	window_clear(&sheet->window);
	pivot_clear(&sheet->pivot);
	chart_clear(&sheet->chart);
	sheet->is_stale = true;
}

void sheet_change_columns(struct sheet *sheet, const char *changes)
{
	g_autofree char *old = sheet->column_names;

	sheet->column_names = old ? g_strjoin(",", old, changes, NULL) : g_strdup(changes);
	forget_looks(sheet);
}

void sheet_free(struct sheet *sheet)
{
	sheet_reload(sheet);
	question_clear(&sheet->question);
	g_hash_table_unref(sheet->texts);
	g_free(sheet->column_names);
	g_free(sheet);
}

static bool is_pivot(const struct sheet *sheet)
{
	return question_is_pivot(&sheet->question);
}

const struct table *sheet_table(const struct sheet *sheet)
{
	if (!is_pivot(sheet))
		return sheet->question.table;
	return sheet->pivot.groups ? &sheet->pivot.groups->table : NULL;
}

struct order sheet_order(const struct sheet *sheet)
{
	const struct table *table = sheet_table(sheet);
	struct order order = table ? question_order(&sheet->question, table) : (struct order){ 0 };

	if (table && !order.column)
		order.column = table_column(table, "ts", NULL);
	return order;
}

static bool is_in_time_order(const struct sheet *sheet)
{
	struct order order = sheet_order(sheet);

	return !is_pivot(sheet) && !(sheet->question.table->flags & TABLE_FOLLOWS_VIEW) &&
	       order.column && order.column->slot == SLOT_TS && !order.descending;
}

static const int64_t *row_at(const struct sheet *sheet, int index)
{
	return is_pivot(sheet) ? (const int64_t *)pivot_line(&sheet->pivot, index)
			       : window_row(&sheet->window, index);
}

const int64_t *sheet_current(const struct sheet *sheet)
{
	return row_at(sheet, is_pivot(sheet) ? sheet->pivot.current : sheet->window.current);
}

const char *sheet_error(const struct sheet *sheet)
{
	return is_pivot(sheet) ? sheet->pivot.error : sheet->window.error;
}

void sheet_sort(struct sheet *sheet, struct order order)
{
	g_autofree char *text = g_strconcat(order.descending ? "-" : "+", order.column->name, NULL);

	question_set(&sheet->question.sort, text);
	if (is_pivot(sheet))
		pivot_load(&sheet->pivot, sheet->stage, &sheet->question, true);
	else if (is_in_time_order(sheet))
		window_go(&sheet->window, sheet->stage, &sheet->question, GO_CURSOR);
	else
		window_jump(&sheet->window, sheet->stage, &sheet->question, false);
}

static void point_at_row(struct sheet *sheet)
{
	const int64_t *row = sheet_current(sheet);
	struct stage *stage = sheet->stage;
	unsigned flags = sheet->question.table->flags;

	if (!row)
		return;
	const struct thread_entry *thread = catalog_thread(stage_catalog(stage), row[SLOT_THREAD]);
	/* A row that is a whole life, or a whole range, says nothing of where to look. */
	bool is_here = (flags & TABLE_SMALL) && stage->place.cursor >= row[SLOT_TS] &&
		       stage->place.cursor - row[SLOT_TS] < dur_extent(row[SLOT_DUR]);

	if (!(flags & (TABLE_TIMELESS | TABLE_FOLLOWS_VIEW)) && !is_here)
		stage_set_cursor(stage, MAX(row[SLOT_TS], sheet->question.scan.from));
	if (thread && !(thread->flags & THREAD_IDLE))
		stage->place.thread = thread->id;
	sheet->cursor = stage->place.cursor;
}

static void load(struct sheet *sheet)
{
	struct stage *stage = sheet->stage;
	bool has_grown =
		sheet->generation != stage->generation && !sheet->pivot.job && !sheet->window.fetch;

	sheet->is_stale |= question_follow(&sheet->question, stage);
	if (is_pivot(sheet) && (sheet->is_stale || has_grown))
		pivot_load(&sheet->pivot, stage, &sheet->question, false);
	else if (sheet->is_stale && !is_in_time_order(sheet) && !sheet->window.rows)
		window_jump(&sheet->window, stage, &sheet->question, false);
	else if (sheet->is_stale)
		window_go(&sheet->window, stage, &sheet->question,
			  is_in_time_order(sheet) ? GO_CURSOR : GO_FIRST);
	else if (has_grown)
		window_go(&sheet->window, stage, &sheet->question, GO_STAY);
	else if (is_in_time_order(sheet) && sheet->cursor != stage->place.cursor)
		window_follow_cursor(&sheet->window, stage, &sheet->question);
	if (sheet->is_stale || has_grown) {
		sheet->generation = stage->generation;
		sheet->chart.is_stale = true;
		sheet->chart.bucket = NO_BUCKET;
	}
	sheet->is_stale = false;
	sheet->cursor = stage->place.cursor;
}

void sheet_refresh(struct sheet *sheet, int width, int height)
{
	bool is_new =
		job_is_done(sheet->window.fetch) && (sheet->question.table->flags & TABLE_SMALL);

	sheet->chart_height = chart_height(&sheet->chart, sheet->stage, width, height);
	height -= sheet->chart_height;
	if (is_pivot(sheet))
		is_new = pivot_refresh(&sheet->pivot, height - 1);
	else
		window_refresh(&sheet->window, sheet->stage, &sheet->question, height - 1);
	if (sheet->window.has_moved)
		point_at_row(sheet);
	sheet->window.has_moved = false;
	if (is_new || sheet->is_wall_clock != sheet->stage->is_wall_clock || sheet->width != width)
		forget_looks(sheet);
	sheet->is_wall_clock = sheet->stage->is_wall_clock;
	sheet->width = width;
	load(sheet);
	if (sheet->chart_height)
		chart_refresh(&sheet->chart, sheet->stage, &sheet->question);
}

void sheet_move(struct sheet *sheet, enum action action, int page)
{
	struct window *window = &sheet->window;
	int *current = is_pivot(sheet) ? &sheet->pivot.current : &window->current;
	int count = is_pivot(sheet) ? pivot_count(&sheet->pivot) : window_count(window);

	sheet->chart.bucket = NO_BUCKET;
	page -= sheet->chart_height;
	if (!is_pivot(sheet) && ((action == ACT_FIRST && !window->has_start) ||
				 (action == ACT_LAST && !window->has_end))) {
		window_jump(window, sheet->stage, &sheet->question, action == ACT_LAST);
		return;
	}
	*current = CLAMP(*current + action_step(action, page), 0, MAX(count - 1, 0));
	point_at_row(sheet);
}

void sheet_search(struct sheet *sheet, const char *text, int direction)
{
	if (!is_pivot(sheet))
		window_search(&sheet->window, sheet->stage, &sheet->question, text, direction);
	else if (pivot_search(&sheet->pivot, sheet->stage->store, text, direction))
		point_at_row(sheet);
	else
		stage_say(sheet->stage, "No group matches '%s'.", text);
}

void sheet_format(const struct sheet *sheet, const struct column *column, const int64_t *row,
		  GString *out)
{
	g_autoptr(GString) scratch = g_string_new(NULL);
	struct value value =
		column_value(sheet->stage->store, column, row, NOTATION_PLAIN, scratch);

	if (value.type == VALUE_INT && column->unit == UNIT_TIME)
		g_string_append(out, stage_time(sheet->stage, value.integer,
						sheet->width >= 140 ? 1 : MICROSECOND, false)
					     .text);
	else
		value_format(out, value, column->unit);
}

static char *format_key(const struct sheet *sheet, const struct group_row *group)
{
	GString *text = g_string_new(NULL);

	g_string_append_printf(text, "%*s", (int)group->depth * 2, "");
	if (!pivot_is_leaf(&sheet->pivot, group))
		g_string_append(text, pivot_is_folded(&sheet->pivot, group) ? "▸ " : "▾ ");
	else if (group->depth)
		g_string_append(text, "  ");
	pivot_key_text(&sheet->pivot, sheet->stage->store, group, (size_t)group->depth, text);
	return g_string_free(text, FALSE);
}

static char *const *cells_of(struct sheet *sheet, const int64_t *row)
{
	int64_t key =
		(int64_t)hash_step(hash_step(0, (uint64_t)row[SLOT_TS]), (uint64_t)row[SLOT_ID]);
	char **cells = g_hash_table_lookup(sheet->texts, &key);

	if (!cells) {
		cells = g_new0(char *, sheet->columns->len + 1);
		for (guint i = 0; i < sheet->columns->len; i++) {
			GString *text = g_string_new(NULL);

			sheet_format(sheet, columns_at(sheet->columns, i)->column, row, text);
			if (text->len > MAX_CELL_BYTES)
				g_string_truncate(text, (size_t)(g_utf8_prev_char(text->str +
										  MAX_CELL_BYTES) -
								 text->str));
			cells[i] = g_string_free(text, FALSE);
		}
		g_hash_table_insert(sheet->texts, g_memdup2(&key, sizeof key), cells);
	}
	if (is_pivot(sheet)) {
		g_free(cells[0]);
		cells[0] = format_key(sheet, (const struct group_row *)row);
	}
	return cells;
}

/* A pivot shows all its keys in one column, as a tree. */
static void choose_columns(struct sheet *sheet)
{
	const struct table *table = sheet_table(sheet);
	g_autoptr(GString) title = g_string_new(NULL);

	sheet->columns = columns_choose(table, sheet->pivot.key_count, sheet->column_names,
					catalog_count(stage_catalog(sheet->stage), ROWS_HOSTS) > 1);
	if (!is_pivot(sheet))
		return;
	for (guint i = 0; i < sheet->pivot.key_count; i++) {
		const struct column *key = columns_at(sheet->columns, i)->column;

		g_string_append_printf(title, "%s%s", i ? ", " : "",
				       g_str_equal(key->name, "comm") ? "program"
				       : g_str_equal(key->name, "thread")
					       ? key->name
					       : columns_at(sheet->columns, i)->title);
	}
	g_array_remove_range(sheet->columns, 1, (guint)sheet->pivot.key_count - 1);
	*columns_at(sheet->columns, 0) =
		(struct shown_column){ table->columns, g_intern_string(title->str), RANK_ESSENTIAL,
				       canvas_measure(title->str), .is_text = true };
}

static void say_why_empty(const struct sheet *sheet, struct canvas canvas)
{
	const struct question *question = &sheet->question;
	g_autofree char *advice =
		needs_explain(stage_catalog(sheet->stage), question->table->needs);
	bool is_narrowed = question->where || question->text || question->scan.threads ||
			   question->scan.to < FOREVER;
	const char *text = advice        ? advice
			   : is_narrowed ? "No rows here. x clears the selection and the filters."
					 : "The trace has none.";

	if (sheet_error(sheet))
		text = sheet_error(sheet);
	else if (sheet->pivot.job || sheet->window.fetch)
		text = "Reading… Esc cancels.";
	draw_notice(canvas, text);
}

void sheet_draw(struct sheet *sheet, struct canvas canvas, bool has_focus)
{
	int top = is_pivot(sheet) ? sheet->pivot.top : sheet->window.top;
	struct order order = sheet_order(sheet);
	const int64_t *row;

	if (!row_at(sheet, 0) || sheet_error(sheet)) {
		say_why_empty(sheet, canvas);
		return;
	}
	chart_draw(&sheet->chart, sheet->stage,
		   canvas_part(canvas, 0, 0, canvas.width, sheet->chart_height));
	canvas = canvas_part(canvas, 0, sheet->chart_height, canvas.width, canvas.height);
	has_focus &= sheet->chart.bucket == NO_BUCKET;
	if (!sheet->columns)
		choose_columns(sheet);
	if (g_hash_table_size(sheet->texts) > MAX_FORMATTED_ROWS)
		g_hash_table_remove_all(sheet->texts);
	for (int y = 1; y < canvas.height && (row = row_at(sheet, top + y - 1)); y++)
		columns_measure(sheet->columns, cells_of(sheet, row));
	columns_fit(sheet->columns, canvas.width, order.column);
	columns_draw_header(sheet->columns, order.column, order.descending, canvas_line(canvas, 0));
	for (int y = 1; y < canvas.height && (row = row_at(sheet, top + y - 1)); y++)
		columns_draw_row(sheet->columns, cells_of(sheet, row), row == sheet_current(sheet),
				 has_focus, canvas_line(canvas, y));
}
