#include "analysis/figures.h"
#include "report/finding_words.h"
#include "tables/list.h"

#define AT(member) SLOT(finding, member)

static bool render_summary(struct store *store, const int64_t *row,
			   enum notation notation G_GNUC_UNUSED, GString *out)
{
	finding_describe(out, store, (const struct finding *)row);
	return true;
}

static bool render_advice(struct store *store, const int64_t *row,
			  enum notation notation G_GNUC_UNUSED, GString *out)
{
	return finding_advise(out, store, (const struct finding *)row);
}

static int64_t get_kind(struct store *store G_GNUC_UNUSED, const int64_t *row,
			size_t slot G_GNUC_UNUSED)
{
	return finding_kind((const struct finding *)row);
}

static int64_t get_victims(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] + row[AT(other_victims)];
}

static int64_t get_finding_host(struct store *store, const int64_t *row, size_t slot)
{
	return row[SLOT_THREAD] ? get_thread_host(store, row, SLOT_THREAD)
				: get_cpu_host(store, row, slot);
}

static const struct column columns[] = {
	{ "rank", CELL_INT, UNIT_NUMBER, SLOT_ID, RANK_ESSENTIAL, "1 is the first to look at" },
	TS_COLUMN("Where its worst instance starts"),
	DUR_COLUMN("How long that lasts"),
	{ "kind", CELL_LABEL, UNIT_TEXT, AT(kind), RANK_ESSENTIAL,
	  "Such as late_wakeup; the manual lists them", .get = get_kind, .reads = ALL_SLOTS,
	  .labels = finding_kind_names },
	THREAD_COLUMNS,
	OTHER_THREAD_COLUMNS("culprit", AT(worst.culprit), RANK_EXTRA,
			     "The thread to blame, if there is one"),
	CPU_COLUMN(AT(worst.cpu), RANK_HIDDEN, "Where it happened"),
	{ "repeats", CELL_INT, UNIT_COUNT, AT(count), RANK_HIDDEN,
	  "How many instances are folded into it" },
	{ "total", CELL_INT, UNIT_DURATION, AT(total), RANK_HIDDEN,
	  "Their time in all; of a cause, what this thread lost" },
	{ "summary", CELL_TEXT, UNIT_TEXT, AT(kind), RANK_ESSENTIAL,
	  "What happened and why, in a sentence", .render = render_summary, .reads = ALL_SLOTS },
	HOST_COLUMN(AT(worst.cpu), get_finding_host),
	CAUSE_COLUMN(AT(worst.cause), RANK_USEFUL),
	{ "severity", CELL_LABEL, UNIT_TEXT, AT(severity), RANK_USEFUL,
	  "problem, if someone would want to be woken for it; else note",
	  .labels = severity_names },
	{ "object", CELL_STRING, UNIT_TEXT, AT(worst.object), RANK_HIDDEN,
	  "The lock, disk or other thing that it is about", .get = get_path },
	{ "evidence", CELL_LABEL, UNIT_TEXT, AT(worst.evidence), RANK_HIDDEN,
	  "seen, inferred or unknown", .labels = evidence_names },
	{ "victims", CELL_INT, UNIT_COUNT, AT(victims), RANK_HIDDEN, "How many threads lost time",
	  .get = get_victims, .reads = ALL_SLOTS },
	{ "advice", CELL_TEXT, UNIT_TEXT, AT(kind), RANK_HIDDEN, "What to check or change next",
	  .render = render_advice, .reads = ALL_SLOTS },
	CGROUP_COLUMNS,
	{ 0 },
};

static struct cursor *open_findings(struct store *store, const struct table *table G_GNUC_UNUSED,
				    const struct scan *scan, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GArray) findings = figures_findings(store, scan);

	return array_cursor(findings);
}

const struct table table_findings = {
	"findings",    "What stands out, in rank order", columns, ROW_WIDTH(finding),
	open_findings, TABLE_SMALL | TABLE_RANKED,
};
