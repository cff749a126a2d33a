#include "ui/app/commands.h"

#include "analysis/tracks.h"
#include "base/error.h"
#include "base/spelling.h"
#include "query/sql/views.h"
#include "report/info.h"
#include "ui/app/bookmarks.h"
#include "ui/app/copying.h"
#include "ui/app/panes.h"
#include "ui/app/why_panes.h"
#include "ui/table/table.h"
#include "ui/timeline/tracks.h"
#include "ui/views/boot.h"
#include "ui/views/diff.h"
#include "ui/views/flame.h"
#include "ui/views/menu.h"
#include "ui/views/page.h"

static bool read_time(const struct ui_state *ui, const char *text, int64_t *ts, GError **error)
{
	const struct trace_row *trace = &ui_catalog(ui)->trace;
	/* At the prompt, a small bare number is what the axis shows: seconds. */
	bool is_bare = *text && !text[strspn(text, "0123456789.")] && strcspn(text, ".") < 10;
	g_autofree char *full = g_strconcat(text, is_bare ? "s" : "", NULL);

	if (!parse_time(full, trace->start, trace->expected, ts, error))
		return false;
	return (*ts >= 0 && *ts < ui_extent(ui).to) ||
	       fail(error, ERROR_USAGE, "%s is outside the trace, which lasts %s%s%s", text,
		    format_duration(trace->expected).text, is_dated(trace->start) ? " from " : "",
		    is_dated(trace->start) ? format_clock(trace->start, 3).text : "");
}

static bool run_goto(struct app *app, const char *text, GError **error)
{
	int64_t ts;

	if (!read_time(&app->ui, text, &ts, error))
		return false;
	if (app->table == app->overview)
		panes_show_timeline(app);
	ui_remember(&app->ui);
	ui_set_cursor(&app->ui, ts);
	return true;
}

static bool run_range(struct app *app, const char *text, GError **error)
{
	g_auto(GStrv) ends = g_strsplit(text, " ", 2);
	struct range range;

	if (g_strv_length(ends) != 2)
		return fail(error, ERROR_USAGE, "give two times, as in :range 1.5s 1.75s");
	if (!read_time(&app->ui, ends[0], &range.from, error) ||
	    !read_time(&app->ui, g_strstrip(ends[1]), &range.to, error))
		return false;
	if (range_is_empty(range))
		return fail(error, ERROR_USAGE, "the range ends before it starts");
	if (app->table == app->overview)
		panes_show_timeline(app);
	ui_remember(&app->ui);
	app->ui.anchor = NONE;
	app->ui.place.selection = range;
	ui_frame(&app->ui, range);
	return true;
}

static bool run_thread(struct app *app, const char *text, GError **error)
{
	struct ui_state *ui = &app->ui;
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), ui->place.thread);

	if (*text) {
		panes_show_timeline(app);
		app->timeline->ops->search(app->timeline, text, 1, true);
		return true;
	}
	if (!thread)
		return fail(error, ERROR_USAGE, "there is no current thread");
	g_autofree char *page = thread_page(ui, thread);

	panes_push_overlay(app, page_new(ui, page));
	return true;
}

static bool run_timeline(struct app *app, const char *text G_GNUC_UNUSED,
			 GError **error G_GNUC_UNUSED)
{
	panes_show_timeline(app);
	return true;
}

/* Shows the view that is kept under `key`. It is made only once, so that it keeps its position. */
static void show_kept(struct app *app, const char *key, struct view *(*make)(struct ui_state *ui))
{
	if (!g_hash_table_contains(app->tables, key))
		g_hash_table_insert(app->tables, g_strdup(key), make(&app->ui));
	panes_show(app, g_hash_table_lookup(app->tables, key), TAB_MORE);
}

static bool run_flame(struct app *app, const char *text G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	show_kept(app, ":flame", flame_new);
	return true;
}

static bool run_boot(struct app *app, const char *text G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	show_kept(app, ":boot", boot_view_new);
	app->is_maximised = true;
	return true;
}

static bool run_diff(struct app *app, const char *text G_GNUC_UNUSED, GError **error)
{
	if (!app->baseline)
		return fail(error, ERROR_USAGE,
			    "there is no earlier trace; start with 'ttop --before BEFORE AFTER'");
	if (!g_hash_table_contains(app->tables, ":diff"))
		g_hash_table_insert(app->tables, g_strdup(":diff"),
				    diff_view_new(&app->ui, app->baseline));
	panes_show(app, g_hash_table_lookup(app->tables, ":diff"), TAB_MORE);
	app->is_maximised = true;
	return true;
}

void commands_show_view(struct app *app, const char *name)
{
	char *sql = sqlite3_mprintf("SELECT * FROM \"%w\"", name);

	if (!tracks_possible(app->ui.store, name)) {
		panes_show_preset(app, &(struct preset){ name, .sql = sql }, true);
	} else {
		if (!g_hash_table_contains(app->tables, sql))
			g_hash_table_insert(app->tables, g_strdup(sql),
					    tracks_view_new(&app->ui, name));
		panes_show(app, g_hash_table_lookup(app->tables, sql), TAB_MORE);
	}
	sqlite3_free(sql);
}

static bool run_table(struct app *app, const char *name, GError **error)
{
	g_autoptr(GArray) saved = presets_load(NULL);

	for (guint i = 0; saved && i < saved->len; i++)
		if (g_str_equal(g_array_index(saved, struct preset, i).name, name)) {
			panes_show_preset(app, &g_array_index(saved, struct preset, i), true);
			return true;
		}
	for (const struct preset *preset = shipped_presets; preset->name; preset++)
		if (g_ascii_strcasecmp(preset->name, name) == 0) {
			panes_show_preset(app, preset, false);
			return true;
		}
	for (size_t i = 0; views_name(i); i++)
		if (g_str_equal(views_name(i), name)) {
			commands_show_view(app, name);
			return true;
		}
	if (g_str_equal(name, "cycles"))
		return why_panes_run_cycles(app, "", error);
	if (!table_find(name, error))
		return false;
	panes_show_preset(app, &(struct preset){ name, .table = name }, false);
	return true;
}

static bool run_sql(struct app *app, const char *text, GError **error G_GNUC_UNUSED)
{
	panes_show_preset(app, &(struct preset){ text, .sql = text }, true);
	return true;
}

static void add_preset(GArray *items, const struct preset *preset)
{
	g_autofree char *command = g_strconcat("table ", preset->name, NULL);
	g_autofree char *help =
		g_strdup_printf("%c  %s", preset->tab ? preset->tab : ' ', preset->help);

	menu_items_add(items, preset->name, help, command);
}

static bool run_more(struct app *app, const char *text G_GNUC_UNUSED, GError **error)
{
	g_autoptr(GArray) saved = presets_load(error);
	GArray *items = menu_items_new();

	if (app->baseline)
		menu_items_add(items, "Diff", "   What changed since the earlier trace", "diff");
	for (const struct preset *preset = shipped_presets; preset->name; preset++)
		if (preset->is_featured)
			add_preset(items, preset);
	for (guint i = 0; saved && i < saved->len; i++)
		add_preset(items, &g_array_index(saved, struct preset, i));
	for (size_t i = 0; views_name(i); i++)
		add_preset(items, &(struct preset){ views_name(i), "One of your own views" });
	menu_items_add(items, "Flame graph", "F  Time by call stack: wall, on a CPU or blocked",
		       "flame");
	menu_items_add(items, "Boot chart", "   Load, and processes as they were born", "boot");
	menu_items_add(items, "Cycles", "   The current thread's cycles, slowest first", "cycles");
	menu_items_add(items, "Info", "   Span, counts, damage, and what the trace lacks", "info");
	for (const struct preset *preset = shipped_presets; preset->name; preset++)
		if (!preset->is_featured && preset->tab != TAB_PATH)
			add_preset(items, preset);
	g_ptr_array_set_size(app->overlays, 0);
	panes_push_overlay(
		app, menu_new(&app->ui, "More · the digit beside a table also leads to it", items));
	return saved != NULL;
}

static bool run_columns(struct app *app, const char *text G_GNUC_UNUSED, GError **error)
{
	if (!panes_table(app))
		return fail(error, ERROR_USAGE, ":columns needs a table; 0 lists them");
	panes_push_overlay(app, menu_new(&app->ui, "Columns · Enter shows or hides one",
					 table_view_columns(app->table)));
	return true;
}

static bool run_info(struct app *app, const char *text G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	g_autofree char *overview = info_text(app->ui.store);
	g_autofree char *page = g_strconcat("Info\n", overview, NULL);

	panes_push_overlay(app, page_new(&app->ui, page));
	return true;
}

static bool run_help(struct app *app, const char *text G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	g_autofree char *page = help_page(commands_help);

	panes_push_overlay(app, page_new(&app->ui, page));
	return true;
}

static bool run_quit(struct app *app, const char *text G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	return app->is_done = true;
}

/* A command without `run` is passed to the view in the lower pane. */
static const struct command {
	const char *name;
	bool (*run)(struct app *app, const char *text, GError **error);
	struct command_help help;
	bool has_side_effects;
} commands[] = {
	{ "goto", run_goto, { "goto TIME", "1.5s, 250ms, 14:03:07.250 or epoch ns" } },
	{ "range", run_range, { "range FROM TO", "select a range and show it" } },
	{ "thread",
	  run_thread,
	  { "thread [NAME]", "go to a thread, or describe the current one" } },
	{ "timeline", run_timeline, { "timeline", "show the timeline alone" } },
	{ "flame", run_flame, { "flame", "flame graph of the selection" } },
	{ "boot", run_boot, { "boot", "boot chart of the range in view" } },
	{ "diff", run_diff, { "diff", "what changed since the trace given with --before" } },
	{ "cycles",
	  why_panes_run_cycles,
	  { "cycles [A B [ID]]", "this thread's, or from event A to B, paired by ID" } },
	{ "table", run_table, { "table NAME", "show a table or a preset" } },
	{ "sql", run_sql, { "SELECT ...", "show the result of SQL; Tab completes" } },
	{ "where", NULL, { "where [SQL]", "keep a table's rows for which this holds" } },
	{ "group", NULL, { "group [COLS]", "pivot a table by these columns" } },
	{ "measure", NULL, { "measure [COL]", "the column that pivots and charts measure" } },
	{ "sort", NULL, { "sort [-]COL", "sort a table; - for greatest first" } },
	{ "chart", NULL, { "chart [KIND]", "time, worst, histogram, cpus or none" } },
	{ "columns", run_columns, { "columns", "list a table's columns, to show or hide one" } },
	{ "show", NULL, { "show COLS", "show these columns" } },
	{ "hide", NULL, { "hide COLS", "hide them" } },
	{ "save",
	  NULL,
	  { "save FILE", "save all rows as CSV, JSON (.json) or Graphviz (.dot)" },
	  true },
	{ "save!", NULL, { "save! FILE", "the same, replacing the file" }, true },
	{ "preset", NULL, { "preset NAME", "keep this way of looking at the table" }, true },
	{ "mark", bookmarks_run_mark, { "mark [NOTE]", "set a bookmark" }, true },
	{ "marks", bookmarks_run_marks, { "marks", "list the bookmarks" } },
	{ "unmark", bookmarks_run_unmark, { "unmark", "remove the bookmark at the cursor" }, true },
	{ "place",
	  bookmarks_run_place,
	  { "place NUMBERS", "go to an exact place, as :copy writes it" } },
	{ "copy",
	  copying_run_copy,
	  { "copy", "copy the view, with the command that gives it" },
	  true },
	{ "write", copying_run_write, { "write FILE", "save the same text" }, true },
	{ "write!",
	  copying_run_overwrite,
	  { "write! FILE", "the same, replacing the file" },
	  true },
	{ "report",
	  copying_run_report,
	  { "report FILE", "write the findings as Markdown, or HTML (.html)" },
	  true },
	{ "report!",
	  copying_run_new_report,
	  { "report! FILE", "the same, replacing the file" },
	  true },
	{ "more", run_more, { "more", "list the presets and the other views" } },
	{ "info", run_info, { "info", "span, counts, damage, and what the trace lacks" } },
	{ "help", run_help, { "help", "list the keys and commands" } },
	{ "quit", run_quit, { "quit", "leave ttop" } },
};

const struct command_help *commands_help(size_t index)
{
	return index < G_N_ELEMENTS(commands) ? &commands[index].help : NULL;
}

bool commands_has_side_effects(const char *line)
{
	g_autofree char *name = g_strndup(line, strcspn(line, " "));

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (g_str_equal(commands[i].name, name))
			return commands[i].has_side_effects;
	return false;
}

static char *hint_for(const char *typed)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		g_string_append_printf(names, "%s ", commands[i].name);
	for (const struct table *const *table = tables; *table; table++)
		g_string_append_printf(names, "%s ", (*table)->name);
	return spelling_hint(typed, names->str);
}

static bool dispatch(struct app *app, const char *line, const char *name, const char *argument,
		     GError **error)
{
	if (g_regex_match_simple("^(select|with|values|explain|pragma|insert|update|delete|create|"
				 "drop|alter|attach|vacuum)\\b",
				 line, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return run_sql(app, line, error);
	for (const struct command *command = commands; command < commands + G_N_ELEMENTS(commands);
	     command++) {
		if (!g_str_equal(command->name, name) &&
		    !(command->run == run_quit && g_str_equal(name, "q")))
			continue;
		if (command->run)
			return command->run(app, argument, error);
		g_ptr_array_set_size(app->overlays, 0);
		return (app->table && app->table->ops->command &&
			app->table->ops->command(app->table, name, argument)) ||
		       fail(error, ERROR_USAGE, ":%s needs a table; 0 lists them", name);
	}
	if (g_ascii_isdigit(*line))
		return run_goto(app, line, error);
	if (run_table(app, line, NULL))
		return true;

	g_autofree char *hint = hint_for(name);

	return fail(error, ERROR_USAGE, "no command or table is called '%s'%s; ? lists them", name,
		    hint);
}

void commands_run(struct app *app, const char *line)
{
	g_autofree char *name = g_strndup(line, strcspn(line, " "));
	const char *argument = line + strlen(name);
	g_autoptr(GError) error = NULL;

	if (*line && !dispatch(app, line, name, argument + strspn(argument, " "), &error))
		ui_say(&app->ui, "%s", error->message);
}

static void add_columns(GPtrArray *words, const struct table *table)
{
	for (const struct column *column = table->columns; column->name; column++)
		g_ptr_array_add(words, (char *)column->name);
}

GPtrArray *commands_words(const struct app *app)
{
	static const char *const keywords[] = { "SELECT",      "FROM",  "WHERE",      "GROUP",
						"ORDER",       "LIMIT", "JOIN",       "DESC",
						"DISTINCT",    "count", "percentile", "median",
						"json_extract" };
	const char *line = app->prompt->text->str;
	bool is_first_word = app->prompt == &app->prompts[PROMPT_COMMAND] && !strchr(line, ' ');
	bool is_sql = g_regex_match_simple("^(select|with|sql)\\b", line,
					   G_REGEX_CASELESS | G_REGEX_RAW, 0);
	bool wants_table = g_regex_match_simple("\\b(from|join|table)\\s+\\w*$", line,
						G_REGEX_CASELESS | G_REGEX_RAW, 0);
	GPtrArray *words = g_ptr_array_new();
	bool names_table = false;

	for (size_t i = 0; is_first_word && i < G_N_ELEMENTS(commands); i++)
		g_ptr_array_add(words,
				(char *)(commands[i].run == run_sql ? "select" : commands[i].name));
	for (const struct table *const *table = tables; *table; table++) {
		names_table |= strstr(line, (*table)->name) != NULL;
		if (is_first_word || wants_table)
			g_ptr_array_add(words, (char *)(*table)->name);
	}
	if (is_first_word || wants_table)
		return words;
	for (const struct table *const *table = tables; is_sql && *table; table++)
		if (!names_table || strstr(line, (*table)->name))
			add_columns(words, *table);
	for (size_t i = 0; is_sql && i < G_N_ELEMENTS(keywords); i++)
		g_ptr_array_add(words, (char *)keywords[i]);
	if (!is_sql && panes_table(app) && table_view_table(app->table))
		add_columns(words, table_view_table(app->table));
	return words;
}
