#include "analysis/spans.h"
#include "base/error.h"
#include "tables/list.h"

#define AT(member) SLOT(span, member)

static bool render_label(struct store *store G_GNUC_UNUSED, const int64_t *row,
			 enum notation notation G_GNUC_UNUSED, GString *out)
{
	g_string_append(out, g_quark_to_string((GQuark)row[AT(name)]));
	return true;
}

static bool render_lane(struct store *store, const int64_t *row,
			enum notation notation G_GNUC_UNUSED, GString *out)
{
	thread_describe(out, store, row[SLOT_THREAD]);
	return true;
}

static const struct column columns[] = {
	TS_COLUMN("The first event"),
	DUR_COLUMN("Until the second"),
	{ "lane", CELL_TEXT, UNIT_TEXT, SLOT_THREAD, RANK_HIDDEN, "Its thread, in words",
	  .render = render_lane },
	{ "label", CELL_TEXT, UNIT_TEXT, AT(name), RANK_ESSENTIAL,
	  "What * stood for, or else the first event's name", .render = render_label },
	THREAD_COLUMNS,
	{ "depth", CELL_INT, UNIT_NUMBER, AT(depth), RANK_USEFUL,
	  "How many others it lies within" },
	{ "id", CELL_INT, UNIT_RESULT, AT(key), RANK_USEFUL,
	  "The field that pairs its events, if that is a number" },
	{ "fields", CELL_TEXT, UNIT_TEXT, SLOT_ID, RANK_ESSENTIAL,
	  "JSON of the first event's fields", .render = render_event_fields },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

/* A trace without the events has no spans, so that one file of views can serve every trace. */
static struct cursor *open_spans(struct store *store, const struct table *table G_GNUC_UNUSED,
				 const struct scan *scan, GError **error)
{
	struct pairing pairing = pairing_of(scan, 0);

	if (scan->arguments[1] == NONE || !pairing.begin) {
		fail(error, ERROR_USAGE,
		     "spans needs two events' names, as in spans('app:*_entry', 'app:*_exit')");
		return NULL;
	}

	g_autoptr(GArray) spans = spans_find(store, scan, pairing);

	g_array_sort(spans, compare_heads);
	return array_cursor(spans);
}

const struct table table_spans = {
	"spans",
	"Each pair of an event that begins something and one that ends it",
	columns,
	ROW_WIDTH(span),
	open_spans,
	TABLE_SMALL,
	.arguments = (const char *const[]){ "begin_name", "end_name", "id_name", NULL },
};
