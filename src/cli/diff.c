#include "tables/diff.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "query/export.h"
#include "report/diff_words.h"

#define LISTED 30

/*
 * Text is not printed by the exporter, which needs one unit for a whole column: here each row has
 * its own. The item comes last, since a path may be of any length.
 */
static void print_line(const struct diff_figures *figures, const char *aspect, const char *subject,
		       int subject_width, const char *item)
{
	const char *const amounts[] = { figures->change.text, figures->before.text,
					figures->after.text };
	g_autofree char *safe_item = text_safe(item);

	for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
		printf("%*s%s ", MAX(10 - text_width(amounts[i]), 0), "", amounts[i]);
	printf("%7s  %-8s  %s%*s  %s\n", figures->ratio.text, aspect, subject,
	       subject_width - text_width(subject), "", safe_item);
}

static void print_rows(const struct diff *diff, guint count)
{
	static const struct diff_figures titles = {
		{ "before" }, { "after" }, { "change" }, { "ratio" }
	};
	g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func(g_free);
	int width = text_width("subject");
	bool has_demoted = false;

	for (guint i = 0; i < count; i++) {
		const struct diff_row *row = &g_array_index(diff->rows, struct diff_row, i);
		g_autofree char *own = diff_subject(row);
		g_autofree char *full = g_strjoin(" < ", own, row->parent, NULL);

		g_ptr_array_add(subjects, text_safe(full));
		width = MAX(width, text_width(subjects->pdata[i]));
	}
	print_line(&titles, "aspect", "subject", width, "item");
	for (guint i = 0; i < count; i++) {
		const struct diff_row *row = &g_array_index(diff->rows, struct diff_row, i);
		struct diff_figures figures = diff_figures(row);
		g_autofree char *item =
			g_strconcat(row->item, diff_is_demoted(row) ? " *" : "", NULL);

		print_line(&figures, row->aspect, subjects->pdata[i], width, item);
		has_demoted |= diff_is_demoted(row);
	}
	if (has_demoted)
		puts("\n* Ranked lower: not of the workload, or mostly the sleep of an old "
		     "thread.");
}

static void print_text(const struct diff *diff, guint count)
{
	g_autofree char *raw_summary = diff_summary(diff);
	g_autofree char *summary = text_safe(raw_summary);
	guint rest = diff->rows->len - count;
	g_autoptr(GPtrArray) headlines = diff_headlines(diff);

	for (guint i = 0; i < headlines->len; i++) {
		g_autofree char *line = text_safe(headlines->pdata[i]);

		puts(line);
	}
	printf("%s.\n\n", summary);
	if (!diff->rows->len)
		puts(diff_none_text(diff));
	if (count)
		print_rows(diff, count);
	if (rest)
		printf("%s%s smaller change%s; --limit N shows more.\n", count ? "\n" : "",
		       format_count(rest).text, text_plural(rest));
}

static bool print_records(struct store *store, const struct diff *diff, enum format format,
			  guint count, GError **error)
{
	struct query query = diff_table_query(diff);
	struct cursor *cursor = query_open(store, &query, error);

	return cursor && export_rows(stdout, format, cursor, count, true, error);
}

static bool read_limit(const struct invocation *call, int64_t *limit, GError **error)
{
	*limit = call->format == FORMAT_TEXT ? LISTED : INT64_MAX;
	return !call->limit || read_count("--limit", call->limit, limit, error);
}

bool print_diff(const struct invocation *call, struct workspace *space, GError **error)
{
	int64_t limit;
	struct diff *diff = read_limit(call, &limit, error) ? diff_new(call->baseline, space->store,
								       space->scan.progress, error)
							    : NULL;

	if (!diff)
		return false;
	guint count = (guint)MIN(limit, diff->rows->len);
	bool good = true;

	for (guint i = 0; i < diff->notes->len; i++) {
		g_autofree char *note = diff_note_text(diff, i);

		complain("%s", note);
	}
	if (call->format == FORMAT_TEXT)
		print_text(diff, count);
	else
		good = print_records(space->store, diff, call->format, count, error);
	diff_free(diff);
	return good;
}

/* with_workspace() passes its task only an invocation, so this extends one with the rest. */
struct wrapped_call {
	struct invocation call;
	const struct invocation *original;
	command_body body;
};

static bool run_with_baseline(const struct invocation *call, struct workspace *space,
			      GError **error)
{
	const struct wrapped_call *wrapped = (const struct wrapped_call *)call;
	g_autofree char *path = g_canonicalize_filename(call->before, NULL);
	g_autofree char *name = g_path_get_basename(path);
	struct baseline baseline = { space->session->path, name,      call->from, call->to,
				     call->host,           space->tid };
	struct invocation rest = *wrapped->original;

	if (names_thread(call) &&
	    !resolve_thread(space->store, space->scan.host, space->tid, space->scan.from, error)) {
		g_prefix_error(error, "%s: ", name);
		return false;
	}
	rest.baseline = &baseline;
	rest.tid = rest.pid = rest.comm = NULL;
	return wrapped->body(&rest, error);
}

bool with_baseline(const struct invocation *call, command_body body, GError **error)
{
	struct wrapped_call wrapped = { *call, call, body };

	if (!call->before)
		return body(call, error);
	/* --store names one file, which goes to the later trace because that is the one browsed. */
	wrapped.call.store = NULL;
	return with_workspace(&wrapped.call, (const char *[]){ call->before, NULL },
			      run_with_baseline, error);
}

static bool run_after(const struct invocation *call, GError **error)
{
	return with_workspace(call, call->operands, print_diff, error);
}

static bool run(const struct invocation *call, GError **error)
{
	struct invocation own = *call;
	int64_t limit;

	if (g_strv_length((char **)call->operands) != SIDES)
		return fail(error, ERROR_USAGE, "name two traces, as in 'ttop diff BEFORE AFTER'");
	own.before = (char *)*own.operands++;
	return read_limit(call, &limit, error) && with_baseline(&own, run_after, error);
}

const struct command command_diff = { "diff",
				      "BEFORE AFTER",
				      "what changed between two runs",
				      TAKES_RANGE | TAKES_LIMIT,
				      run,
				      { "diff run-1 run-2",
					"diff --comm wget --limit 10 run-1 run-2" } };
