#include "tables/diff.h"

#include "report/diff_words.h"

#define AT(member) SLOT(diff_record, member)

/* Its id is its rank, so that ties in any order keep the largest change first. */
struct diff_record {
	struct head head;
	union {
		const struct diff_row *source;
		int64_t texts; /* makes the pointer a whole slot on any machine */
	};
	int64_t unit, before, after, change, ratio, ratio_order, weight;
	int64_t threads_before, threads_after, tid_before, tid_after;
};

static const char *const unit_names[] = { "ns", "bytes", "count", NULL };

const struct diff_row *diff_table_source(const int64_t *row)
{
	return ((const struct diff_record *)row)->source;
}

static bool append(GString *out, const char *text)
{
	if (text)
		g_string_append(out, text);
	return text != NULL;
}

static bool render_aspect(struct store *store G_GNUC_UNUSED, const int64_t *row,
			  enum notation notation G_GNUC_UNUSED, GString *out)
{
	return append(out, diff_table_source(row)->aspect);
}

static bool render_subject(struct store *store G_GNUC_UNUSED, const int64_t *row,
			   enum notation notation G_GNUC_UNUSED, GString *out)
{
	return append(out, diff_table_source(row)->subject);
}

static bool render_item(struct store *store G_GNUC_UNUSED, const int64_t *row,
			enum notation notation G_GNUC_UNUSED, GString *out)
{
	return append(out, diff_table_source(row)->item);
}

static bool render_status(struct store *store G_GNUC_UNUSED, const int64_t *row,
			  enum notation notation G_GNUC_UNUSED, GString *out)
{
	return append(out, diff_status(diff_table_source(row)));
}

static bool render_ancestry(struct store *store G_GNUC_UNUSED, const int64_t *row,
			    enum notation notation G_GNUC_UNUSED, GString *out)
{
	return append(out, diff_table_source(row)->ancestry);
}

static bool render_keywords(struct store *store G_GNUC_UNUSED, const int64_t *row,
			    enum notation notation G_GNUC_UNUSED, GString *out)
{
	g_autofree char *keywords = diff_keywords(diff_table_source(row));

	return append(out, keywords);
}

/* A text filter looks only in columns that are not hidden. Those with a # are not exported. */
static const struct column columns[] = {
	{ "aspect", CELL_TEXT, UNIT_TEXT, AT(texts), RANK_HIDDEN, "What is measured",
	  .render = render_aspect },
	{ "subject", CELL_TEXT, UNIT_TEXT, AT(texts), RANK_HIDDEN, "The threads' name",
	  .render = render_subject },
	{ "item", CELL_TEXT, UNIT_TEXT, AT(texts), RANK_HIDDEN, "The call, file or state",
	  .render = render_item },
	{ "unit", CELL_LABEL, UNIT_TEXT, AT(unit), RANK_HIDDEN, "ns, bytes or count",
	  .labels = unit_names },
	{ "before", CELL_INT, UNIT_NUMBER, AT(before), RANK_HIDDEN, "In the earlier trace" },
	{ "after", CELL_INT, UNIT_NUMBER, AT(after), RANK_HIDDEN, "In the later trace" },
	{ "change", CELL_INT, UNIT_NUMBER, AT(change), RANK_HIDDEN, "after - before" },
	{ "ratio", CELL_REAL, UNIT_NUMBER, AT(ratio), RANK_HIDDEN, "after / before" },
	{ "status", CELL_TEXT, UNIT_TEXT, AT(texts), RANK_HIDDEN, "new or gone",
	  .render = render_status },
	{ "weight", CELL_INT, UNIT_DURATION, AT(weight), RANK_HIDDEN, "The time that ranks it" },
	{ "ancestry", CELL_TEXT, UNIT_TEXT, AT(texts), RANK_HIDDEN, "The threads' ancestors",
	  .render = render_ancestry },
	{ "threads_before", CELL_INT, UNIT_COUNT, AT(threads_before), RANK_HIDDEN,
	  "How many threads there were" },
	{ "threads_after", CELL_INT, UNIT_COUNT, AT(threads_after), RANK_HIDDEN,
	  "How many there are" },
	{ "tid_before", CELL_INT, UNIT_NUMBER, AT(tid_before), RANK_HIDDEN,
	  "The thread that gave most" },
	{ "tid_after", CELL_INT, UNIT_NUMBER, AT(tid_after), RANK_HIDDEN,
	  "The same, in the later trace" },
	{ "#ratio", CELL_REAL, UNIT_NUMBER, AT(ratio_order), RANK_HIDDEN,
	  "The ratio, or -1 so that a row without one sorts lowest" },
	{ "#keywords", CELL_TEXT, UNIT_TEXT, AT(texts), RANK_ESSENTIAL,
	  "The names together, so that a filter may span them", .render = render_keywords },
	{ 0 },
};

static void build(struct store *store G_GNUC_UNUSED, const struct scan *scan, GArray *rows)
{
	const struct diff *diff = scan->input;

	for (guint i = 0; i < diff->rows->len; i++) {
		const struct diff_row *row = &g_array_index(diff->rows, struct diff_row, i);
		int64_t before = row->values[BEFORE], after = row->values[AFTER];
		int64_t ratio = real_cell(before ? (double)after / (double)before : -1);
		struct diff_record record = {
			.head.id = i,
			.source = row,
			.unit = row->unit == UNIT_DURATION ? 0
				: row->unit == UNIT_BYTES  ? 1
							   : 2,
			.before = before,
			.after = after,
			.change = diff_change(row),
			.ratio = before ? ratio : NONE,
			.ratio_order = ratio,
			.weight = row->weight,
			.threads_before = row->threads[BEFORE],
			.threads_after = row->threads[AFTER],
			.tid_before = row->tids[BEFORE],
			.tid_after = row->tids[AFTER],
		};

		g_array_append_val(rows, record);
	}
}

const struct table table_diff = {
	"diff",         "What changed from one trace to another",
	columns,        ROW_WIDTH(diff_record),
	open_built,     TABLE_SMALL | TABLE_TIMELESS | TABLE_THREADLESS,
	.build = build,
};

struct query diff_table_query(const struct diff *diff)
{
	struct query query = { &table_diff, scan_all() };

	query.scan.input = diff;
	return query;
}
