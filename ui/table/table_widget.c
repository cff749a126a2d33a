#include "ui/table/table_widget.h"

#include "report/doctor.h"
#include "ui/widgets/strip.h"

#define MAX_FORMATTED_ROWS 2048
#define MAX_CELL_BYTES 1024

struct table_widget *table_widget_new(struct ui_state *ui, struct table_query query,
				      const char *column_names)
{
	struct table_widget *widget = g_new0(struct table_widget, 1);

	*widget = (struct table_widget){ ui, query, g_strdup(column_names), .is_stale = true,
					 .chart.bucket = NO_BUCKET };
	widget->texts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
					      (GDestroyNotify)g_strfreev);
	return widget;
}

static void forget_looks(struct table_widget *widget)
{
	g_clear_pointer(&widget->columns, g_array_unref);
	g_hash_table_remove_all(widget->texts);
}

void table_widget_reload(struct table_widget *widget)
{
	forget_looks(widget);
	row_cache_clear(&widget->cache);
	pivot_clear(&widget->pivot);
	chart_clear(&widget->chart);
	widget->is_stale = true;
}

void table_widget_change_columns(struct table_widget *widget, const char *changes)
{
	g_autofree char *old = widget->column_names;

	widget->column_names = old ? g_strjoin(",", old, changes, NULL) : g_strdup(changes);
	forget_looks(widget);
}

void table_widget_free(struct table_widget *widget)
{
	table_widget_reload(widget);
	table_query_clear(&widget->query);
	g_hash_table_unref(widget->texts);
	g_free(widget->column_names);
	g_free(widget);
}

static bool is_pivot(const struct table_widget *widget)
{
	return table_query_is_pivot(&widget->query);
}

const struct table *table_widget_table(const struct table_widget *widget)
{
	if (!is_pivot(widget))
		return widget->query.table;
	return widget->pivot.groups ? &widget->pivot.groups->table : NULL;
}

struct order table_widget_order(const struct table_widget *widget)
{
	const struct table *table = table_widget_table(widget);
	struct order order = table ? table_query_order(&widget->query, table) : (struct order){ 0 };

	if (table && !order.column)
		order.column = table_column(table, "ts", NULL);
	return order;
}

static bool is_in_time_order(const struct table_widget *widget)
{
	struct order order = table_widget_order(widget);

	return !is_pivot(widget) && !(widget->query.table->flags & TABLE_FOLLOWS_VIEW) &&
	       order.column && order.column->slot == SLOT_TS && !order.descending;
}

static const int64_t *row_at(const struct table_widget *widget, int index)
{
	return is_pivot(widget) ? (const int64_t *)pivot_line(&widget->pivot, index)
				: row_cache_row(&widget->cache, index);
}

const int64_t *table_widget_current(const struct table_widget *widget)
{
	return row_at(widget, is_pivot(widget) ? widget->pivot.current : widget->cache.current);
}

const char *table_widget_error(const struct table_widget *widget)
{
	return is_pivot(widget) ? widget->pivot.error : widget->cache.error;
}

void table_widget_sort(struct table_widget *widget, struct order order)
{
	g_autofree char *text = g_strconcat(order.descending ? "-" : "+", order.column->name, NULL);

	table_query_set(&widget->query.sort, text);
	if (is_pivot(widget))
		pivot_load(&widget->pivot, widget->ui, &widget->query, true);
	else if (is_in_time_order(widget))
		row_cache_go(&widget->cache, widget->ui, &widget->query, GO_CURSOR);
	else
		row_cache_jump(&widget->cache, widget->ui, &widget->query, false);
}

static void point_at_row(struct table_widget *widget)
{
	const int64_t *row = table_widget_current(widget);
	struct ui_state *ui = widget->ui;
	unsigned flags = widget->query.table->flags;

	if (!row)
		return;
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), row[SLOT_THREAD]);
	/* Leave the cursor if it is already inside a summary row, such as a thread's whole life. */
	bool is_here = (flags & TABLE_SMALL) && ui->place.cursor >= row[SLOT_TS] &&
		       ui->place.cursor - row[SLOT_TS] < dur_extent(row[SLOT_DUR]);

	if (!(flags & (TABLE_TIMELESS | TABLE_FOLLOWS_VIEW)) && !is_here)
		ui_set_cursor(ui, MAX(row[SLOT_TS], widget->query.scan.from));
	if (thread && !(thread->flags & THREAD_IDLE))
		ui->place.thread = thread->id;
	widget->cursor = ui->place.cursor;
}

static void load(struct table_widget *widget)
{
	struct ui_state *ui = widget->ui;
	bool has_grown =
		widget->generation != ui->generation && !widget->pivot.job && !widget->cache.fetch;

	widget->is_stale |= table_query_follow(&widget->query, ui);
	if (is_pivot(widget) && (widget->is_stale || has_grown))
		pivot_load(&widget->pivot, ui, &widget->query, false);
	else if (widget->is_stale && !is_in_time_order(widget) && !widget->cache.rows &&
		 !widget->leaves_cursor)
		row_cache_jump(&widget->cache, ui, &widget->query, false);
	else if (widget->is_stale)
		row_cache_go(&widget->cache, ui, &widget->query,
			     is_in_time_order(widget) ? GO_CURSOR : GO_FIRST);
	else if (has_grown)
		row_cache_go(&widget->cache, ui, &widget->query, GO_STAY);
	else if (is_in_time_order(widget) && widget->cursor != ui->place.cursor)
		row_cache_follow_cursor(&widget->cache, ui, &widget->query);
	if (widget->is_stale || has_grown) {
		widget->generation = ui->generation;
		widget->chart.is_stale = true;
		widget->chart.bucket = NO_BUCKET;
	}
	widget->is_stale = widget->leaves_cursor = false;
	widget->cursor = ui->place.cursor;
}

void table_widget_refresh(struct table_widget *widget, int width, int height)
{
	bool is_new =
		job_is_done(widget->cache.fetch) && (widget->query.table->flags & TABLE_SMALL);

	widget->chart_height = chart_height(&widget->chart, widget->ui, width, height);
	height -= widget->chart_height;
	if (is_pivot(widget))
		is_new = pivot_refresh(&widget->pivot, height - 1);
	else
		row_cache_refresh(&widget->cache, widget->ui, &widget->query, height - 1);
	if (widget->cache.has_moved)
		point_at_row(widget);
	widget->cache.has_moved = false;
	if (is_new || widget->is_wall_clock != widget->ui->is_wall_clock || widget->width != width)
		forget_looks(widget);
	widget->is_wall_clock = widget->ui->is_wall_clock;
	widget->width = width;
	load(widget);
	if (widget->chart_height)
		chart_refresh(&widget->chart, widget->ui, &widget->query);
}

void table_widget_move(struct table_widget *widget, enum action action, int page)
{
	struct row_cache *cache = &widget->cache;
	int *current = is_pivot(widget) ? &widget->pivot.current : &cache->current;
	int count = is_pivot(widget) ? pivot_count(&widget->pivot) : row_cache_count(cache);

	widget->chart.bucket = NO_BUCKET;
	page -= widget->chart_height;
	if (!is_pivot(widget) && ((action == ACT_FIRST && !cache->has_start) ||
				  (action == ACT_LAST && !cache->has_end))) {
		row_cache_jump(cache, widget->ui, &widget->query, action == ACT_LAST);
		return;
	}
	*current = CLAMP(*current + action_step(action, page), 0, MAX(count - 1, 0));
	point_at_row(widget);
}

void table_widget_search(struct table_widget *widget, const char *text, int direction)
{
	if (!is_pivot(widget))
		row_cache_search(&widget->cache, widget->ui, &widget->query, text, direction);
	else if (pivot_search(&widget->pivot, widget->ui->store, text, direction))
		point_at_row(widget);
	else
		ui_say(widget->ui, "No group matches '%s'.", text);
}

void table_widget_format(const struct table_widget *widget, const struct column *column,
			 const int64_t *row, GString *out)
{
	g_autoptr(GString) scratch = g_string_new(NULL);
	struct value value = column_value(widget->ui->store, column, row, NOTATION_PLAIN, scratch);

	if (value.type == VALUE_INT && column->unit == UNIT_TIME)
		g_string_append(out, ui_time(widget->ui, value.integer,
					     widget->width >= 140 ? 1 : MICROSECOND, false)
					     .text);
	else
		value_format(out, value, column->unit);
}

static char *format_key(const struct table_widget *widget, const struct group_row *group)
{
	GString *text = g_string_new(NULL);

	g_string_append_printf(text, "%*s", (int)group->depth * 2, "");
	if (!pivot_is_leaf(&widget->pivot, group))
		g_string_append(text, pivot_is_folded(&widget->pivot, group) ? "▸ " : "▾ ");
	else if (group->depth)
		g_string_append(text, "  ");
	pivot_key_text(&widget->pivot, widget->ui->store, group, (size_t)group->depth, text);
	return g_string_free(text, FALSE);
}

static char *const *cells_of(struct table_widget *widget, const int64_t *row)
{
	int64_t key =
		(int64_t)hash_step(hash_step(0, (uint64_t)row[SLOT_TS]), (uint64_t)row[SLOT_ID]);
	char **cells = g_hash_table_lookup(widget->texts, &key);

	if (!cells) {
		cells = g_new0(char *, widget->columns->len + 1);
		for (guint i = 0; i < widget->columns->len; i++) {
			GString *text = g_string_new(NULL);

			table_widget_format(widget, columns_at(widget->columns, i)->column, row,
					    text);
			if (text->len > MAX_CELL_BYTES)
				g_string_truncate(text, (size_t)(g_utf8_prev_char(text->str +
										  MAX_CELL_BYTES) -
								 text->str));
			cells[i] = g_string_free(text, FALSE);
		}
		g_hash_table_insert(widget->texts, g_memdup2(&key, sizeof key), cells);
	}
	if (is_pivot(widget)) {
		g_free(cells[0]);
		cells[0] = format_key(widget, (const struct group_row *)row);
	}
	return cells;
}

/* A pivot shows all its keys in one column, as a tree. */
static void choose_columns(struct table_widget *widget)
{
	const struct table *table = table_widget_table(widget);
	g_autoptr(GString) title = g_string_new(NULL);

	widget->columns = columns_choose(table, widget->pivot.key_count, widget->column_names,
					 catalog_count(ui_catalog(widget->ui), ROWS_HOSTS) > 1);
	if (!is_pivot(widget))
		return;
	for (guint i = 0; i < widget->pivot.key_count; i++) {
		const struct column *key = columns_at(widget->columns, i)->column;

		g_string_append_printf(title, "%s%s", i ? ", " : "",
				       g_str_equal(key->name, "comm") ? "program"
				       : g_str_equal(key->name, "thread")
					       ? key->name
					       : columns_at(widget->columns, i)->title);
	}
	g_array_remove_range(widget->columns, 1, (guint)widget->pivot.key_count - 1);
	*columns_at(widget->columns, 0) =
		(struct shown_column){ table->columns, g_intern_string(title->str), RANK_ESSENTIAL,
				       canvas_measure(title->str), .is_text = true };
}

static void say_why_empty(const struct table_widget *widget, struct canvas canvas)
{
	const struct table_query *query = &widget->query;
	g_autofree char *advice = doctor_explain_table(widget->ui->store, query->table);
	bool is_narrowed =
		query->where || query->text || query->scan.threads || query->scan.to < FOREVER;
	const char *text = advice        ? advice
			   : is_narrowed ? "No rows here. x clears the selection and the filters."
					 : "The trace has none.";

	if (table_widget_error(widget))
		text = table_widget_error(widget);
	else if (widget->pivot.job || widget->cache.fetch)
		text = "Reading… Esc cancels.";
	draw_notice(canvas, text);
}

void table_widget_draw(struct table_widget *widget, struct canvas canvas, bool has_focus)
{
	int top = is_pivot(widget) ? widget->pivot.top : widget->cache.top;
	struct order order = table_widget_order(widget);
	const int64_t *row;

	if (!row_at(widget, 0) || table_widget_error(widget)) {
		say_why_empty(widget, canvas);
		return;
	}
	chart_draw(&widget->chart, widget->ui,
		   canvas_part(canvas, 0, 0, canvas.width, widget->chart_height));
	canvas = canvas_part(canvas, 0, widget->chart_height, canvas.width, canvas.height);
	has_focus &= widget->chart.bucket == NO_BUCKET;
	if (!widget->columns)
		choose_columns(widget);
	if (g_hash_table_size(widget->texts) > MAX_FORMATTED_ROWS)
		g_hash_table_remove_all(widget->texts);
	for (int y = 1; y < canvas.height && (row = row_at(widget, top + y - 1)); y++)
		columns_measure(widget->columns, cells_of(widget, row));
	columns_fit(widget->columns, canvas.width, order.column);
	columns_draw_header(widget->columns, order.column, order.descending,
			    canvas_line(canvas, 0));
	for (int y = 1; y < canvas.height && (row = row_at(widget, top + y - 1)); y++)
		columns_draw_row(widget->columns, cells_of(widget, row),
				 row == table_widget_current(widget), has_focus,
				 canvas_line(canvas, y));
}
