#include "ui/app/copying.h"

#include "base/error.h"
#include "query/safe_file.h"
#include "report/incident_report.h"
#include "report/provisional.h"
#include "ui/app/frame.h"
#include "ui/table/saver.h"

/* The screen without its hints, and then the command that gives it. */
static char *view_as_text(struct app *app)
{
	struct canvas screen = canvas_new(app->width, app->height);
	g_autofree char *keys = keys_format(app->key_log.keys);
	g_autofree char *quoted = g_shell_quote(keys);

	frame_draw(app, screen);

	g_autofree char *text = canvas_to_text(
		canvas_part(screen, 0, 0, app->width, app->height - 1), g_get_charset(NULL));

	canvas_free(&screen);
	return g_strdup_printf("%s\n$ ttop screen --size %dx%d --keys %s %s\n", text, app->width,
			       app->height, quoted, app->arguments);
}

bool copying_run_copy(struct app *app, const char *text G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	g_free(app->clipboard);
	app->clipboard = view_as_text(app);
	return true;
}

static bool write_text(void *text, struct store *store G_GNUC_UNUSED, FILE *file,
		       GError **error G_GNUC_UNUSED)
{
	return fputs(text, file) >= 0;
}

static bool save_text(struct app *app, const char *name, bool may_replace, GError **error)
{
	g_autofree char *text = view_as_text(app);
	g_autofree char *path = save_path(name);

	if (!*name)
		return fail(error, ERROR_USAGE, "name a file, as in :write view.txt");
	if (!save_file(app->ui.store, path, may_replace ? SAVE_REPLACING : SAVE_NEW, write_text,
		       text, error))
		return false;
	ui_say(&app->ui, "Saved %s", path);
	return true;
}

bool copying_run_write(struct app *app, const char *name, GError **error)
{
	return save_text(app, name, false, error);
}

bool copying_run_overwrite(struct app *app, const char *name, GError **error)
{
	return save_text(app, name, true, error);
}

/* `detail` is the app's `sources`, as a GQuark. */
static bool write_findings(struct save_job *job, struct store *store, FILE *file, GError **error)
{
	struct scan scan = scan_all();

	scan.progress = &job->job.progress;
	provisional_narrow(store->catalog, &scan);
	write_report((struct document){ file, report_format_for(job->path) }, store, &scan,
		     g_quark_to_string((GQuark)job->detail));
	return store_check(store, error);
}

static bool start_report(struct app *app, const char *name, bool may_replace, GError **error)
{
	if (!*name)
		return fail(error, ERROR_USAGE,
			    "name a file, as in :report ticket.md or :report page.html");
	if (app->index_permille >= 0 || app->report_job)
		return fail(error, ERROR_USAGE,
			    app->report_job
				    ? "a report is being written"
				    : "a report needs the whole index; try again when it is done");
	app->report_job = save_start(&app->ui, &(struct table_query){ 0 }, name, may_replace,
				     write_findings, g_quark_from_string(app->sources));
	return true;
}

bool copying_run_report(struct app *app, const char *name, GError **error)
{
	return start_report(app, name, false, error);
}

bool copying_run_new_report(struct app *app, const char *name, GError **error)
{
	return start_report(app, name, true, error);
}
