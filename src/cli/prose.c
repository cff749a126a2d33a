#include "cli/prose.h"

#include "analysis/findings/findings.h"
#include "base/text.h"
#include "base/units.h"
#include "report/doctor.h"
#include "report/explanation.h"
#include "report/finding_words.h"
#include "report/proofs.h"
#include "tables/list.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define AMOUNT_WIDTH 10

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

static void export_explanation(enum format format, const struct store *store, const GArray *lines)
{
	static const char *const names[] = { "role",        "ts",  "dur",  "tid",
					     "culprit_tid", "cpu", "text", "cause" };
	static const char *const roles[] = { "whole", "part", "note" };
	struct exporter *exporter = exporter_new(stdout, format);

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		exporter_column(exporter, names[i],
				i && i + 2 < G_N_ELEMENTS(names) ? UNIT_NUMBER : UNIT_TEXT);
	for (guint i = 0; i < lines->len; i++) {
		const struct explanation_line *line =
			&g_array_index(lines, struct explanation_line, i);
		const struct value values[] = {
			{ VALUE_TEXT, .text = roles[line->role] },
			number(line->head.ts),
			number(line->amount),
			tid_of(store, line->head.thread),
			tid_of(store, line->culprit),
			number(line->cpu < 0 ? NONE : cpu_number(line->cpu)),
			{ VALUE_TEXT, .text = line->text },
			line->cause
				? (struct value){ VALUE_TEXT, .text = cause_names[line->cause - 1] }
				: number(NONE),
		};

		for (size_t j = 0; j < G_N_ELEMENTS(values); j++)
			exporter_value(exporter, values[j]);
	}
	exporter_finish(exporter, true);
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
static void print_verdict(const struct catalog *catalog, const int counts[2])
{
	g_autofree char *none = findings_none_text(catalog);
	g_autofree char *checked = doctor_checked(catalog);
	g_autofree char *unchecked = doctor_unchecked(catalog);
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
	print_verdict(space->store->catalog, counts);
	return true;
}
