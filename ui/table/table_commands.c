/* What can be typed at a table: filters, and the commands that change its question. */
#include "base/error.h"
#include "query/sql/sql.h"
#include "ui/table/table.h"

static bool set_measure(struct question *question, const char *name, GError **error)
{
	const struct column *column = name && *name ? table_column(question->table, name, error)
						    : table_lead(question->table);

	if (column && column->kind != CELL_INT)
		return fail(error, ERROR_USAGE,
			    "'%s' is not a whole number, so it cannot be measured", name);
	if (column || !name || !*name)
		question->grouping.lead = column;
	return column || !name || !*name;
}

bool question_from_preset(struct question *question, const struct preset *preset, GError **error)
{
	question->grouping.is_pivot = true;
	question_set(&question->where, preset->where);
	question_set(&question->own_where, preset->where);
	question_set(&question->sort, preset->sort);
	return set_measure(question, preset->measure, error) &&
	       (!preset->group ||
		grouping_parse(question->table, preset->group, &question->grouping, error));
}

static bool run_where(struct table_view *own G_GNUC_UNUSED, struct sheet *sheet, const char *text,
		      GError **error)
{
	const char *base = sheet->question.own_where;
	g_autofree char *where = base && *text ? g_strdup_printf("(%s) AND (%s)", base, text)
					       : g_strdup(*text ? text : base);
	/* Opening only compiles it, which finds mistakes before the rows are thrown away. */
	struct cursor *cursor = where ? sql_open_where(sheet->stage->store, sheet->question.table,
						       &sheet->question.scan, where, error)
				      : NULL;

	if (where && !cursor)
		return false;
	if (cursor)
		cursor_close(cursor, NULL);
	question_set(&sheet->question.where, where);
	return true;
}

static bool run_group(struct table_view *own G_GNUC_UNUSED, struct sheet *sheet, const char *text,
		      GError **error)
{
	struct grouping grouping = sheet->question.grouping;

	grouping.key_count = 0;
	if (*text && !grouping_parse(sheet->question.table, text, &grouping, error))
		return false;
	sheet->question.grouping = grouping;
	question_set(&sheet->question.sort, NULL);
	return true;
}

static bool run_sort(struct table_view *own G_GNUC_UNUSED, struct sheet *sheet, const char *text,
		     GError **error)
{
	struct order order;

	if (*text && sheet_table(sheet) && !order_parse(sheet_table(sheet), text, &order, error))
		return false;
	question_set(&sheet->question.sort, text);
	return true;
}

static bool run_measure(struct table_view *own G_GNUC_UNUSED, struct sheet *sheet, const char *text,
			GError **error)
{
	return set_measure(&sheet->question, text, error);
}

static bool change_columns(struct sheet *sheet, const char *sign, const char *text, GError **error)
{
	g_auto(GStrv) names = g_strsplit_set(text, ", ", -1);

	for (char **name = names; *name && sheet_table(sheet); name++) {
		const struct column *column =
			**name ? table_column(sheet_table(sheet), *name, error) : NULL;
		g_autofree char *change = column ? g_strconcat(sign, column->name, NULL) : NULL;

		if (change)
			sheet_change_columns(sheet, change);
		else if (**name)
			return false;
	}
	return true;
}

static bool run_show(struct table_view *own G_GNUC_UNUSED, struct sheet *sheet, const char *text,
		     GError **error)
{
	return change_columns(sheet, "+", text, error);
}

static bool run_hide(struct table_view *own G_GNUC_UNUSED, struct sheet *sheet, const char *text,
		     GError **error)
{
	return change_columns(sheet, "-", text, error);
}

/* Without a name, the next kind that suits the table. */
static bool run_chart(struct table_view *own G_GNUC_UNUSED, struct sheet *sheet, const char *text,
		      GError **error)
{
	struct chart *chart = &sheet->chart;
	unsigned flags = sheet->question.table->flags;
	enum chart_kind kind = 0, first = flags & TABLE_FOLLOWS_VIEW ? CHART_CPUS
					  : flags & TABLE_TIMELESS   ? CHART_HISTOGRAM
								     : CHART_TIME;

	while (kind < CHART_KINDS && !g_str_equal(text, chart_names[kind]))
		kind++;
	if (*text && kind == CHART_KINDS)
		return fail(error, ERROR_USAGE, "a chart is time, histogram, cpus or none");
	if (!*text && chart->kind)
		kind = !sheet->chart_height ? chart->kind
		       : chart->kind == CHART_TIME && sheet->question.grouping.lead
			       ? CHART_HISTOGRAM
			       : CHART_NONE;
	chart_clear(chart);
	chart->kind = kind == CHART_KINDS ? first : kind;
	chart->is_asked_for = true;
	return true;
}

static bool save(struct table_view *own, const struct sheet *sheet, const char *path,
		 bool may_replace, GError **error)
{
	if (!*path)
		return fail(error, ERROR_USAGE, "name a file, such as rows.csv or rows.json");
	if (own->save_job)
		return fail(error, ERROR_USAGE, "the last file is still being saved");
	own->save_job = save_start(sheet->stage, &sheet->question, path, may_replace, save_rows, 0);
	return true;
}

static bool run_save(struct table_view *own, struct sheet *sheet, const char *text, GError **error)
{
	return save(own, sheet, text, false, error);
}

static bool run_replace(struct table_view *own, struct sheet *sheet, const char *text,
			GError **error)
{
	return save(own, sheet, text, true, error);
}

static bool run_preset(struct table_view *own, struct sheet *sheet, const char *text,
		       GError **error)
{
	const struct question *question = &sheet->question;
	const struct column *lead = question->grouping.lead;
	g_autoptr(GString) group = g_string_new(NULL);

	if (question->match_count || question->text)
		return fail(error, ERROR_USAGE,
			    "a preset keeps SQL filters, but not a text filter or an opened group");
	for (size_t i = 0; i < question->grouping.key_count; i++)
		g_string_append_printf(group, "%s%s", i ? "," : "",
				       question->grouping.keys[i]->name);
	struct preset preset = {
		text,
		.table = own->preset.table,
		own->preset.sql,
		question->where,
		group->len ? group->str : NULL,
		question->sort,
		lead ? lead->name : NULL,
		sheet->column_names,
		sheet->chart_height ? chart_names[sheet->chart.kind] : NULL,
	};

	if (!preset_save(&preset, error))
		return false;
	stage_say(sheet->stage, "Saved the preset '%s'; 0 lists it.", text);
	return true;
}

static const struct {
	const char *name;
	bool (*run)(struct table_view *own, struct sheet *sheet, const char *text, GError **error);
	bool changes_question;
} commands[] = {
	{ "where", run_where, true },     { "group", run_group, true }, { "sort", run_sort, true },
	{ "measure", run_measure, true }, { "show", run_show },         { "hide", run_hide },
	{ "chart", run_chart },           { "save", run_save },         { "save!", run_replace },
	{ "preset", run_preset },
};

bool table_command(struct view *view, const char *name, const char *argument)
{
	struct table_view *own = (struct table_view *)view;
	g_autoptr(GError) error = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(commands) && top_sheet(own); i++) {
		if (!g_str_equal(name, commands[i].name))
			continue;
		if (!commands[i].run(own, top_sheet(own), argument, &error))
			stage_say(view->stage, "%s", error->message);
		else if (commands[i].changes_question)
			sheet_reload(top_sheet(own));
		return true;
	}
	return false;
}

/* "dur > 1e6" is a condition; "fd=3", as the rows show it, is text unless fd is a column. */
static bool is_condition(const struct table *table, const char *text)
{
	g_autofree char *word = g_strndup(text, strcspn(text, " =<>!("));

	if (!g_regex_match_simple("[<>=]|\\s(like|glob|is|in|between|not)\\b", text,
				  G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return false;
	return table_column(table, word, NULL) || strpbrk(text, " (<>");
}

void table_filter(struct view *view, const char *text)
{
	struct table_view *own = (struct table_view *)view;
	struct sheet *sheet = top_sheet(own);

	if (!sheet || (!*text && !sheet->question.text &&
		       g_strcmp0(sheet->question.where, sheet->question.own_where) == 0))
		return;
	bool is_sql = is_condition(sheet->question.table, text);

	question_set(&sheet->question.text, is_sql ? NULL : text);
	table_command(view, "where", is_sql ? text : "");
}
