#include "ui/app/why_panes.h"

#include "analysis/cycles.h"
#include "base/error.h"
#include "report/contrast.h"
#include "report/provisional.h"
#include "report/why.h"
#include "report/why_row.h"
#include "ui/app/panes.h"
#include "ui/table/preset.h"
#include "ui/table/table.h"
#include "ui/views/explanation.h"
#include "ui/views/overview.h"

#include <sqlite3.h>

void why_panes_init(struct app *app)
{
	app->overview = overview_view_new(&app->ui);
	app->why = explanation_view_new(&app->ui);
}

void why_panes_show_overview(struct app *app)
{
	panes_show(app, app->overview, TAB_OVERVIEW);
	overview_view_point(app->overview);
}

void why_panes_refresh(struct app *app)
{
	app->overview->has_focus = app->table == app->overview;
	overview_view_update(app->overview, ui_catalog(&app->ui)->trace.complete ||
						    (app->is_following && app->index_permille < 0));
	if (app->has_pointed || overview_view_count(app->overview) < 0)
		return;
	app->has_pointed = true;
	/* A log opens on its messages, unless they hold a finding. */
	if (app->opens_on_overview && !app->is_touched && overview_view_count(app->overview) &&
	    !(ui_catalog(&app->ui)->trace.recorded & RECORDED_SPANS))
		panes_show(app, app->overview, TAB_OVERVIEW);
	if (app->table == app->overview)
		overview_view_point(app->overview);
}

void why_panes_step(struct app *app, int step)
{
	int count = overview_view_count(app->overview);

	if (count <= 0)
		ui_say(&app->ui, count ? "The findings are not ready yet." : "Nothing stands out.");
	else if (!overview_view_step(app->overview, step))
		ui_say(&app->ui, "That was the %s finding.", step > 0 ? "last" : "first");
}

static void run_row(struct job *job, struct store *store)
{
	struct explanation_job *own = (struct explanation_job *)job;

	own->lines = why_row(store, own->row.table, &own->row.head, &job->progress);
}

static void run_finding(struct job *job, struct store *store)
{
	struct explanation_job *own = (struct explanation_job *)job;

	own->lines = why_finding(store, &own->finding, &job->progress);
}

static void run_contrast(struct job *job, struct store *store)
{
	struct explanation_job *own = (struct explanation_job *)job;

	own->scan.progress = &job->progress;

	g_autoptr(GArray) cycles = cycles_of(store, &own->scan, &job->error);

	if (cycles)
		own->lines = cycles_compare(store, cycles, own->row.head.ts, &job->progress);
}

static void show_why(struct app *app, struct explanation_job *job)
{
	explanation_view_ask(app->why, job);
	if (app->table != app->why) {
		app->before_why = app->table;
		app->tab_before_why = app->tab;
	}
	panes_show(
		app, app->why,
		(char)(app->tab == TAB_PATH || app->tab == TAB_OVERVIEW ? TAB_TIMELINE : app->tab));
}

static bool focused_row(struct app *app, struct pointed *row)
{
	return app->focus->ops->row && app->focus->ops->row(app->focus, row);
}

/* The selection if it holds the cursor and more than the one delay there; else that instant. */
static struct head place_to_explain(const struct ui_state *ui)
{
	struct range selection = ui_selection(ui);
	struct head range = { selection.from, selection.to - selection.from, ui->place.thread, 0 };

	if (ui->place.cursor >= selection.from && ui->place.cursor < selection.to &&
	    spans_more_than_a_delay(ui->store, &range))
		return range;
	return (struct head){ ui->place.cursor, 0, ui->place.thread, 0 };
}

static char *title_for(const struct ui_state *ui, const struct pointed *row)
{
	const char *table = row->table ? row->table->name : "";
	GString *title = g_string_new("Why · ");

	if (g_str_equal(table, "spans") || g_str_equal(table, "requests")) {
		g_string_append_printf(title, "one %.*s against the typical one",
				       (int)strlen(table) - 1, table);
		return g_string_free(title, FALSE);
	}
	thread_describe(title, ui->store, row->head.thread);
	if (dur_extent(row->head.dur))
		ui_describe_scope(
			ui,
			(struct range){ row->head.ts, row->head.ts + dur_extent(row->head.dur) },
			false, title);
	return g_string_free(title, FALSE);
}

void why_panes_explain(struct app *app)
{
	const struct finding *finding =
		app->focus == app->overview ? overview_view_finding(app->overview) : NULL;
	struct explanation_job job = { { run_row }, app->cycle_scan };

	if (!focused_row(app, &job.row))
		job.row = (struct pointed){ place_to_explain(&app->ui) };
	if (finding) {
		app->overview->ops->act(app->overview, ACT_OPEN);
		app->ui.request = REQUEST_NONE;
		job = (struct explanation_job){ { run_finding },
						.finding = *finding,
						.title = g_strdup("Proof") };
	} else if (app->table && app->table == app->cycles && app->focus == app->table) {
		job.job.run = run_contrast;
		job.title = g_strdup("Why · one cycle against the typical one");
	} else {
		job.title = title_for(&app->ui, &job.row);
	}
	if (is_provisional(ui_catalog(&app->ui)) && !strstr(job.title, "· provisional")) {
		g_autofree char *plain = job.title;

		job.title = g_strconcat(plain, " · provisional", NULL);
	}
	job.if_none = g_strdup(
		"There is no thread here to explain, and nothing like it to compare with.");
	show_why(app, g_memdup2(&job, sizeof job));
}

void why_panes_follow(struct app *app)
{
	struct ui_state *ui = &app->ui;
	struct pointed row;

	if (focused_row(app, &row) && catalog_thread(ui_catalog(ui), row.head.thread)) {
		ui_remember(ui);
		ui->place.thread = row.head.thread;
		if (!row.is_life && dur_extent(row.head.dur))
			ui->place.selection =
				(struct range){ row.head.ts,
						row.head.ts + dur_extent(row.head.dur) };
	}
	panes_show_path(app);
}

bool why_panes_run_cycles(struct app *app, const char *text, GError **error)
{
	g_auto(GStrv) words = g_regex_split_simple(" +", text, G_REGEX_RAW, 0);
	const char *names[CYCLES_ID - CYCLES_BEGIN + 1] = { NULL };
	g_autoptr(GString) title = g_string_new("Cycles of ");

	if (g_strv_length(words) > G_N_ELEMENTS(names) || (!*text && !app->ui.place.thread))
		return fail(error, ERROR_USAGE,
			    "choose a thread first, or give events: :cycles BEGIN END [ID_FIELD]");
	app->cycle_scan = scan_all();
	app->cycle_scan.arguments[CYCLES_OF_THREAD] = app->ui.place.thread;
	for (size_t i = 0; *text && words[i]; i++) {
		names[i] = words[i];
		app->cycle_scan.arguments[CYCLES_BEGIN + i] = g_quark_from_string(words[i]);
	}
	if (*text)
		g_string_append(title, text);
	else
		thread_describe(title, app->ui.store, app->ui.place.thread);
	g_string_append(title, " · y compares one with the typical");

	char *sql = sqlite3_mprintf(
		"SELECT ts, dur, period, comm, tid, %s thread FROM cycles(NULL, %Q, %Q, %Q, %lld)",
		names[2] ? "id," : "", names[0], names[1], names[2],
		(long long)app->ui.place.thread);

	panes_show_preset(app,
			  &(struct preset){ title->str, .sql = sql, .sort = "-dur",
					    .measure = "dur", .columns = "-thread",
					    .chart = "histogram" },
			  true);
	app->cycles = app->table;
	sqlite3_free(sql);
	return true;
}
