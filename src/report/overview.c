#include "report/overview.h"

#include "analysis/cause.h"
#include "analysis/figures.h"
#include "analysis/pressure.h"
#include "base/text.h"
#include "report/finding_words.h"
#include "report/info.h"
#include "report/part_words.h"
#include "report/proofs.h"

#define LISTED_PROGRAMS 40
#define LISTED_SPANS 12

const char *const program_time_names[PROGRAM_TIMES] = { "running", "ready", "disk", "lock",
							"answer" };

struct short_text trend_name(const struct trend *trend)
{
	struct short_text name;

	if (trend->kind == TREND_PRESSURE)
		g_snprintf(name.text, sizeof name.text, "%s stalls",
			   resource_names[trend->resource]);
	else
		g_strlcpy(name.text, trend->kind == TREND_LOAD ? "CPUs busy" : "slowest request",
			  sizeof name.text);
	return name;
}

struct short_text trend_value(const struct trend *trend, double value)
{
	struct short_text out = format_duration((int64_t)MIN(value, (double)FOREVER));

	if (trend->kind != TREND_REQUESTS)
		g_snprintf(out.text, sizeof out.text, "%.0f%%", 100 * value);
	return out;
}

static void clear_finding(void *data)
{
	struct overview_finding *own = data;

	g_free(own->line.text);
	g_free(own->cause);
	g_free(own->advice);
	g_array_unref(own->proofs);
}

static struct overview_finding describe(struct store *store, const struct finding *finding)
{
	const struct instance *worst = &finding->worst;
	GString *text = g_string_new(NULL), *advice = g_string_new(NULL);
	bool has_advice = finding_advise(advice, store, finding);

	finding_describe(text, store, finding);
	return (struct overview_finding){
		*finding,
		{ LINE_HEADING, worst->head.dur, worst->head, worst->culprit, worst->cpu,
		  worst->cause, g_string_free(text, FALSE) },
		worst->cause ? g_strdup_printf("%s (%s)", cause_names[worst->cause - 1],
					       evidence_names[worst->evidence])
			     : NULL,
		finding_proofs(store, finding),
		g_string_free(advice, !has_advice),
	};
}

/* Returns how many are problems. */
static int add_findings(struct overview *overview, struct store *store, const GArray *findings)
{
	int problems = 0;

	overview->findings = g_array_new(FALSE, FALSE, sizeof(struct overview_finding));
	g_array_set_clear_func(overview->findings, clear_finding);
	for (guint i = 0; i < findings->len; i++) {
		struct overview_finding own =
			describe(store, &g_array_index(findings, struct finding, i));

		problems += own.finding.severity == SEVERITY_PROBLEM;
		g_array_append_val(overview->findings, own);
	}

	int notes = (int)findings->len - problems;
	GString *verdict = g_string_new("no problem");

	if (problems)
		g_string_printf(verdict, "%d problem%s", problems, text_plural(problems));
	if (notes)
		g_string_append_printf(verdict, ", %d note%s", notes, text_plural(notes));
	if (!problems && !(store->catalog->trace.recorded & RECORDED_SWITCHES))
		g_string_append(verdict, ", but delays cannot show without sched_switch");
	overview->verdict = g_string_free(verdict, FALSE);
	return problems;
}

static void tell_story(struct overview *overview, struct store *store,
		       const struct thread_entry *thread, const GArray *parts)
{
	int64_t from = MAX(thread->ts, overview->from),
		to = MIN(thread_end(store->catalog, thread), overview->to);

	if (from >= to)
		return;

	GString *text = g_string_new(NULL);

	thread_describe(text, store, thread->id);
	g_string_append_printf(
		text,
		thread->flags & THREAD_FORKED
			? " ran from %s, for %s. Most of that went like this:"
			: " is the busiest program. From %s, most of its %s went like this:",
		format_time(from, 3, false).text, format_duration(to - from).text);
	explanation_add(
		overview->story,
		(struct explanation_line){
			LINE_HEADING, to - from, { from, to - from, thread->id, 0 }, 0, NO_CPU },
		text);
	for (guint i = 0; i < parts->len; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);

		if (i && part->total < (to - from) / 20)
			break;
		part_describe(text = g_string_new(NULL), store, part, thread->id, 0);
		if (part->longest.cause)
			g_string_append_printf(text, " [%s]", cause_names[part->longest.cause - 1]);
		explanation_add(overview->story,
				(struct explanation_line){ LINE_PART, part->total,
							   part->longest.head,
							   part->longest.culprit, part->longest.cpu,
							   part->longest.cause },
				text);
	}
}

static void clear_program(void *data)
{
	g_free(((struct overview_program *)data)->name);
}

static void add_program(struct overview *overview, struct store *store,
			const struct program *program)
{
	const struct thread_entry *thread =
		leader_of(store->catalog, catalog_thread(store->catalog, program->thread));
	GString *name =
		g_string_new(program->is_kernel ? "kernel threads"
						: store_string_or(store, thread->name, "unnamed"));

	if (catalog_count(store->catalog, ROWS_HOSTS) > 1)
		g_string_append_printf(
			name, " on %s",
			store_string_or(store, get_thread_host(store, &program->thread, 0), "?"));
	g_array_append_vals(overview->programs,
			    &(struct overview_program){ *program, g_string_free(name, FALSE) }, 1);
}

/* The programs of the threads in `first` lead, in that order. */
static void add_programs(struct overview *overview, struct store *store, GArray *programs,
			 const int64_t first[2])
{
	const struct catalog *catalog = store->catalog;

	for (size_t i = 0; i < 2; i++) {
		const struct thread_entry *wanted = catalog_thread(catalog, first[i]);

		for (guint at = 0; wanted && at < programs->len; at++) {
			const struct program *program =
				&g_array_index(programs, struct program, at);

			if (!is_same_program(
				    leader_of(catalog, wanted),
				    leader_of(catalog, catalog_thread(catalog, program->thread))))
				continue;
			add_program(overview, store, program);
			g_array_remove_index(programs, at);
			break;
		}
	}
	for (guint i = 0; i < MIN(programs->len, LISTED_PROGRAMS); i++)
		add_program(overview, store, &g_array_index(programs, struct program, i));
}

struct overview *overview_new(struct store *store, const struct scan *scan, bool wants_findings)
{
	struct overview *overview = g_new0(struct overview, 1);
	struct figures figures = figures_of(store, scan, wants_findings);
	int64_t first[2] = { figures.head.workload, 0 };
	const struct thread_entry *workload = catalog_thread(store->catalog, first[0]);

	overview->from = figures.head.from;
	overview->to = figures.head.to;
	overview->machine =
		info_line(store, overview->from, overview->to, figures.head.tracer_time);
	overview->trends = g_array_ref(figures.trends);
	overview->spans = g_array_ref(figures.spans);
	g_array_set_size(overview->spans, MIN(overview->spans->len, LISTED_SPANS));
	overview->story = explanation_new();
	overview->programs = g_array_new(FALSE, FALSE, sizeof(struct overview_program));
	g_array_set_clear_func(overview->programs, clear_program);
	if (wants_findings && add_findings(overview, store, figures.findings)) {
		const struct instance *worst =
			&g_array_index(overview->findings, struct overview_finding, 0)
				 .finding.worst;

		first[0] = worst->head.thread;
		first[1] = worst->culprit;
	} else if (wants_findings && workload && figures.story->len) {
		tell_story(overview, store, workload, figures.story);
	}
	add_programs(overview, store, figures.programs, first);
	if (!(store->catalog->trace.recorded & RECORDED_SWITCHES) && !overview->spans->len)
		overview->tally = tally_of(store, scan);
	figures_clear(&figures);
	return overview;
}

void overview_free(struct overview *overview)
{
	if (!overview)
		return;
	g_clear_pointer(&overview->findings, g_array_unref);
	g_clear_pointer(&overview->tally.cells, g_ptr_array_unref);
	g_array_unref(overview->trends);
	g_array_unref(overview->story);
	g_array_unref(overview->programs);
	g_array_unref(overview->spans);
	g_free(overview->machine);
	g_free(overview->verdict);
	g_free(overview);
}
