#include "cli/prose.h"

#include "analysis/findings/findings.h"
#include "base/text.h"
#include "base/units.h"
#include "report/doctor.h"
#include "report/explanation.h"
#include "report/finding_words.h"
#include "report/overview_text.h"
#include "report/proofs.h"
#include "tables/list.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define AMOUNT_WIDTH 10
#define NAME_WIDTH 26
#define LISTED_PROGRAMS 8

/* Only for a terminal, so that a script finds each sentence on one line. */
static void print_wrapped(const char *lead, const char *text)
{
	struct winsize size = { 0 };
	int indent = text_width(lead);
	bool wraps = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 2 * indent;
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

	text_wrap(lines, text, wraps ? size.ws_col - indent : INT_MAX, 0);
	for (guint i = 0; i < lines->len; i++)
		printf("%*s%s\n", i ? indent : 0, i ? "" : lead, (const char *)lines->pdata[i]);
}

static struct value number(int64_t integer)
{
	return (struct value){ integer == NONE ? VALUE_NULL : VALUE_INT, .integer = integer };
}

static struct value tid_of(const struct store *store, int64_t id)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, id);

	return number(thread ? thread->tid : NONE);
}

static const char *const line_columns[] = { "role", "ts",   "dur",   "tid", "culprit_tid",
					    "cpu",  "text", "cause", NULL };

/* NULL for a name that is not one of line_columns. */
static struct value line_value(const struct store *store, const struct explanation_line *line,
			       const char *name)
{
	static const char *const roles[] = { "whole", "part", "note" };
	const struct value values[] = {
		{ VALUE_TEXT, .text = roles[line->role] },
		number(line->head.ts),
		number(line->amount),
		tid_of(store, line->head.thread),
		tid_of(store, line->culprit),
		number(line->cpu < 0 ? NONE : cpu_number(line->cpu)),
		{ VALUE_TEXT, .text = line->text },
		line->cause ? (struct value){ VALUE_TEXT, .text = cause_names[line->cause - 1] }
			    : number(NONE),
	};

	for (size_t i = 0; line_columns[i]; i++)
		if (g_str_equal(line_columns[i], name))
			return values[i];
	return number(NONE);
}

static void export_explanation(enum format format, const struct store *store, const GArray *lines)
{
	struct exporter *exporter = exporter_new(stdout, format);

	for (size_t i = 0; line_columns[i]; i++)
		exporter_column(exporter, line_columns[i], UNIT_NUMBER);
	for (guint i = 0; i < lines->len; i++)
		for (size_t j = 0; line_columns[j]; j++)
			exporter_value(exporter,
				       line_value(store,
						  &g_array_index(lines, struct explanation_line, i),
						  line_columns[j]));
	exporter_finish(exporter, true);
}

bool export_findings_and_lines(enum format format, struct workspace *space, const GArray *lines,
			       GError **error)
{
	struct cursor *cursor = cursor_open(space->store, &table_findings, &space->scan, error);
	const struct column *summary = table_column(&table_findings, "summary", NULL), *column;
	struct exporter *exporter = exporter_new(stdout, format);
	g_autoptr(GString) scratch = g_string_new(NULL);

	for (column = table_findings.columns; column->name; column++)
		exporter_column(exporter, column->name, column->unit);
	exporter_column(exporter, "role", UNIT_TEXT);
	exporter_column(exporter, "text", UNIT_TEXT);
	for (const int64_t *row; (row = cursor_next(cursor));) {
		for (column = table_findings.columns; column->name; column++)
			exporter_value(exporter, column_value(space->store, column, row,
							      NOTATION_JSON, scratch));
		exporter_value(exporter, (struct value){ VALUE_TEXT, .text = "finding" });
		exporter_value(exporter,
			       column_value(space->store, summary, row, NOTATION_JSON, scratch));
	}
	for (guint i = 0; i < lines->len; i++) {
		const struct explanation_line *line =
			&g_array_index(lines, struct explanation_line, i);

		for (column = table_findings.columns; column->name; column++)
			exporter_value(exporter, line_value(space->store, line, column->name));
		exporter_value(exporter, line_value(space->store, line, "role"));
		exporter_value(exporter, line_value(space->store, line, "text"));
	}

	bool good = cursor_close(cursor, error);

	exporter_finish(exporter, good);
	return good;
}

void print_explanation(enum format format, struct store *store, const GArray *lines)
{
	if (format != FORMAT_TEXT) {
		export_explanation(format, store, lines);
		return;
	}
	for (guint i = 0; i < lines->len; i++) {
		const struct explanation_line *line =
			&g_array_index(lines, struct explanation_line, i);
		struct short_text amount = line->role == LINE_PART ? format_duration(line->amount)
								   : (struct short_text){ "" };
		g_autofree char *lead = g_strdup_printf(
			"%*s%s  ", AMOUNT_WIDTH - text_width(amount.text), "", amount.text);

		if (i && line->role == LINE_HEADING)
			putchar('\n');
		print_wrapped(!i || line->role == LINE_HEADING ? "" : lead, line->text);
	}
}

static void print_reasons(struct store *store, const struct finding *finding)
{
	g_autoptr(GArray) proofs = finding_proofs(store, finding);
	g_autoptr(GString) text = g_string_new(NULL);

	if (finding->worst.cause)
		printf("    cause  %s (%s)\n", cause_names[finding->worst.cause - 1],
		       evidence_names[finding->worst.evidence]);
	for (guint i = 0; i < proofs->len; i++) {
		const struct explanation_line *line =
			&g_array_index(proofs, struct explanation_line, i);

		g_string_printf(text, "%s: %s", format_time(line->head.ts, 6, false).text,
				line->text);
		print_wrapped(i ? "           " : "    proof  ", text->str);
	}
	if (finding_advise(g_string_truncate(text, 0), store, finding))
		print_wrapped("    next   ", text->str);
}

static void print_finding(struct store *store, const struct finding *finding, int rank)
{
	g_autofree char *lead = g_strdup_printf("%2d. ", rank);
	g_autoptr(GString) text = g_string_new(NULL);

	finding_describe(text, store, finding);
	g_string_append_printf(text, ". [%s, at %s]", finding_kind_names[finding_kind(finding)],
			       format_time(finding->worst.head.ts, 9, false).text);
	print_wrapped(lead, text->str);
	if (finding->severity == SEVERITY_PROBLEM)
		print_reasons(store, finding);
}

/* Without a problem, it matters what the trace could have shown. */
static void print_verdict(struct store *store, const int counts[2])
{
	const struct catalog *catalog = store->catalog;
	g_autofree char *none = findings_none_text(catalog);
	g_autofree char *checked = doctor_checked(catalog);
	g_autofree char *unchecked = doctor_unchecked(store);
	int problems = counts[SEVERITY_PROBLEM], notes = counts[SEVERITY_NOTE];

	if (!problems && !notes)
		print_wrapped("", none);
	else if (!problems)
		printf("\nNo problem: %s.\n", notes > 1 ? "these are notes" : "this is a note");
	else
		printf("\n%d problem%s, %d note%s.\n", problems, text_plural(problems), notes,
		       text_plural(notes));
	if (checked && !problems)
		print_wrapped("Checked for:     ", checked);
	if (unchecked && catalog->trace.recorded & RECORDED_SWITCHES)
		print_wrapped("Could not check: ", unchecked);
}

bool print_findings(const struct invocation *call, struct workspace *space, GError **error)
{
	struct cursor *cursor = cursor_open(space->store, &table_findings, &space->scan, error);
	int counts[2] = { 0 }, rank = 0;

	if (call->format != FORMAT_TEXT)
		return export_rows(stdout, call->format, cursor, INT64_MAX, true, error);
	for (const struct finding *finding; (finding = (const void *)cursor_next(cursor));) {
		print_finding(space->store, finding, ++rank);
		counts[finding->severity]++;
	}
	if (!cursor_close(cursor, error))
		return false;
	print_verdict(space->store, counts);
	return true;
}

/* Takes `cells`. The first column is text, and the others align right. */
static void print_cells(GPtrArray *cells, guint columns)
{
	for (guint i = 0; i < cells->len; i++) {
		g_autofree char *text =
			text_elide(cells->pdata[i], strlen(cells->pdata[i]) / 2, NAME_WIDTH);
		int gap = (i % columns ? AMOUNT_WIDTH - 1 : NAME_WIDTH) - text_width(text);

		printf("%*s%s%*s%s", i % columns ? MAX(gap, 1) : 0, "", text, i % columns ? 0 : gap,
		       "", i % columns == columns - 1 ? "\n" : "");
	}
	g_ptr_array_unref(cells);
}

void print_overview(struct workspace *space)
{
	struct overview *overview = overview_new(space->store, &space->scan, true);
	g_autofree char *trends = trends_text(overview, g_get_charset(NULL));
	g_auto(GStrv) parts = g_strsplit(overview->machine, " · ", -1);
	g_autofree char *machine = g_strjoinv(g_get_charset(NULL) ? " · " : "; ", parts);
	int counts[2] = { 0 };

	print_wrapped("", machine);
	printf("%s%s\nFindings:\n", *trends ? "\n" : "", trends);
	for (guint i = 0; i < overview->findings->len; i++) {
		const struct finding *finding =
			&g_array_index(overview->findings, struct overview_finding, i).finding;

		print_finding(space->store, finding, (int)i + 1);
		counts[finding->severity]++;
	}
	print_verdict(space->store, counts);
	fputs(overview->story->len ? "\n" : "", stdout);
	print_explanation(FORMAT_TEXT, space->store, overview->story);
	if (overview->programs->len && putchar('\n'))
		print_cells(program_cells(overview, LISTED_PROGRAMS), PROGRAM_COLUMNS);
	if (overview->spans->len && putchar('\n'))
		print_cells(span_cells(overview, space->store), SPAN_COLUMNS);
	if (overview->tally.cells && putchar('\n'))
		print_cells(g_ptr_array_ref(overview->tally.cells), overview->tally.columns);
	overview_free(overview);
}
