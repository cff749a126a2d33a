#include "analysis/spans.h"
#include "base/error.h"
#include "tables/list.h"

#define AT(member) SLOT(span_record, member)

static bool render_label(struct store *store, const int64_t *row,
			 enum notation notation G_GNUC_UNUSED, GString *out)
{
	g_string_append(out, row[AT(label)] > 0 && row[AT(kind)] == 0
				     ? g_quark_to_string((GQuark)row[AT(label)])
				     : store_string_or(store, row[AT(name)], ""));
	return true;
}

static bool render_fields(struct store *store, const int64_t *row, enum notation notation,
			  GString *out)
{
	return render_event_fields(store, (const int64_t[HEAD_WIDTH]){ [SLOT_ID] = row[AT(event)] },
				   notation, out);
}

static bool render_lane(struct store *store, const int64_t *row,
			enum notation notation G_GNUC_UNUSED, GString *out)
{
	if (!row[SLOT_THREAD] && row[AT(cpu)] >= 0)
		g_string_append_printf(out, "CPU %" PRId64, cpu_number(row[AT(cpu)]));
	else
		thread_describe(out, store, row[SLOT_THREAD]);
	return true;
}

static const struct column columns[] = {
	TS_COLUMN("The first event"),
	DUR_COLUMN("Until the second"),
	{ "lane", CELL_TEXT, UNIT_TEXT, SLOT_THREAD, RANK_HIDDEN, "Its thread, in words",
	  .render = render_lane, .reads = ALL_SLOTS },
	{ "label", CELL_TEXT, UNIT_TEXT, AT(name), RANK_ESSENTIAL,
	  "What * stood for, or else the first event's name; without arguments, its name",
	  .render = render_label, .reads = ALL_SLOTS },
	THREAD_COLUMNS,
	{ "depth", CELL_INT, UNIT_NUMBER, AT(depth), RANK_USEFUL,
	  "How many others it lies within" },
	{ "id", CELL_INT, UNIT_RESULT, AT(key), RANK_USEFUL,
	  "The field that pairs its events, if that is a number" },
	{ "fields", CELL_TEXT, UNIT_TEXT, AT(event), RANK_ESSENTIAL,
	  "JSON of the first event's fields", .render = render_fields },
	HOST_COLUMN(AT(host), get_host),
	{ "name", CELL_STRING, UNIT_TEXT, AT(name), RANK_HIDDEN,
	  "Its kind and what it is about; NULL with arguments", .title = "span" },
	{ "kind", CELL_STRING, UNIT_TEXT, AT(kind), RANK_HIDDEN,
	  "What its two events' names share; NULL with arguments" },
	CPU_COLUMN(AT(cpu), RANK_HIDDEN, "Where it began; NULL with arguments"),
	{ "evidence", CELL_LABEL, UNIT_TEXT, AT(evidence), RANK_HIDDEN,
	  "inferred if its events name no thread; unknown if it crosses a gap",
	  .labels = evidence_names },
	{ 0 },
};

/* A trace without the events has no spans, so that one file of views can serve every trace. */
static struct cursor *open_pairs(struct store *store, const struct scan *scan)
{
	g_autoptr(GArray) spans = spans_find(store, scan, pairing_of(scan, 0));
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct span_record));

	g_array_sort(spans, compare_heads);
	for (guint i = 0; i < spans->len; i++) {
		const struct span *span = &g_array_index(spans, struct span, i);
		const struct thread_entry *thread =
			catalog_thread(store->catalog, span->head.thread);
		struct span_record row = { span->head,
					   span->head.id,
					   span->key,
					   span->depth,
					   NO_CPU,
					   thread ? thread->host : scan->host,
					   .evidence = thread ? EVIDENCE_SEEN : EVIDENCE_INFERRED,
					   .label = span->name };

		g_array_append_val(rows, row);
	}
	return array_cursor(rows);
}

/* With --tid, the first argument is that thread's. */
static struct cursor *open_spans(struct store *store, const struct table *table,
				 const struct scan *scan, GError **error)
{
	if (scan->arguments[0] == NONE || (scan->arguments[1] == NONE && scan->threads))
		return open_series(store, table, scan, error);
	if (scan->arguments[1] != NONE)
		return open_pairs(store, scan);
	fail(error, ERROR_USAGE,
	     "spans needs two events' names or none, as in spans('app:*_entry', 'app:*_exit')");
	return NULL;
}

const struct table table_spans = {
	"spans",
	"Each pair of an event that begins something and one that ends it; with no arguments, "
	"those that ttop found",
	columns,
	ROW_WIDTH(span_record),
	open_spans,
	TABLE_SMALL,
	.series = SERIES_SPANS,
	.arguments = (const char *const[]){ "begin_name", "end_name", "id_name", NULL },
};
