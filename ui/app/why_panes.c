/* The panes that say why: findings, one delay explained, and cycles. */
#include "ui/app/app.h"

#include "analysis/cycles.h"
#include "analysis/findings/findings.h"
#include "base/error.h"
#include "report/why.h"
#include "ui/views/remarks.h"

#include <sqlite3.h>

void causes_init(struct app *app)
{
	static const struct remarks_style findings = {
		"Findings · whole trace",
		"Enter show it  y why  c path  2 timeline  / find a thread  O maximise  ? help",
		true
	};
	static const struct remarks_style why = {
		"Why", "Enter show it  y why that  c path  u undo  Tab pane  Esc back  ? help"
	};

	app->findings = remarks_view_new(&app->stage, &findings);
	app->why = remarks_view_new(&app->stage, &why);
}

static void run_findings(struct job *job, struct store *store)
{
	struct remarks_job *own = (struct remarks_job *)job;

	own->scan.progress = &job->progress;

	g_autoptr(GArray) findings = findings_of(store, &own->scan);

	own->remarks = remarks_new();
	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);

		remarks_add(own->remarks,
			    (struct remark){ REMARK_PART, finding->head.dur, finding->head,
					     finding->culprit, finding->cpu },
			    g_string_new(g_quark_to_string((GQuark)finding->summary)));
	}
}

static void ask_findings(struct app *app)
{
	struct remarks_job *job = g_new0(struct remarks_job, 1);

	*job = (struct remarks_job){ { run_findings },
				     scan_all(),
				     .if_none = findings_none_text(stage_catalog(&app->stage)) };
	remarks_view_ask(app->findings, job);
	app->has_asked_findings = true;
	app->findings_generation = app->stage.generation;
}

void causes_show_findings(struct app *app)
{
	if (app->has_asked_findings &&
	    (remarks_view_count(app->findings) < 0 ||
	     app->findings_generation != app->stage.generation) &&
	    !remarks_view_is_busy(app->findings))
		ask_findings(app);
	app_show_pane(app, app->findings, TAB_FINDINGS);
	remarks_view_point(app->findings);
}

void causes_refresh(struct app *app)
{
	if (!app->has_asked_findings && app->index_permille < 0 &&
	    (app->is_following || stage_catalog(&app->stage)->trace.complete))
		ask_findings(app);
	if (app->opens_on_findings && !app->is_touched && remarks_view_count(app->findings) > 0) {
		app->opens_on_findings = false;
		causes_show_findings(app);
	}
}

void causes_step(struct app *app, int step)
{
	int count = remarks_view_count(app->findings);

	if (count <= 0)
		stage_say(&app->stage,
			  count ? "The findings are not ready yet." : "Nothing stands out.");
	else if (!remarks_view_step(app->findings, step))
		stage_say(&app->stage, "That was the %s finding.", step > 0 ? "last" : "first");
}

static void run_why(struct job *job, struct store *store)
{
	struct remarks_job *own = (struct remarks_job *)job;
	const struct thread_entry *thread = catalog_thread(store->catalog, own->thread);

	own->remarks = own->scan.to < FOREVER ? why_over(store, thread, own->scan.from,
							 own->scan.to, &job->progress)
					      : why_at(store, thread, own->ts, &job->progress);
}

static void run_contrast(struct job *job, struct store *store)
{
	struct remarks_job *own = (struct remarks_job *)job;

	own->scan.progress = &job->progress;

	g_autoptr(GArray) cycles = cycles_of(store, &own->scan, &job->error);

	if (cycles)
		own->remarks = cycles_compare(store, cycles, own->ts, &job->progress);
}

/* Whether the selection holds the cursor and more than the one delay there. */
static bool wants_selection(const struct stage *stage)
{
	struct range selection = stage_selection(stage);
	struct off_cpu off_cpu;

	if (stage->place.cursor < selection.from || stage->place.cursor >= selection.to)
		return false;
	return !off_cpu_at(stage->store, stage->place.thread, stage->place.cursor, &off_cpu) ||
	       selection.from < off_cpu.asleep || selection.to > off_cpu.runs;
}

void causes_explain(struct app *app)
{
	struct stage *stage = &app->stage;
	bool is_cycle = app->table && app->table == app->cycles && app->focus == app->table;

	if (!is_cycle && !catalog_thread(stage_catalog(stage), stage->place.thread)) {
		stage_say(stage, "There is no thread to explain.");
		return;
	}

	struct remarks_job *job = g_new0(struct remarks_job, 1);
	GString *title =
		g_string_new(is_cycle ? "Why · one cycle against the typical one" : "Why · ");

	*job = (struct remarks_job){ { is_cycle ? run_contrast : run_why },
				     is_cycle ? app->cycle_scan : scan_all(),
				     stage->place.thread,
				     stage->place.cursor };
	if (!is_cycle)
		thread_describe(title, stage->store, stage->place.thread);
	if (!is_cycle && wants_selection(stage)) {
		job->scan.from = stage->place.selection.from;
		job->scan.to = stage->place.selection.to;
		stage_describe_scope(stage, stage->place.selection, false, title);
	}
	job->title = g_string_free(title, FALSE);
	job->if_none = g_strdup("There are no cycles to compare.");
	remarks_view_ask(app->why, job);
	if (app->table != app->why) {
		app->before_why = app->table;
		app->tab_before_why = app->tab;
	}
	app_show_pane(app, app->why, (char)(app->tab == TAB_PATH ? TAB_TIMELINE : app->tab));
}

bool causes_run_cycles(struct app *app, const char *text, GError **error)
{
	g_auto(GStrv) words = g_regex_split_simple(" +", text, G_REGEX_RAW, 0);
	const char *names[CYCLES_ID - CYCLES_BEGIN + 1] = { NULL };
	g_autoptr(GString) title = g_string_new("Cycles of ");

	if (g_strv_length(words) > G_N_ELEMENTS(names) || (!*text && !app->stage.place.thread))
		return fail(error, ERROR_USAGE,
			    "choose a thread first, or give events: :cycles BEGIN END [ID_FIELD]");
	app->cycle_scan = scan_all();
	app->cycle_scan.arguments[CYCLES_OF_THREAD] = app->stage.place.thread;
	for (size_t i = 0; *text && words[i]; i++) {
		names[i] = words[i];
		app->cycle_scan.arguments[CYCLES_BEGIN + i] = g_quark_from_string(words[i]);
	}
	if (*text)
		g_string_append(title, text);
	else
		thread_describe(title, app->stage.store, app->stage.place.thread);
	g_string_append(title, " · y compares one with the typical");

	char *sql = sqlite3_mprintf(
		"SELECT ts, dur, period, comm, tid, %s thread FROM cycles(NULL, %Q, %Q, %Q, %lld)",
		names[2] ? "id," : "", names[0], names[1], names[2],
		(long long)app->stage.place.thread);

	app_show_preset(app,
			&(struct preset){ title->str, .sql = sql, .sort = "-dur", .measure = "dur",
					  .columns = "-thread", .chart = "histogram" },
			true);
	app->cycles = app->table;
	sqlite3_free(sql);
	return true;
}
