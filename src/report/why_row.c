#include "report/why_row.h"

#include "analysis/off_cpu.h"
#include "base/text.h"
#include "base/units.h"
#include "query/group.h"
#include "report/contrast.h"
#include "report/finding_words.h"
#include "report/proofs.h"
#include "report/why.h"

#define LISTED_RIVALS 6

bool spans_more_than_a_delay(struct store *store, const struct head *range)
{
	struct off_cpu off_cpu;

	return range->dur > 0 &&
	       (!off_cpu_at(store, range->thread, range->ts + range->dur / 2, &off_cpu) ||
		range->ts < off_cpu.asleep || range->ts + range->dur > off_cpu.runs);
}

static GArray *why_thread(struct store *store, const struct head *row, struct progress *progress)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, row->thread);
	struct head range = { row->ts, dur_extent(row->dur), row->thread, 0 };

	if (!thread || thread->flags & THREAD_IDLE)
		return explanation_new();
	if (spans_more_than_a_delay(store, &range))
		return why_over(store, thread, range.ts, range.ts + range.dur, progress);
	return why_at(store, thread, range.ts + range.dur / 2, progress);
}

/* A pivot's row has only the head of its greatest member. The caller frees the result, or NULL. */
static void *find_record(struct store *store, const struct table *table, const struct head *head)
{
	struct scan scan = scan_all();
	void *found = NULL;

	g_assert(table);
	scan.ts_from = head->ts;
	scan.ts_to = head->ts + 1;

	struct cursor *cursor = cursor_open(store, table, &scan, NULL);

	for (const int64_t *row; !found && (row = cursor_next(cursor));)
		if (row[SLOT_THREAD] == head->thread &&
		    dur_extent(row[SLOT_DUR]) == dur_extent(head->dur))
			found = g_memdup2(row, table->width * sizeof *row);
	cursor_close(cursor, NULL);
	return found;
}

static int busiest_first(const void *a, const void *b)
{
	return compare_ints(((const struct group_row *)b)->count,
			    ((const struct group_row *)a)->count);
}

static void add_rivals(GArray *lines, struct store *store, const struct disk_record *request,
		       struct progress *progress)
{
	struct query query = { table_named("disk_requests"), scan_all() };
	struct grouping grouping = { 0 };

	query.scan.from = request->head.ts;
	query.scan.to = request->head.ts + dur_extent(request->head.dur) + 1;
	query.scan.progress = progress;
	query.scan.matches[query.scan.match_count++] =
		(struct match){ table_column(query.table, "disk", NULL),
				column_cell(store, table_column(query.table, "disk", NULL),
					    &request->head.ts) };
	grouping_parse(query.table, "thread", &grouping, NULL);

	struct rowset *groups = query_group(store, &query, &grouping, NULL);

	if (groups)
		g_array_sort(groups->rows, busiest_first);
	for (guint i = 0; groups && i < MIN(groups->rows->len, LISTED_RIVALS); i++) {
		const struct group_row *group = (const struct group_row *)rowset_row(groups, i);
		GString *text = g_string_new(NULL);

		thread_describe(text, store, group->keys[0]);
		g_string_append_printf(
			text, " had %s request%s, %s in all.", format_count(group->count).text,
			text_plural(group->count),
			format_bytes(
				MAX(rowset_row(groups,
					       i)[table_column(&groups->table, "bytes_sum", NULL)
							  ->slot],
				    0))
				.text);
		explanation_add(
			lines,
			(struct explanation_line){ LINE_NOTE,
						   NONE,
						   { group->head.ts, dur_extent(group->head.dur),
						     group->head.thread, 0 },
						   0,
						   NO_CPU },
			text);
	}
	rowset_unref(groups);
}

/* Its own thread often does not wait for it, so what counts is what else the disk had to do. */
static GArray *why_disk(struct store *store, const struct disk_record *request,
			struct progress *progress)
{
	struct head head = { request->head.ts, dur_extent(request->head.dur), request->head.thread,
			     0 };
	GArray *lines = explanation_new();
	GString *text = g_string_new(NULL);

	g_string_printf(text, "From %s, a request of %s by ", format_time(head.ts, 6, false).text,
			format_bytes(MAX(request->bytes, 0)).text);
	thread_describe(text, store, head.thread);
	g_string_append_printf(text,
			       " took %s. On that disk meanwhile:", format_duration(head.dur).text);
	explanation_add(lines, (struct explanation_line){ LINE_HEADING, head.dur, head, 0, NO_CPU },
			text);
	add_rivals(lines, store, request, progress);
	return lines;
}

/* Moves the lines of `more` to the end of `lines`, and frees it. */
static void take_lines(GArray *lines, GArray *more)
{
	g_array_append_vals(lines, more->data, more->len);
	g_array_set_clear_func(more, NULL);
	g_array_unref(more);
}

GArray *why_finding(struct store *store, const struct finding *finding, struct progress *progress)
{
	const struct instance *worst = &finding->worst;
	struct explanation_line whole = { LINE_HEADING,   worst->head.dur, worst->head,
					  worst->culprit, worst->cpu,      worst->cause };
	GArray *lines = explanation_new();
	g_autoptr(GString) text = g_string_new(NULL);

	finding_describe(text, store, finding);
	explanation_add(lines, whole, g_string_append_c(g_string_new(text->str), ':'));
	take_lines(lines, finding_proofs(store, finding));
	for (guint i = 1; i < lines->len; i++) {
		struct explanation_line *line = &g_array_index(lines, struct explanation_line, i);

		line->culprit = line->culprit ? line->culprit : worst->culprit;
		line->amount = finding->part.total && i + 1 == lines->len ? finding->part.total
									  : line->amount;
	}
	whole.role = LINE_NOTE;
	if (finding_advise(g_string_assign(text, "Next: "), store, finding))
		explanation_add(lines, whole, g_string_new(text->str));

	g_autofree struct span_record *span =
		finding->kind == FINDING_SLOW_SPAN
			? find_record(store, table_named("spans"), &worst->head)
			: NULL;

	if (span)
		take_lines(lines, spans_compare(store, span, progress));
	else if (worst->head.dur && store->catalog->trace.recorded & RECORDED_SWITCHES)
		take_lines(lines, why_thread(store, &worst->head, progress));
	return lines;
}

GArray *why_row(struct store *store, const struct table *table, const struct head *row,
		struct progress *progress)
{
	const char *name = table ? table->name : "";
	bool is_special = has_word("spans requests disk_requests findings", slice_of(name));
	g_autofree void *record = is_special ? find_record(store, table, row) : NULL;

	if (!record)
		return why_thread(store, row, progress);
	if (table->series == SERIES_SPANS)
		return spans_compare(store, record, progress);
	if (table->series == SERIES_DISK)
		return why_disk(store, record, progress);
	return g_str_equal(name, "requests") ? requests_compare(store, record, progress)
					     : why_finding(store, record, progress);
}
