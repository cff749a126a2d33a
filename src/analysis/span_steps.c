#include "analysis/span_steps.h"

#define MAX_STEPS 256
#define FEW 10
#define MAX_COMPARED 100000

static void add_step(GArray *steps, int64_t from, int64_t to, struct head head)
{
	guint at = 0;

	while (at < steps->len && (g_array_index(steps, struct span_step, at).from != from ||
				   g_array_index(steps, struct span_step, at).to != to))
		at++;
	if (at == MAX_STEPS)
		return;
	if (at == steps->len)
		g_array_append_vals(steps, &(struct span_step){ from, to }, 1);

	struct span_step *step = &g_array_index(steps, struct span_step, at);

	step->total += head.dur;
	if (head.dur >= step->longest.dur)
		step->longest = head;
}

GArray *span_steps(struct store *store, const struct span_record *span, struct progress *progress)
{
	const struct table *events = table_named("events");
	size_t name = table_column(events, "name", NULL)->slot,
	       cpu = table_column(events, "cpu", NULL)->slot;
	GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct span_step));
	struct scan scan = scan_all();
	int64_t last_name = 0, last_ts = 0;

	scan.ts_from = span->head.ts;
	scan.ts_to = span->head.ts + dur_extent(span->head.dur) + 1;
	scan.host = span->host;
	scan.progress = progress;

	struct cursor *cursor = cursor_open(store, events, &scan, NULL);

	for (const int64_t *row; (row = cursor_next(cursor));) {
		if (row[SLOT_ID] < span->event || row[SLOT_THREAD] != span->head.thread ||
		    (!span->head.thread && span->cpu >= 0 && row[cpu] != cpu_number(span->cpu)))
			continue;
		if (last_name)
			add_step(steps, last_name, row[name],
				 (struct head){ last_ts, row[SLOT_TS] - last_ts, span->head.thread,
						0 });
		last_name = row[name];
		last_ts = row[SLOT_TS];
	}
	cursor_close(cursor, NULL);
	return steps;
}

static int shortest_first(const void *a, const void *b)
{
	return compare_ints(((const struct head *)a)->dur, ((const struct head *)b)->dur);
}

static GArray *spans_with(struct store *store, const char *column, int64_t string,
			  struct progress *progress)
{
	GArray *like = g_array_new(FALSE, FALSE, sizeof(struct span_record));
	struct scan scan = scan_all();
	const int64_t *row;

	scan.min_dur = 0;
	scan.progress = progress;
	scan.matches[scan.match_count++] =
		(struct match){ table_column(table_named("spans"), column, NULL), string };

	struct cursor *cursor = cursor_open(store, table_named("spans"), &scan, NULL);

	while (like->len < MAX_COMPARED && (row = cursor_next(cursor)))
		g_array_append_vals(like, row, 1);
	cursor_close(cursor, NULL);
	return like;
}

int64_t span_typical(struct store *store, const struct span_record *span,
		     struct span_record *typical, struct progress *progress)
{
	g_autoptr(GArray) named = spans_with(store, "name", span->name, progress);
	g_autoptr(GArray) like = named->len < FEW ? spans_with(store, "kind", span->kind, progress)
						  : g_array_ref(named);

	g_array_sort(like, shortest_first);
	if (like->len)
		*typical = g_array_index(like, struct span_record, like->len / 2);
	return like->len;
}
