#include "analysis/figures.h"
#include "report/proofs.h"
#include "tables/list.h"

struct row {
	struct head head;
	int64_t line; /* its place among the finding's proofs */
	struct finding finding;
};

static bool render_text(struct store *store, const int64_t *slots,
			enum notation notation G_GNUC_UNUSED, GString *out)
{
	const struct row *row = (const void *)slots;
	g_autoptr(GArray) lines = finding_proofs(store, &row->finding);

	if (row->line < lines->len)
		g_string_append(out, g_array_index(lines, struct explanation_line, row->line).text);
	return row->line < lines->len;
}

static const struct column columns[] = {
	{ "rank", CELL_INT, UNIT_NUMBER, SLOT(row, finding.worst.head.id), RANK_ESSENTIAL,
	  "That of its finding" },
	TS_COLUMN("When it happened"),
	DUR_COLUMN("For how long"),
	THREAD_COLUMNS,
	{ "text", CELL_TEXT, UNIT_TEXT, SLOT(row, line), RANK_ESSENTIAL,
	  "What the trace shows there", .render = render_text, .reads = ALL_SLOTS },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

static struct cursor *open_proof(struct store *store, const struct table *table G_GNUC_UNUSED,
				 const struct scan *scan, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GArray) findings = figures_findings(store, scan);
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));

	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);
		g_autoptr(GArray) lines = finding_proofs(store, finding);

		for (guint j = 0; j < lines->len; j++) {
			struct row row = { g_array_index(lines, struct explanation_line, j).head, j,
					   *finding };

			row.head.id = rows->len + 1;
			g_array_append_val(rows, row);
		}
	}
	return array_cursor(rows);
}

/* A range chooses the findings. Their proof is given whole, though it may lie outside. */
const struct table table_proof = {
	"proof",    "What the trace shows of each finding",      columns, ROW_WIDTH(row),
	open_proof, TABLE_SMALL | TABLE_RANKED | TABLE_TIMELESS,
};
