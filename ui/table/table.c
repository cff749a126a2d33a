#include "ui/table/table.h"

#include "base/error.h"
#include "query/sql/sql.h"
#include "tables/list.h"
#include "ui/table/table_commands.h"
#include "ui/widgets/menu_items.h"
#include "ui/widgets/strip.h"

#define MAX_RESULT_ROWS 100000

struct sql_job {
	struct job job;
	const char *sql;
	struct rowset *result;
};

static void run_sql(struct job *job, struct store *store)
{
	struct sql_job *own = (struct sql_job *)job;
	struct scan scan = scan_all();

	scan.progress = &job->progress;
	own->result = sql_collect(store, &scan, own->sql, MAX_RESULT_ROWS, &job->error);
}

static void clear_sql(struct job *job)
{
	rowset_unref(((struct sql_job *)job)->result);
}

static void start_sql(struct table_view *own)
{
	own->sql_job = g_new0(struct sql_job, 1);
	*own->sql_job = (struct sql_job){ { run_sql, clear_sql }, own->preset.sql };
	ui_submit(own->view.ui, QUEUE_SLOW, &own->sql_job->job);
}

/* Takes ownership of `result`, which is NULL unless the table is an SQL result. */
static void add_first_widget(struct table_view *own, const struct table *table,
			     struct rowset *result)
{
	struct table_query query = { table, result };
	g_autoptr(GError) error = NULL;

	if (!table_query_from_preset(&query, &own->preset, &error)) {
		own->error = g_strdup(error->message);
		table_query_clear(&query);
		return;
	}
	struct table_widget *widget = table_widget_new(own->view.ui, query, own->preset.columns);

	for (enum chart_kind kind = 0; kind < CHART_KINDS; kind++)
		if (g_strcmp0(own->preset.chart, chart_names[kind]) == 0)
			widget->chart.kind = kind;
	widget->chart.is_asked_for = !own->preset.tab;
	widget->leaves_cursor = own->has_changed_store;
	g_ptr_array_add(own->widgets, widget);
}

static void take_sql(struct table_view *own)
{
	struct sql_job *job = g_steal_pointer(&own->sql_job);

	if (job->job.error) {
		own->error = g_strdup(error_is(job->job.error, ERROR_CANCELLED)
					      ? "Cancelled."
					      : job->job.error->message);
	} else {
		if (job->result->rows->len == MAX_RESULT_ROWS)
			ui_say(own->view.ui,
			       "Only the first %s rows are shown; 'ttop sql' prints all.",
			       format_count(MAX_RESULT_ROWS).text);
		add_first_widget(own, &job->result->table, rowset_ref(job->result));
	}
	job_drop(job);
}

static void refresh(struct view *view)
{
	struct table_view *own = (struct table_view *)view;

	save_refresh(view->ui, &own->save_job);
	if (own->preset.sql && !own->sql_job && !own->error && !top_widget(own))
		start_sql(own);
	if (job_is_done(own->sql_job))
		take_sql(own);
	if (top_widget(own))
		table_widget_refresh(top_widget(own), view->width, view->height);
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct table_view *own = (const struct table_view *)view;

	if (top_widget(own))
		table_widget_draw(top_widget(own), canvas, view->has_focus);
	else
		canvas_text(canvas, 2, 1, own->error ? own->error : "Running… Esc cancels.",
			    own->error ? INK_READY : INK_DIM);
}

static bool is_amount(enum unit unit)
{
	return unit == UNIT_COUNT || unit == UNIT_DURATION || unit == UNIT_BYTES ||
	       unit == UNIT_PERCENT;
}

static void sort_by_neighbour(struct table_widget *widget, int step)
{
	const GArray *columns = widget->columns;
	int count = columns ? (int)columns->len : 0, at = step > 0 ? -1 : count;

	for (int i = 0; i < count; i++)
		at = columns_at(columns, (guint)i)->column == table_widget_order(widget).column
			     ? i
			     : at;
	for (int tries = 0; tries < count; tries++) {
		at = (at + step + count) % count;
		const struct shown_column *shown = columns_at(columns, (guint)at);

		if (shown->width && shown->column->kind != CELL_TEXT) {
			table_widget_sort(widget, (struct order){ shown->column,
								  is_amount(shown->column->unit) });
			return;
		}
	}
}

static void group_by_sorted(struct table_view *own, const struct table_widget *widget)
{
	const struct column *column = table_widget_order(widget).column;

	if (table_query_is_pivot(&widget->query))
		table_command(&own->view, "group", "");
	else if (column &&
		 (column->unit == UNIT_TEXT || column->unit == UNIT_NUMBER ||
		  column->unit == UNIT_RESULT) &&
		 column->name[0] != '#')
		table_command(&own->view, "group", column->name);
	else
		ui_post_request(own->view.ui, REQUEST_PROMPT, "group ");
}

/* Adds a widget with the rows of a group, greatest first. */
static void drill(struct table_view *own, const struct table_widget *widget,
		  const struct group_row *group)
{
	struct table_query query = table_query_copy(&widget->query);
	const struct column *lead = query.grouping.lead;
	g_autoptr(GString) name = g_string_new(query.matches_name);
	g_autofree char *sort = lead ? g_strconcat("-", lead->name, NULL) : NULL;

	for (size_t i = 0; i <= (size_t)group->depth; i++) {
		const struct column *key = query.grouping.keys[i];

		g_string_append(name, name->len ? ", " : "");
		pivot_key_text(&widget->pivot, widget->ui->store, group, i, name);
		if (key->kind == CELL_TEXT && group->keys[i] != NONE)
			table_query_set(&query.text, g_array_index(widget->pivot.groups->pool,
								   struct value, group->keys[i])
							     .text);
		else if (key->kind != CELL_TEXT && query.match_count < G_N_ELEMENTS(query.matches))
			query.matches[query.match_count++] = (struct match){ key, group->keys[i] };
	}
	query.grouping.key_count = 0;
	table_query_set(&query.matches_name, name->str);
	table_query_set(&query.sort, sort);
	g_ptr_array_add(own->widgets, table_widget_new(widget->ui, query, widget->column_names));
}

/* Adds a widget with the rows of the histogram's chosen bucket. */
static void drill_bucket(struct table_view *own, const struct table_widget *widget)
{
	struct table_query query = table_query_copy(&widget->query);
	const char *name = widget->chart.shown->measure->name;
	g_autoptr(GString) label = g_string_new(query.matches_name);
	g_autofree char *sort = g_strconcat("-", name, NULL);
	g_autofree char *where = g_strdup_printf(
		"(%s) AND \"%s\" >= %" PRId64 " AND \"%s\" < %" PRId64,
		query.where ? query.where : "1", name, bucket_floor(widget->chart.bucket), name,
		bucket_floor(widget->chart.bucket + 1));

	chart_describe_bucket(&widget->chart, g_string_append(label, label->len ? ", " : ""));
	query.grouping.key_count = 0;
	table_query_set(&query.matches_name, label->str);
	table_query_set(&query.where, where);
	table_query_set(&query.own_where, where);
	table_query_set(&query.sort, sort);
	g_ptr_array_add(own->widgets, table_widget_new(widget->ui, query, widget->column_names));
}

static void show_on_timeline(const struct table_widget *widget, const int64_t *row)
{
	struct ui_state *ui = widget->ui;
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), row[SLOT_THREAD]);
	int64_t extent = dur_extent(row[SLOT_DUR]);

	ui_remember(ui);
	if (thread && !(thread->flags & THREAD_IDLE))
		ui->place.thread = thread->id;
	if (!(widget->query.table->flags & (TABLE_TIMELESS | TABLE_FOLLOWS_VIEW))) {
		int64_t around = extent ? extent / 2 : 50 * MICROSECOND;

		ui_frame(ui,
			 (struct range){ row[SLOT_TS] - around, row[SLOT_TS] + extent + around });
		ui_set_cursor(ui, row[SLOT_TS]);
	}
	ui_post_request(ui, REQUEST_TIMELINE, NULL);
}

static bool select_row(const struct table_widget *widget)
{
	const int64_t *row = table_widget_current(widget);

	if (!row || widget->query.table->flags & TABLE_TIMELESS || !dur_extent(row[SLOT_DUR]))
		return false;
	ui_remember(widget->ui);
	widget->ui->anchor = NONE;
	widget->ui->place.selection =
		(struct range){ row[SLOT_TS], row[SLOT_TS] + dur_extent(row[SLOT_DUR]) };
	return true;
}

static bool is_on_request(const struct table_widget *widget)
{
	return widget && widget->query.table == &table_requests &&
	       !table_query_is_pivot(&widget->query);
}

static void open_row(struct table_view *own, struct table_widget *widget)
{
	const int64_t *row = table_widget_current(widget);
	const struct group_row *group = (const struct group_row *)row;

	if (table_widget_error(widget)) {
		table_widget_reload(widget);
	} else if (widget->chart.bucket != NO_BUCKET) {
		drill_bucket(own, widget);
	} else if (is_on_request(widget) && select_row(widget)) {
		widget->ui->place.thread = row[SLOT_THREAD];
		ui_set_cursor(widget->ui, row[SLOT_TS]);
		widget->cursor = widget->ui->place.cursor;
		ui_post_request(widget->ui, REQUEST_PATH, NULL);
	} else if (row && !table_query_is_pivot(&widget->query)) {
		show_on_timeline(widget, row);
		widget->cursor = widget->ui->place.cursor;
	} else if (row && pivot_is_folded(&widget->pivot, group)) {
		pivot_toggle(&widget->pivot);
	} else if (row) {
		drill(own, widget, group);
	}
}

static void show_whole_row(const struct table_widget *widget, const int64_t *row)
{
	g_autoptr(GString) page = g_string_new(NULL);

	g_string_printf(page, "A row of %s", widget->query.table->name);
	for (const struct column *column = widget->query.table->columns; column->name; column++) {
		g_string_append_printf(page, "\n%-16s  ", column->name);
		table_widget_format(widget, column, row, page);
	}
	ui_post_request(widget->ui, REQUEST_PAGE, page->str);
}

static bool go_back(struct table_view *own)
{
	if (own->widgets->len < 2)
		return false;
	g_ptr_array_set_size(own->widgets, (int)own->widgets->len - 1);
	return true;
}

static bool act_on_pane(struct table_view *own, struct table_widget *widget, enum action action)
{
	switch (action) {
	case ACT_LEFT:
	case ACT_RIGHT:
		return widget->chart_height &&
		       chart_step(&widget->chart, action == ACT_LEFT ? -1 : 1);
	case ACT_CHART:
		return table_command(&own->view, "chart", "");
	case ACT_COLUMNS:
		ui_post_request(own->view.ui, REQUEST_COMMAND, "columns");
		return true;
	case ACT_SAVE:
		ui_post_request(own->view.ui, REQUEST_PROMPT, "save ");
		return true;
	case ACT_SELECT_INTERVAL:
		return select_row(widget);
	default:
		return action == ACT_BACK && go_back(own);
	}
}

static int rows_to(const struct view *view, int y)
{
	const struct table_widget *widget = top_widget((const struct table_view *)view);

	if (!widget || y <= widget->chart_height)
		return 0;
	return y - widget->chart_height - 1 +
	       (table_query_is_pivot(&widget->query) ? widget->pivot.top - widget->pivot.current
						     : widget->cache.top - widget->cache.current);
}

static bool act(struct view *view, enum action action)
{
	struct table_view *own = (struct table_view *)view;
	struct table_widget *widget = top_widget(own);

	if (!widget)
		return false;
	bool is_pivot = table_query_is_pivot(&widget->query);
	struct order order = table_widget_order(widget);

	if (action_step(action, 1))
		table_widget_move(widget, action, view->height - 1);
	else if (action == ACT_SORT_NEXT || action == ACT_SORT_PREVIOUS)
		sort_by_neighbour(widget, action == ACT_SORT_NEXT ? 1 : -1);
	else if (action == ACT_REVERSE && order.column)
		table_widget_sort(widget, (struct order){ order.column, !order.descending });
	else if (action == ACT_GROUP)
		group_by_sorted(own, widget);
	else if (action == ACT_OPEN)
		open_row(own, widget);
	else if (action == ACT_FOLD && is_pivot)
		pivot_toggle(&widget->pivot);
	else if (action == ACT_FOLD && table_widget_current(widget))
		show_whole_row(widget, table_widget_current(widget));
	else if (action == ACT_FOLD_ALL && is_pivot)
		pivot_toggle_all(&widget->pivot);
	else
		return act_on_pane(own, widget, action);
	return true;
}

static void title(struct view *view, GString *out)
{
	const struct table_view *own = (const struct table_view *)view;
	const struct table_query *query = top_widget(own) ? &top_widget(own)->query : NULL;

	g_string_append(out, own->preset.name);
	if (!query)
		return;
	const char *parts[] = { query->matches_name, query->where, query->text };
	struct range range = { query->scan.from, query->scan.to };

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		if (parts[i] && g_strcmp0(parts[i], query->own_where) != 0)
			g_string_append_printf(out, i == 2 ? " · matching '%s'" : " · %s",
					       parts[i]);
	if (query->table == &table_critical_path)
		range = ui_path_range(view->ui);
	else if (range.to == FOREVER)
		range = (struct range){ 0, 0 };
	if (!(query->table->flags & TABLE_TIMELESS))
		ui_describe_scope(view->ui, range, !(query->table->flags & TABLE_THREADLESS), out);
}

static const struct shown_column *find_shown(const struct table_widget *widget,
					     const struct column *column)
{
	for (guint i = 0; widget->columns && i < widget->columns->len; i++)
		if (columns_at(widget->columns, i)->column == column)
			return columns_at(widget->columns, i);
	return NULL;
}

/*
 * Leaves the first detail line to the timeline. The second gets the cells that did not fit the row.
 */
static void describe(struct view *view, GString *what G_GNUC_UNUSED, GString *why)
{
	const struct table_widget *widget = top_widget((const struct table_view *)view);
	const int64_t *row = widget ? table_widget_current(widget) : NULL;
	g_autoptr(GString) cell = g_string_new(NULL);
	g_autoptr(GString) rest = g_string_new(NULL);

	for (const struct column *column = row ? table_widget_table(widget)->columns : NULL;
	     column && column->name; column++) {
		bool is_key =
			table_query_is_pivot(&widget->query) &&
			column < table_widget_table(widget)->columns + widget->pivot.key_count;

		const struct shown_column *shown =
			find_shown(widget, is_key ? table_widget_table(widget)->columns : column);

		if (!shown || shown->width >= shown->natural)
			continue;
		table_widget_format(widget, column, row, g_string_truncate(cell, 0));
		if (cell->len && column->unit == UNIT_TEXT && column->rank <= RANK_USEFUL)
			g_string_append_printf(why, "%s  ", cell->str);
		else if (cell->len)
			g_string_append_printf(rest, "%s %s  ",
					       column->title ? column->title : column->name,
					       cell->str);
	}
	g_string_append(why, rest->str);
}

static void draw_hints(struct view *view, struct canvas line)
{
	const struct table_view *own = (const struct table_view *)view;
	bool is_pivot = top_widget(own) && table_query_is_pivot(&top_widget(own)->query);
	g_autoptr(GString) hints =
		g_string_new(is_pivot                         ? "Enter open  "
			     : is_on_request(top_widget(own)) ? "Enter path  "
							      : "Enter timeline  ");

	g_string_append(hints, table_view_table(view) == &table_requests ||
					       table_view_table(view) == &table_spans
				       ? "y compare  "
				       : "y why  ");

	if (own->widgets->len > 1)
		g_string_append(hints, "Esc back  ");

	g_string_append_printf(hints,
			       "</> sort  \\ filter  %s  C chart  o columns  S save  i only  / "
			       "search  O maximise  Tab pane  ? help",
			       is_pivot ? "Space fold  p ungroup" : "p group  Space row");
	draw_hint_line(line, NULL, hints->str);
}

static void search(struct view *view, const char *text, int direction, bool is_new G_GNUC_UNUSED)
{
	struct table_widget *widget = top_widget((const struct table_view *)view);

	if (widget)
		table_widget_search(widget, text, direction);
}

static bool current_row(struct view *view, struct pointed *row)
{
	const struct table_widget *widget = top_widget((const struct table_view *)view);
	const struct head *head = widget ? (const struct head *)table_widget_current(widget) : NULL;

	if (!head || widget->query.table->flags & TABLE_TIMELESS)
		return false;
	/* An SQL result lives no longer than its view, and has nothing special to explain. */
	*row = (struct pointed){ *head, widget->query.result ? NULL : widget->query.table,
				 widget->query.table == &table_threads ||
					 widget->query.table == &table_usage };
	return true;
}

/* With a blank line below its last row. A chart takes any room. */
static int wanted_height(struct view *view)
{
	const struct table_widget *widget = top_widget((const struct table_view *)view);

	if (!widget || widget->chart.kind != CHART_NONE || !table_widget_current(widget))
		return 0;
	if (table_query_is_pivot(&widget->query))
		return pivot_count(&widget->pivot) + 2;
	return widget->cache.has_start && widget->cache.has_end
		       ? row_cache_count(&widget->cache) + 2
		       : 0;
}

/* Names leave out the first word if they share it with the table on show. */
static void siblings(struct view *view, GString *out)
{
	const char *own = ((const struct table_view *)view)->preset.name;
	size_t word = strcspn(own, " ");

	for (const struct preset *preset = shipped_presets; preset->name; preset++)
		for (const struct preset *next = preset_next(preset);
		     g_str_equal(preset->name, own) && next != preset; next = preset_next(next))
			g_string_append_printf(out, "%s%s", out->len ? " · " : "",
					       next->name + (strncmp(next->name, own, word) == 0 &&
									     next->name[word] == ' '
								     ? word + 1
								     : 0));
}

static void change_store(struct view *view, const struct thread_map *map G_GNUC_UNUSED)
{
	struct table_view *own = (struct table_view *)view;

	/* The widgets above the first match rows by the ids of strings. */
	g_ptr_array_set_size(own->widgets, own->preset.sql ? 0 : (int)MIN(own->widgets->len, 1));
	job_drop(g_steal_pointer(&own->sql_job));
	if (own->preset.sql)
		g_clear_pointer(&own->error, g_free);
	own->has_changed_store = true;
	if (!top_widget(own))
		return;
	table_widget_reload(top_widget(own));
	top_widget(own)->leaves_cursor = true;
}

static void table_view_free(struct view *view)
{
	struct table_view *own = (struct table_view *)view;

	job_drop(own->sql_job);
	g_ptr_array_unref(own->widgets);
	job_drop(own->save_job);
	g_free(own->error);
	g_free(own);
}

GArray *table_view_columns(const struct view *view)
{
	const struct table_widget *widget = top_widget((const struct table_view *)view);
	const struct table *table = widget ? table_widget_table(widget) : NULL;
	GArray *items = menu_items_new();

	for (const struct column *column = table ? table->columns + widget->pivot.key_count : NULL;
	     column && column->name; column++) {
		const struct shown_column *shown = find_shown(widget, column);
		bool is_visible = shown && shown->width;
		g_autofree char *name =
			g_strdup_printf("[%c] %s", is_visible ? 'x' : ' ', column->name);
		g_autofree char *command =
			g_strconcat(is_visible ? "hide " : "show ", column->name, NULL);

		if (column->name[0] != '#')
			menu_items_add(items, name, column->help, command);
	}
	return items;
}

bool is_table_view(const struct view *view)
{
	return view && view->ops->free == table_view_free;
}

const struct table *table_view_table(const struct view *view)
{
	const struct table_widget *widget = top_widget((const struct table_view *)view);

	return widget ? widget->query.table : NULL;
}

struct view *table_view_new(struct ui_state *ui, const struct preset *preset)
{
	static const struct view_ops ops = { refresh,
					     draw,
					     act,
					     table_view_free,
					     title,
					     describe,
					     draw_hints,
					     search,
					     table_filter,
					     table_command,
					     .wanted_height = wanted_height,
					     .rows_to = rows_to,
					     .row = current_row,
					     .siblings = siblings,
					     .change_store = change_store };
	struct table_view *own = g_new0(struct table_view, 1);
	g_autoptr(GError) error = NULL;
	const struct table *table = preset->sql ? NULL : table_find(preset->table, &error);

	*own = (struct table_view){ { &ops, ui },
				    preset_keep(*preset),
				    g_ptr_array_new_with_free_func(
					    (GDestroyNotify)table_widget_free) };
	if (preset->sql)
		start_sql(own);
	else if (table)
		add_first_widget(own, table, NULL);
	else
		own->error = g_strdup(error->message);
	return &own->view;
}
