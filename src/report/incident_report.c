#include "report/incident_report.h"

#include "report/doctor.h"
#include "report/finding_svg.h"
#include "report/info.h"
#include "report/overview_text.h"

#define LISTED_PROGRAMS 12
#define ALL_BUT_FIRST (~1U)

enum document_format report_format_for(const char *path)
{
	return g_str_has_suffix(path, ".html") || g_str_has_suffix(path, ".htm")
		       ? DOCUMENT_HTML
		       : DOCUMENT_MARKDOWN;
}

/* A line break in a name would otherwise start a command of its own. */
static void append_thread(GString *out, struct store *store, const struct thread_entry *thread)
{
	g_string_append_printf(out, " --tid %d", thread->tid);
	if (catalog_count(store->catalog, ROWS_HOSTS) > 1) {
		const int64_t host = thread->host;
		g_autofree char *quoted =
			g_shell_quote(store_string_or(store, get_host(store, &host, 0), ""));

		g_string_append_printf(out, " --host %s", g_strdelimit(quoted, "\n", '?'));
	}
}

static void put_commands(struct document doc, struct store *store, const struct head *head,
			 const char *sources)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, head->thread);
	int64_t margin = head->dur ? head->dur / 2 : 50 * MILLISECOND;
	g_autoptr(GString) who = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);

	if (thread)
		append_thread(who, store, thread);
	g_string_printf(text, "ttop%s --from %" PRId64 "ns --to %" PRId64 "ns %s\n", who->str,
			MAX(head->ts - margin, 0), head->ts + head->dur + margin, sources);
	if (thread && head->dur && store->catalog->trace.recorded & RECORDED_SWITCHES)
		g_string_append_printf(text,
				       "ttop why%s --from %" PRId64 "ns --to %" PRId64 "ns %s\n",
				       who->str, head->ts, head->ts + head->dur, sources);
	document_paragraph(doc, NULL, "To see it again:");
	document_code(doc, text->str);
}

/* A table of the lines from `first` on, with their times or else their amounts. */
static void put_lines(struct document doc, const GArray *lines, guint first, bool has_times)
{
	g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(cells, g_strdup(has_times ? "at" : "time"));
	g_ptr_array_add(cells, g_strdup(has_times ? "proof" : "what"));
	for (guint i = first; i < lines->len; i++) {
		const struct explanation_line *line =
			&g_array_index(lines, struct explanation_line, i);

		g_ptr_array_add(cells, g_strdup((has_times ? format_time(line->head.ts, 6, false)
							   : format_duration(line->amount))
							.text));
		g_ptr_array_add(cells, g_strdup(line->text));
	}
	if (lines->len > first)
		document_table(doc, cells, 2, 1);
}

static void put_finding(struct document doc, struct store *store,
			const struct overview_finding *own, const char *sources)
{
	const struct finding *finding = &own->finding;
	g_autofree char *heading = g_strdup_printf(
		"%s %" PRId64 ": %s", finding->severity == SEVERITY_PROBLEM ? "Problem" : "Note",
		finding->worst.head.id,
		own->cause ? own->cause : finding_kind_names[finding_kind(finding)]);
	g_autofree char *sentence = g_strconcat(own->line.text, ".", NULL);

	document_heading(doc, 3, heading);
	document_paragraph(doc, NULL, sentence);
	if (doc.format == DOCUMENT_HTML)
		write_finding_svg(doc.file, store, finding, NULL);
	put_lines(doc, own->proofs, 0, true);
	if (own->advice)
		document_paragraph(doc, "Next:", own->advice);
	put_commands(doc, store, &finding->worst.head, sources);
}

static void put_times(struct document doc, struct store *store, const struct overview *overview)
{
	g_autoptr(GPtrArray) programs = program_cells(overview, LISTED_PROGRAMS);
	g_autoptr(GPtrArray) spans = span_cells(overview, store);

	if (overview->programs->len || overview->spans->len)
		document_heading(doc, 2, "Where the time went");
	if (overview->story->len)
		document_paragraph(doc, NULL,
				   g_array_index(overview->story, struct explanation_line, 0).text);
	put_lines(doc, overview->story, 1, false);
	if (overview->programs->len)
		document_table(doc, programs, PROGRAM_COLUMNS, ALL_BUT_FIRST);
	if (overview->spans->len)
		document_table(doc, spans, SPAN_COLUMNS, ALL_BUT_FIRST);
	if (!overview->tally.cells)
		return;
	document_heading(doc, 2, "What the trace has most of");
	document_table(doc, overview->tally.cells, overview->tally.columns, ALL_BUT_FIRST);
}

static void put_limits(struct document doc, struct store *store)
{
	g_autoptr(GPtrArray) warnings = info_warnings(store);
	g_autofree char *checked = doctor_checked(store->catalog);
	g_autofree char *unchecked = doctor_unchecked(store);

	document_heading(doc, 2, "What the trace can tell");
	for (guint i = 0; i < warnings->len; i++)
		document_paragraph(doc, "Warning:", warnings->pdata[i]);
	if (checked)
		document_paragraph(doc, "Checked for:", checked);
	if (unchecked)
		document_paragraph(doc, "Could not check:", unchecked);
}

void write_report(struct document doc, struct store *store, const struct scan *scan,
		  const char *sources)
{
	struct overview *overview = overview_new(store, scan, true);
	g_autofree char *title = g_strconcat("ttop report: ", overview->verdict, NULL);
	g_autofree char *trends = trends_text(overview, true);

	document_begin(doc, title);
	document_paragraph(doc, NULL, overview->machine);
	if (doc.format == DOCUMENT_HTML)
		write_trends_svg(doc.file, overview);
	else if (*trends)
		document_code(doc, trends);
	if (overview->findings->len)
		document_heading(doc, 2, "Findings");
	for (guint i = 0; i < overview->findings->len; i++)
		put_finding(doc, store,
			    &g_array_index(overview->findings, struct overview_finding, i),
			    sources);
	put_times(doc, store, overview);
	put_limits(doc, store);
	document_end(doc);
	overview_free(overview);
}
