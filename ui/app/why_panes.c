#include "ui/app/why_panes.h"

#include "analysis/cycles.h"
#include "analysis/findings/findings.h"
#include "analysis/off_cpu.h"
#include "base/error.h"
#include "report/contrast.h"
#include "report/finding_words.h"
#include "report/why.h"
#include "ui/app/panes.h"
#include "ui/table/preset.h"
#include "ui/table/table.h"
#include "ui/views/explanation.h"

#include <sqlite3.h>

void why_panes_init(struct app *app)
{
	static const struct explanation_style findings = {
		"Findings · whole trace",
		"Enter show it  y why  c path  2 timeline  / find a thread  O maximise  ? help",
		true
	};
	static const struct explanation_style why = {
		"Why", "Enter show it  y why that  c path  u undo  Tab pane  Esc back  ? help"
	};

	app->findings = explanation_view_new(&app->ui, &findings);
	app->why = explanation_view_new(&app->ui, &why);
}

static void run_findings(struct job *job, struct store *store)
{
	struct explanation_job *own = (struct explanation_job *)job;

	own->scan.progress = &job->progress;

	g_autoptr(GArray) findings = findings_of(store, &own->scan);

	own->lines = explanation_new();
	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);
		const struct instance *worst = &finding->worst;
		GString *text = g_string_new(NULL);

		finding_describe(text, store, finding);
		explanation_add(own->lines,
				(struct explanation_line){ LINE_PART, worst->head.dur, worst->head,
							   worst->culprit, worst->cpu,
							   worst->cause },
				text);
	}
}

static void ask_findings(struct app *app)
{
	struct explanation_job *job = g_new0(struct explanation_job, 1);

	*job = (struct explanation_job){ { run_findings },
					 scan_all(),
					 .if_none = findings_none_text(ui_catalog(&app->ui)) };
	explanation_view_ask(app->findings, job);
	app->has_asked_findings = true;
	app->findings_generation = app->ui.generation;
}

void why_panes_show_findings(struct app *app)
{
	if (app->has_asked_findings &&
	    (explanation_view_count(app->findings) < 0 ||
	     app->findings_generation != app->ui.generation) &&
	    !explanation_view_is_busy(app->findings))
		ask_findings(app);
	panes_show(app, app->findings, TAB_FINDINGS);
	explanation_view_point(app->findings);
}

void why_panes_refresh(struct app *app)
{
	if (!app->has_asked_findings && app->index_permille < 0 &&
	    (app->is_following || ui_catalog(&app->ui)->trace.complete))
		ask_findings(app);
	if (app->opens_on_findings && !app->is_touched &&
	    explanation_view_count(app->findings) > 0) {
		app->opens_on_findings = false;
		why_panes_show_findings(app);
	}
}

void why_panes_step(struct app *app, int step)
{
	int count = explanation_view_count(app->findings);

	if (count <= 0)
		ui_say(&app->ui, count ? "The findings are not ready yet." : "Nothing stands out.");
	else if (!explanation_view_step(app->findings, step))
		ui_say(&app->ui, "That was the %s finding.", step > 0 ? "last" : "first");
}

static void run_why(struct job *job, struct store *store)
{
	struct explanation_job *own = (struct explanation_job *)job;
	const struct thread_entry *thread = catalog_thread(store->catalog, own->thread);

	own->lines = own->scan.to < FOREVER
			     ? why_over(store, thread, own->scan.from, own->scan.to, &job->progress)
			     : why_at(store, thread, own->ts, &job->progress);
}

static void run_contrast(struct job *job, struct store *store)
{
	struct explanation_job *own = (struct explanation_job *)job;

	own->scan.progress = &job->progress;

	g_autoptr(GArray) cycles = cycles_of(store, &own->scan, &job->error);

	if (cycles)
		own->lines = cycles_compare(store, cycles, own->ts, &job->progress);
}

static void run_request(struct job *job, struct store *store)
{
	struct explanation_job *own = (struct explanation_job *)job;

	own->lines = requests_compare(store, &own->request, &job->progress);
}

/* Whether the selection holds the cursor and more than the one delay there. */
static bool wants_selection(const struct ui_state *ui)
{
	struct range selection = ui_selection(ui);
	struct off_cpu off_cpu;

	if (ui->place.cursor < selection.from || ui->place.cursor >= selection.to)
		return false;
	return !off_cpu_at(ui->store, ui->place.thread, ui->place.cursor, &off_cpu) ||
	       selection.from < off_cpu.asleep || selection.to > off_cpu.runs;
}

static void show_why(struct app *app, struct explanation_job *job)
{
	explanation_view_ask(app->why, job);
	if (app->table != app->why) {
		app->before_why = app->table;
		app->tab_before_why = app->tab;
	}
	panes_show(app, app->why, (char)(app->tab == TAB_PATH ? TAB_TIMELINE : app->tab));
}

/* False unless the focus is on a request. */
static bool explain_request(struct app *app)
{
	const struct request_record *request = panes_table(app) && app->focus == app->table
						       ? table_view_request(app->table)
						       : NULL;

	if (!request)
		return false;

	struct explanation_job *job = g_new(struct explanation_job, 1);

	*job = (struct explanation_job){
		{ run_request },
		.request = *request,
		.title = g_strdup("Why · one request against the typical one"),
		.if_none = g_strdup("No other request of this service was answered.")
	};
	show_why(app, job);
	return true;
}

void why_panes_explain(struct app *app)
{
	struct ui_state *ui = &app->ui;
	bool is_cycle = app->table && app->table == app->cycles && app->focus == app->table;

	if (explain_request(app))
		return;
	if (!is_cycle && !catalog_thread(ui_catalog(ui), ui->place.thread)) {
		ui_say(ui, "There is no thread to explain.");
		return;
	}

	struct explanation_job *job = g_new0(struct explanation_job, 1);
	GString *title =
		g_string_new(is_cycle ? "Why · one cycle against the typical one" : "Why · ");

	*job = (struct explanation_job){ { is_cycle ? run_contrast : run_why },
					 is_cycle ? app->cycle_scan : scan_all(),
					 ui->place.thread,
					 ui->place.cursor };
	if (!is_cycle)
		thread_describe(title, ui->store, ui->place.thread);
	if (!is_cycle && wants_selection(ui)) {
		job->scan.from = ui->place.selection.from;
		job->scan.to = ui->place.selection.to;
		ui_describe_scope(ui, ui->place.selection, false, title);
	}
	job->title = g_string_free(title, FALSE);
	job->if_none = g_strdup("There are no cycles to compare.");
	show_why(app, job);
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
