#include "ui/table/table_commands.h"

#include "base/error.h"
#include "query/sql/sql.h"

static bool set_measure(struct table_query *query, const char *name, GError **error)
{
	const struct column *column =
		name && *name ? table_column(query->table, name, error) : table_lead(query->table);

	if (column && column->kind != CELL_INT)
		return fail(error, ERROR_USAGE,
			    "'%s' is not a whole number, so it cannot be measured", name);
	if (column || !name || !*name)
		query->grouping.lead = column;
	return column || !name || !*name;
}

bool table_query_from_preset(struct table_query *query, const struct preset *preset, GError **error)
{
	query->grouping.is_pivot = true;
	table_query_set(&query->where, preset->where);
	table_query_set(&query->own_where, preset->where);
	table_query_set(&query->sort, preset->sort);
	return set_measure(query, preset->measure, error) &&
	       (!preset->group ||
		grouping_parse(query->table, preset->group, &query->grouping, error));
}

static bool run_where(struct table_view *own G_GNUC_UNUSED, struct table_widget *widget,
		      const char *text, GError **error)
{
	const char *base = widget->query.own_where;
	g_autofree char *where = base && *text ? g_strdup_printf("(%s) AND (%s)", base, text)
					       : g_strdup(*text ? text : base);
	/*
	 * Opening the cursor compiles the condition, so a mistake is found while the old rows
	 * remain.
	 */
	struct cursor *cursor = where ? sql_open_where(widget->ui->store, widget->query.table,
						       &widget->query.scan, where, error)
				      : NULL;

	if (where && !cursor)
		return false;
	if (cursor)
		cursor_close(cursor, NULL);
	table_query_set(&widget->query.where, where);
	return true;
}

static bool run_group(struct table_view *own G_GNUC_UNUSED, struct table_widget *widget,
		      const char *text, GError **error)
{
	struct grouping grouping = widget->query.grouping;

	grouping.key_count = 0;
	if (*text && !grouping_parse(widget->query.table, text, &grouping, error))
		return false;
	widget->query.grouping = grouping;
	table_query_set(&widget->query.sort, NULL);
	return true;
}

static bool run_sort(struct table_view *own G_GNUC_UNUSED, struct table_widget *widget,
		     const char *text, GError **error)
{
	struct order order;

	if (*text && table_widget_table(widget) &&
	    !order_parse(table_widget_table(widget), text, &order, error))
		return false;
	table_query_set(&widget->query.sort, text);
	return true;
}

static bool run_measure(struct table_view *own G_GNUC_UNUSED, struct table_widget *widget,
			const char *text, GError **error)
{
	return set_measure(&widget->query, text, error);
}

static bool change_columns(struct table_widget *widget, const char *sign, const char *text,
			   GError **error)
{
	g_auto(GStrv) names = g_strsplit_set(text, ", ", -1);

	for (char **name = names; *name && table_widget_table(widget); name++) {
		const struct column *column =
			**name ? table_column(table_widget_table(widget), *name, error) : NULL;
		g_autofree char *change = column ? g_strconcat(sign, column->name, NULL) : NULL;

		if (change)
			table_widget_change_columns(widget, change);
		else if (**name)
			return false;
	}
	return true;
}

static bool run_show(struct table_view *own G_GNUC_UNUSED, struct table_widget *widget,
		     const char *text, GError **error)
{
	return change_columns(widget, "+", text, error);
}

static bool run_hide(struct table_view *own G_GNUC_UNUSED, struct table_widget *widget,
		     const char *text, GError **error)
{
	return change_columns(widget, "-", text, error);
}

/* Without a name, the next kind that suits the table. */
static bool run_chart(struct table_view *own G_GNUC_UNUSED, struct table_widget *widget,
		      const char *text, GError **error)
{
	struct chart *chart = &widget->chart;
	unsigned flags = widget->query.table->flags;
	enum chart_kind kind = 0, first = flags & TABLE_FOLLOWS_VIEW ? CHART_CPUS
					  : flags & TABLE_TIMELESS   ? CHART_HISTOGRAM
								     : CHART_TIME;

	while (kind < CHART_KINDS && !g_str_equal(text, chart_names[kind]))
		kind++;
	if (*text && kind == CHART_KINDS)
		return fail(error, ERROR_USAGE, "a chart is time, worst, histogram, cpus or none");
	if (!*text && chart->kind)
		kind = !widget->chart_height ? chart->kind
		       : (chart->kind == CHART_TIME || chart->kind == CHART_WORST) &&
				       widget->query.grouping.lead
			       ? CHART_HISTOGRAM
			       : CHART_NONE;
	chart_clear(chart);
	chart->kind = kind == CHART_KINDS ? first : kind;
	chart->is_asked_for = true;
	return true;
}

static bool save(struct table_view *own, const struct table_widget *widget, const char *path,
		 bool may_replace, GError **error)
{
	if (!*path)
		return fail(error, ERROR_USAGE, "name a file, such as rows.csv or rows.json");
	if (own->save_job)
		return fail(error, ERROR_USAGE, "the last file is still being saved");
	own->save_job = save_start(widget->ui, &widget->query, path, may_replace, save_rows, 0);
	return true;
}

static bool run_save(struct table_view *own, struct table_widget *widget, const char *text,
		     GError **error)
{
	return save(own, widget, text, false, error);
}

static bool run_replace(struct table_view *own, struct table_widget *widget, const char *text,
			GError **error)
{
	return save(own, widget, text, true, error);
}

static bool run_preset(struct table_view *own, struct table_widget *widget, const char *text,
		       GError **error)
{
	const struct table_query *query = &widget->query;
	const struct column *lead = query->grouping.lead;
	g_autoptr(GString) group = g_string_new(NULL);

	if (query->match_count || query->text)
		return fail(error, ERROR_USAGE,
			    "a preset keeps SQL filters, but not a text filter or an opened group");
	for (size_t i = 0; i < query->grouping.key_count; i++)
		g_string_append_printf(group, "%s%s", i ? "," : "", query->grouping.keys[i]->name);
	struct preset preset = {
		text,
		.table = own->preset.table,
		own->preset.sql,
		query->where,
		group->len ? group->str : NULL,
		query->sort,
		lead ? lead->name : NULL,
		widget->column_names,
		widget->chart_height ? chart_names[widget->chart.kind] : NULL,
	};

	if (!preset_save(&preset, error))
		return false;
	ui_say(widget->ui, "Saved the preset '%s'; 0 lists it.", text);
	return true;
}

static const struct {
	const char *name;
	bool (*run)(struct table_view *own, struct table_widget *widget, const char *text,
		    GError **error);
	bool changes_query;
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

	for (size_t i = 0; i < G_N_ELEMENTS(commands) && top_widget(own); i++) {
		if (!g_str_equal(name, commands[i].name))
			continue;
		if (!commands[i].run(own, top_widget(own), argument, &error))
			ui_say(view->ui, "%s", error->message);
		else if (commands[i].changes_query)
			table_widget_reload(top_widget(own));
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
	struct table_widget *widget = top_widget(own);

	if (!widget || (!*text && !widget->query.text &&
			g_strcmp0(widget->query.where, widget->query.own_where) == 0))
		return;
	bool is_sql = is_condition(widget->query.table, text);

	table_query_set(&widget->query.text, is_sql ? NULL : text);
	table_command(view, "where", is_sql ? text : "");
}
