#include "record/watch/watch.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/tracer_options.h"
#include "record/folder.h"
#include "report/finding_words.h"
#include "tables/list.h"

#include <unistd.h>

#define MAX_SIZE (INT64_C(1) << 30)
#define WINDOW (10 * SECOND)
#define INTERVAL (60 * SECOND)
#define KEEP 20
#define LIST_WIDTH 76

/* A workspace's task gets the invocation, and finds the rest around it. */
struct review {
	struct invocation call;
	struct catch *catch;
	enum verdict verdict;
};

static bool note_first_finding(const struct invocation *call, struct workspace *space,
			       GError **error)
{
	struct review *review = (struct review *)call;
	struct cursor *cursor = cursor_open(space->store, &table_findings, &space->scan, error);
	const struct finding *finding = (const void *)cursor_next(cursor);

	review->verdict = finding && finding->severity == SEVERITY_PROBLEM ? VERDICT_PROBLEM
									   : VERDICT_NO_PROBLEM;
	if (finding) {
		g_autoptr(GString) words = g_string_new(NULL);

		finding_describe(words, space->store, finding);
		review->catch->cause = g_strdup(
			finding->worst.cause ? cause_names[finding->worst.cause - 1] : NULL);
		review->catch->finding = text_safe(words->str);
	}
	return cursor_close(cursor, error);
}

/* The store is temporary, so that a watch never fills the cache. */
static enum verdict review_catch(struct catch *catch, const void *data)
{
	struct review review = { *(const struct invocation *)data, catch };
	g_autofree char *scratch = g_strdup_printf("%s.index", catch->folder);
	g_autofree char *store = g_build_filename(scratch, "store.db", NULL);
	g_autofree char *report = g_build_filename(catch->folder, CATCH_REPORT, NULL);
	g_autofree char *quoted = g_shell_quote(catch->folder);
	g_autoptr(GError) error = NULL;

	review.call.operands = (const char *[]){ catch->folder, NULL };
	review.call.arguments = review.call.sources = quoted;
	review.call.store = store;
	review.call.output = report;
	g_mkdir_with_parents(scratch, 0700);
	if (!with_workspace(&review.call, review.call.operands, note_first_finding, &error) ||
	    !command_report.run(&review.call, &error)) {
		complain("%s has no report: %s", catch->folder, error->message);
		review.verdict = VERDICT_FAILED;
	}
	folder_remove(scratch);
	return review.verdict;
}

static void print_wrapped(const char *text)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

	text_wrap(lines, text, LIST_WIDTH, 0);
	for (guint i = 0; i < lines->len; i++)
		printf("   %s\n", (const char *)lines->pdata[i]);
}

static void print_catch(const struct catch *catch)
{
	g_autofree char *quoted = g_shell_quote(catch->folder);
	g_autofree char *command = text_safe(quoted);
	g_autofree char *trigger =
		g_strdup_printf("%s: %s", catch->trigger, catch->reason ? catch->reason : "");

	printf("%s %s\n", format_date(catch->time).text, format_clock(catch->time, 0).text);
	print_wrapped(trigger);
	print_wrapped(catch->finding ? catch->finding : "No finding.");
	printf("   ttop %s\n\n", command);
}

static void export_catches(const GPtrArray *catches, enum format format)
{
	static const char *const columns[] = { "trigger", "reason", "cause", "finding", "folder" };
	struct exporter *exporter = exporter_new(stdout, format);

	exporter_column(exporter, "time", UNIT_COUNT);
	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
		exporter_column(exporter, columns[i], UNIT_TEXT);
	for (guint i = 0; i < catches->len; i++) {
		const struct catch *catch = catches->pdata[i];
		const char *texts[] = { catch->trigger, catch->reason, catch->cause, catch->finding,
					catch->folder };

		exporter_value(exporter, (struct value){ VALUE_INT, .integer = catch->time });
		for (size_t j = 0; j < G_N_ELEMENTS(texts); j++)
			exporter_value(exporter, (struct value){ texts[j] ? VALUE_TEXT : VALUE_NULL,
								 .text = texts[j] });
	}
	exporter_finish(exporter, true);
}

bool print_catches(const struct invocation *call, const char *folder)
{
	g_autoptr(GPtrArray) catches = catches_list(folder);

	if (call->format != FORMAT_TEXT) {
		export_catches(catches, call->format);
		return true;
	}
	for (guint i = 0; i < catches->len; i++)
		print_catch(catches->pdata[i]);
	if (catches->len)
		printf("%u caught. Each folder has its %s.\n", catches->len, CATCH_REPORT);
	else
		puts("Nothing has been caught.");
	return true;
}

static bool run(const struct invocation *call, GError **error)
{
	const struct record_options *options = &call->record;
	g_autofree char *folder =
		g_canonicalize_filename(call->output ? call->output : "ttop-watch", NULL);
	struct watch_request request = {
		{ folder, .max_size = MAX_SIZE, .is_watch = true, .wants_kernel = true,
		  .is_snapshot = true },
		options->on,
		WINDOW,
		INTERVAL,
		KEEP,
		review_catch,
		call,
	};

	if (call->operands[0])
		return fail(error, ERROR_USAGE, "watch takes no command; name its folder with -o");
	return read_tracer_options(call, &request.recording, error) &&
	       read_duration("--window", options->window, &request.window, error) &&
	       read_duration("--interval", options->interval, &request.interval, error) &&
	       (!options->keep || read_count("--keep", options->keep, &request.keep, error)) &&
	       watch(&request, error);
}

const struct command command_watch = { "watch",
				       "[-o DIR]",
				       "keep the last seconds, and save them at trouble",
				       TAKES_TRACER | TAKES_WATCH | TAKES_OUTPUT,
				       run,
				       { "watch -o /var/lib/ttop",
					 "watch --on default --on latency=50ms" } };
