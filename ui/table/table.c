#include "ui/table/table.h"

#include "base/error.h"
#include "query/sql/sql.h"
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
	stage_submit(own->view.stage, PACE_SLOW, &own->sql_job->job);
}

/* Takes `result`, which is NULL unless the table is one. */
static void add_first_sheet(struct table_view *own, const struct table *table,
			    struct rowset *result)
{
	struct question question = { table, result };
	g_autoptr(GError) error = NULL;

	if (!question_from_preset(&question, &own->preset, &error)) {
		own->error = g_strdup(error->message);
		question_clear(&question);
		return;
	}
	struct sheet *sheet = sheet_new(own->view.stage, question, own->preset.columns);

	for (enum chart_kind kind = 0; kind < CHART_KINDS; kind++)
		if (g_strcmp0(own->preset.chart, chart_names[kind]) == 0)
			sheet->chart.kind = kind;
	sheet->chart.is_asked_for = !own->preset.tab;
	g_ptr_array_add(own->sheets, sheet);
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
			stage_say(own->view.stage,
				  "Only the first %s rows are shown; 'ttop sql' prints all.",
				  format_count(MAX_RESULT_ROWS).text);
		add_first_sheet(own, &job->result->table, rowset_ref(job->result));
	}
	job_drop(job);
}

static void refresh(struct view *view)
{
	struct table_view *own = (struct table_view *)view;

	save_refresh(view->stage, &own->save_job);
	if (job_is_done(own->sql_job))
		take_sql(own);
	if (top_sheet(own))
		sheet_refresh(top_sheet(own), view->width, view->height);
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct table_view *own = (const struct table_view *)view;

	if (top_sheet(own))
		sheet_draw(top_sheet(own), canvas, view->has_focus);
	else
		canvas_text(canvas, 2, 1, own->error ? own->error : "Running… Esc cancels.",
			    own->error ? INK_READY : INK_DIM);
}

static bool is_amount(enum unit unit)
{
	return unit == UNIT_COUNT || unit == UNIT_DURATION || unit == UNIT_BYTES ||
	       unit == UNIT_PERCENT;
}

static void sort_by_neighbour(struct sheet *sheet, int step)
{
	const GArray *columns = sheet->columns;
	int count = columns ? (int)columns->len : 0, at = step > 0 ? -1 : count;

	for (int i = 0; i < count; i++)
		at = columns_at(columns, (guint)i)->column == sheet_order(sheet).column ? i : at;
	for (int tries = 0; tries < count; tries++) {
		at = (at + step + count) % count;
		const struct shown_column *shown = columns_at(columns, (guint)at);

		if (shown->width && shown->column->kind != CELL_TEXT) {
			sheet_sort(sheet,
				   (struct order){ shown->column, is_amount(shown->column->unit) });
			return;
		}
	}
}

static void group_by_sorted(struct table_view *own, const struct sheet *sheet)
{
	const struct column *column = sheet_order(sheet).column;

	if (question_is_pivot(&sheet->question))
		table_command(&own->view, "group", "");
	else if (column &&
		 (column->unit == UNIT_TEXT || column->unit == UNIT_NUMBER ||
		  column->unit == UNIT_RESULT) &&
		 column->name[0] != '#')
		table_command(&own->view, "group", column->name);
	else
		stage_wish(own->view.stage, WISH_PROMPT, "group ");
}

/* Adds a sheet with the rows of a group, greatest first. */
static void drill(struct table_view *own, const struct sheet *sheet, const struct group_row *group)
{
	struct question question = question_copy(&sheet->question);
	const struct column *lead = question.grouping.lead;
	g_autoptr(GString) name = g_string_new(question.matches_name);
	g_autofree char *sort = lead ? g_strconcat("-", lead->name, NULL) : NULL;

	for (size_t i = 0; i <= (size_t)group->depth; i++) {
		const struct column *key = question.grouping.keys[i];

		g_string_append(name, name->len ? ", " : "");
		pivot_key_text(&sheet->pivot, sheet->stage->store, group, i, name);
		if (key->kind == CELL_TEXT && group->keys[i] != NONE)
			question_set(&question.text, g_array_index(sheet->pivot.groups->pool,
								   struct value, group->keys[i])
							     .text);
		else if (key->kind != CELL_TEXT &&
			 question.match_count < G_N_ELEMENTS(question.matches))
			question.matches[question.match_count++] =
				(struct match){ key, group->keys[i] };
	}
	question.grouping.key_count = 0;
	question_set(&question.matches_name, name->str);
	question_set(&question.sort, sort);
	g_ptr_array_add(own->sheets, sheet_new(sheet->stage, question, sheet->column_names));
}

/* Adds a sheet with the rows of the histogram's chosen bucket. */
static void drill_bucket(struct table_view *own, const struct sheet *sheet)
{
	struct question question = question_copy(&sheet->question);
	const char *name = sheet->chart.shown->measure->name;
	g_autoptr(GString) label = g_string_new(question.matches_name);
	g_autofree char *sort = g_strconcat("-", name, NULL);
	g_autofree char *where = g_strdup_printf(
		"(%s) AND \"%s\" >= %" PRId64 " AND \"%s\" < %" PRId64,
		question.where ? question.where : "1", name, bucket_floor(sheet->chart.bucket),
		name, bucket_floor(sheet->chart.bucket + 1));

	chart_describe_bucket(&sheet->chart, g_string_append(label, label->len ? ", " : ""));
	question.grouping.key_count = 0;
	question_set(&question.matches_name, label->str);
	question_set(&question.where, where);
	question_set(&question.own_where, where);
	question_set(&question.sort, sort);
	g_ptr_array_add(own->sheets, sheet_new(sheet->stage, question, sheet->column_names));
}

static void show_on_timeline(const struct sheet *sheet, const int64_t *row)
{
	struct stage *stage = sheet->stage;
	const struct thread_entry *thread = catalog_thread(stage_catalog(stage), row[SLOT_THREAD]);
	int64_t extent = dur_extent(row[SLOT_DUR]);

	stage_remember(stage);
	if (thread && !(thread->flags & THREAD_IDLE))
		stage->place.thread = thread->id;
	if (!(sheet->question.table->flags & (TABLE_TIMELESS | TABLE_FOLLOWS_VIEW))) {
		int64_t around = extent ? extent / 2 : 50 * MICROSECOND;

		stage_frame(stage, (struct range){ row[SLOT_TS] - around,
						   row[SLOT_TS] + extent + around });
		stage_set_cursor(stage, row[SLOT_TS]);
	}
	stage_wish(stage, WISH_TIMELINE, NULL);
}

static void open_row(struct table_view *own, struct sheet *sheet)
{
	const int64_t *row = sheet_current(sheet);
	const struct group_row *group = (const struct group_row *)row;

	if (sheet_error(sheet)) {
		sheet_reload(sheet);
	} else if (sheet->chart.bucket != NO_BUCKET) {
		drill_bucket(own, sheet);
	} else if (row && !question_is_pivot(&sheet->question)) {
		show_on_timeline(sheet, row);
		sheet->cursor = sheet->stage->place.cursor;
	} else if (row && pivot_is_folded(&sheet->pivot, group)) {
		pivot_toggle(&sheet->pivot);
	} else if (row) {
		drill(own, sheet, group);
	}
}

static void show_whole_row(const struct sheet *sheet, const int64_t *row)
{
	g_autoptr(GString) page = g_string_new(NULL);

	g_string_printf(page, "A row of %s", sheet->question.table->name);
	for (const struct column *column = sheet->question.table->columns; column->name; column++) {
		g_string_append_printf(page, "\n%-16s  ", column->name);
		sheet_format(sheet, column, row, page);
	}
	stage_wish(sheet->stage, WISH_PAGE, page->str);
}

static bool select_row(const struct sheet *sheet)
{
	const int64_t *row = sheet_current(sheet);

	if (!row || sheet->question.table->flags & TABLE_TIMELESS || !dur_extent(row[SLOT_DUR]))
		return false;
	stage_remember(sheet->stage);
	sheet->stage->anchor = NONE;
	sheet->stage->place.selection =
		(struct range){ row[SLOT_TS], row[SLOT_TS] + dur_extent(row[SLOT_DUR]) };
	return true;
}

static bool go_back(struct table_view *own)
{
	if (own->sheets->len < 2)
		return false;
	g_ptr_array_set_size(own->sheets, (int)own->sheets->len - 1);
	return true;
}

static bool act_on_pane(struct table_view *own, struct sheet *sheet, enum action action)
{
	switch (action) {
	case ACT_LEFT:
	case ACT_RIGHT:
		return sheet->chart_height &&
		       chart_step(&sheet->chart, action == ACT_LEFT ? -1 : 1);
	case ACT_CHART:
		return table_command(&own->view, "chart", "");
	case ACT_COLUMNS:
		stage_wish(own->view.stage, WISH_COMMAND, "columns");
		return true;
	case ACT_SAVE:
		stage_wish(own->view.stage, WISH_PROMPT, "save ");
		return true;
	case ACT_SELECT_INTERVAL:
		return select_row(sheet);
	default:
		return action == ACT_BACK && go_back(own);
	}
}

static int rows_to(const struct view *view, int y)
{
	const struct sheet *sheet = top_sheet((const struct table_view *)view);

	if (!sheet || y <= sheet->chart_height)
		return 0;
	return y - sheet->chart_height - 1 +
	       (question_is_pivot(&sheet->question) ? sheet->pivot.top - sheet->pivot.current
						    : sheet->window.top - sheet->window.current);
}

static bool act(struct view *view, enum action action)
{
	struct table_view *own = (struct table_view *)view;
	struct sheet *sheet = top_sheet(own);

	if (!sheet)
		return false;
	bool is_pivot = question_is_pivot(&sheet->question);
	struct order order = sheet_order(sheet);

	if (action_step(action, 1))
		sheet_move(sheet, action, view->height - 1);
	else if (action == ACT_SORT_NEXT || action == ACT_SORT_PREVIOUS)
		sort_by_neighbour(sheet, action == ACT_SORT_NEXT ? 1 : -1);
	else if (action == ACT_REVERSE && order.column)
		sheet_sort(sheet, (struct order){ order.column, !order.descending });
	else if (action == ACT_GROUP)
		group_by_sorted(own, sheet);
	else if (action == ACT_OPEN)
		open_row(own, sheet);
	else if (action == ACT_FOLD && is_pivot)
		pivot_toggle(&sheet->pivot);
	else if (action == ACT_FOLD && sheet_current(sheet))
		show_whole_row(sheet, sheet_current(sheet));
	else if (action == ACT_FOLD_ALL && is_pivot)
		pivot_toggle_all(&sheet->pivot);
	else
		return act_on_pane(own, sheet, action);
	return true;
}

static void title(struct view *view, GString *out)
{
	const struct table_view *own = (const struct table_view *)view;
	const struct question *question = top_sheet(own) ? &top_sheet(own)->question : NULL;

	g_string_append(out, own->preset.name);
	if (!question)
		return;
	const char *parts[] = { question->matches_name, question->where, question->text };
	struct range range = { question->scan.from, question->scan.to };

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		if (parts[i] && g_strcmp0(parts[i], question->own_where) != 0)
			g_string_append_printf(out, i == 2 ? " · matching '%s'" : " · %s",
					       parts[i]);
	if (question->table->arguments)
		range = stage_path_range(view->stage);
	else if (range.to == FOREVER)
		range = (struct range){ 0, 0 };
	if (!(question->table->flags & TABLE_TIMELESS))
		stage_describe_scope(view->stage, range,
				     !(question->table->flags & TABLE_THREADLESS), out);
}

static const struct shown_column *find_shown(const struct sheet *sheet, const struct column *column)
{
	for (guint i = 0; sheet->columns && i < sheet->columns->len; i++)
		if (columns_at(sheet->columns, i)->column == column)
			return columns_at(sheet->columns, i);
	return NULL;
}

/* The first line is the timeline's. The second has what the row's own line had no room for. */
static void describe(struct view *view, GString *what G_GNUC_UNUSED, GString *why)
{
	const struct sheet *sheet = top_sheet((const struct table_view *)view);
	const int64_t *row = sheet ? sheet_current(sheet) : NULL;
	g_autoptr(GString) cell = g_string_new(NULL);
	g_autoptr(GString) rest = g_string_new(NULL);

	for (const struct column *column = row ? sheet_table(sheet)->columns : NULL;
	     column && column->name; column++) {
		bool is_key = question_is_pivot(&sheet->question) &&
			      column < sheet_table(sheet)->columns + sheet->pivot.key_count;

		const struct shown_column *shown =
			find_shown(sheet, is_key ? sheet_table(sheet)->columns : column);

		if (!shown || shown->width >= shown->natural)
			continue;
		sheet_format(sheet, column, row, g_string_truncate(cell, 0));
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
	bool is_pivot = top_sheet(own) && question_is_pivot(&top_sheet(own)->question);
	g_autoptr(GString) hints = g_string_new(is_pivot ? "Enter open  " : "Enter timeline  ");

	if (own->sheets->len > 1)
		g_string_append(hints, "Esc back  ");
	if (own->preset.tab)
		g_string_append_printf(hints, "%c next table  ", own->preset.tab);
	g_string_append_printf(hints,
			       "</> sort  \\ filter  %s  C chart  o columns  S save  i only  / "
			       "search  O maximise  Tab pane  ? help",
			       is_pivot ? "Space fold  p ungroup" : "p group  Space row");
	draw_hint_line(line, NULL, hints->str);
}

static void search(struct view *view, const char *text, int direction, bool is_new G_GNUC_UNUSED)
{
	struct sheet *sheet = top_sheet((const struct table_view *)view);

	if (sheet)
		sheet_search(sheet, text, direction);
}

static void table_view_free(struct view *view)
{
	struct table_view *own = (struct table_view *)view;

	job_drop(own->sql_job);
	g_ptr_array_unref(own->sheets);
	job_drop(own->save_job);
	g_free(own->error);
	g_free(own);
}

GArray *table_view_columns(const struct view *view)
{
	const struct sheet *sheet = top_sheet((const struct table_view *)view);
	const struct table *table = sheet ? sheet_table(sheet) : NULL;
	GArray *items = menu_items_new();

	for (const struct column *column = table ? table->columns + sheet->pivot.key_count : NULL;
	     column && column->name; column++) {
		const struct shown_column *shown = find_shown(sheet, column);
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
	const struct sheet *sheet = top_sheet((const struct table_view *)view);

	return sheet ? sheet->question.table : NULL;
}

struct view *table_view_new(struct stage *stage, const struct preset *preset)
{
	static const struct view_ops ops = {
		refresh,           draw,       act,    table_view_free, title,
		describe,          draw_hints, search, table_filter,    table_command,
		.rows_to = rows_to
	};
	struct table_view *own = g_new0(struct table_view, 1);
	g_autoptr(GError) error = NULL;
	const struct table *table = preset->sql ? NULL : table_find(preset->table, &error);

	*own = (struct table_view){ { &ops, stage },
				    preset_keep(*preset),
				    g_ptr_array_new_with_free_func((GDestroyNotify)sheet_free) };
	if (preset->sql)
		start_sql(own);
	else if (table)
		add_first_sheet(own, table, NULL);
	else
		own->error = g_strdup(error->message);
	return &own->view;
}
