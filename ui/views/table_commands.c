/* What can be typed at a table: filters, and the commands that change its question. */
#include "base/error.h"
#include "query/sql.h"
#include "ui/views/table.h"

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
	question_set(&question->sort, preset->sort);
	return set_measure(question, preset->measure, error) &&
	       (!preset->group ||
		grouping_parse(question->table, preset->group, &question->grouping, error));
}

static bool run_where(struct table_view *own, struct sheet *sheet, const char *text, GError **error)
{
	g_autofree char *where = own->own_where && *text
					 ? g_strdup_printf("(%s) AND (%s)", own->own_where, text)
					 : g_strdup(*text ? text : own->own_where);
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

static const struct {
	const char *name;
	bool (*run)(struct table_view *own, struct sheet *sheet, const char *text, GError **error);
} commands[] = {
	{ "where", run_where },
	{ "group", run_group },
	{ "sort", run_sort },
	{ "measure", run_measure },
};

bool table_command(struct view *view, const char *name, const char *argument)
{
	struct table_view *own = (struct table_view *)view;
	g_autoptr(GError) error = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(commands) && top_sheet(own); i++) {
		if (!g_str_equal(name, commands[i].name))
			continue;
		if (commands[i].run(own, top_sheet(own), argument, &error))
			sheet_reload(top_sheet(own));
		else
			stage_say(view->stage, "%s", error->message);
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
		       g_strcmp0(sheet->question.where, own->own_where) == 0))
		return;
	bool is_sql = is_condition(sheet->question.table, text);

	question_set(&sheet->question.text, is_sql ? NULL : text);
	table_command(view, "where", is_sql ? text : "");
}
