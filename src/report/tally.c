#include "report/tally.h"

#include "query/group.h"

#define LISTED_GROUPS 12
#define MOST_COLUMNS 5

struct subject {
	unsigned recorded;
	const char *table, *title;
	const char *columns[MOST_COLUMNS + 1]; /* of its groups; the first is their key */
	const char *titles[MOST_COLUMNS];
	const char *order;
};

/* The first that the trace has is used. */
static const struct subject subjects[] = {
	{ RECORDED_SYSCALLS,
	  "syscalls",
	  "syscalls by name",
	  { "name", "count", "dur_sum", "dur_p99", "dur_max" },
	  { "syscall", "count", "total", "p99", "max" },
	  "-dur_sum" },
	{ RECORDED_SAMPLES,
	  "samples",
	  "samples by thread",
	  { "comm", "count" },
	  { "thread", "samples" },
	  "-count" },
	{ RECORDED_MESSAGES,
	  "messages",
	  "messages by level",
	  { "level", "count" },
	  { "level", "messages" },
	  "-count" },
	{ 0, "events", "events by name", { "name", "count" }, { "event", "count" }, "-count" },
};

static void add_row(struct tally *tally, struct store *store, const struct subject *subject,
		    const struct table *groups, const int64_t *row)
{
	g_autoptr(GString) scratch = g_string_new(NULL);

	for (const char *const *name = subject->columns; *name; name++) {
		const struct column *column = table_column(groups, *name, NULL);
		struct value value = column_value(store, column, row, NOTATION_PLAIN, scratch);
		GString *text = g_string_new(value.type == VALUE_NULL ? "unknown" : NULL);

		if (value.type != VALUE_NULL)
			value_format(text, value, column->unit);
		g_ptr_array_add(tally->cells, g_string_free(text, FALSE));
	}
}

static void add_rows(struct tally *tally, struct store *store, const struct subject *subject,
		     const struct table *groups)
{
	struct query query = { groups, scan_all() };
	struct order order;

	order_parse(groups, subject->order, &order, NULL);

	struct cursor *cursor = query_open_sorted(store, &query, order, LISTED_GROUPS, NULL);

	for (const int64_t *row; (row = cursor_next(cursor));)
		add_row(tally, store, subject, groups, row);
	cursor_close(cursor, NULL);
}

struct tally tally_of(struct store *store, const struct scan *scan)
{
	const struct subject *subject = subjects;
	struct grouping grouping = { 0 };

	while (subject->recorded && !(store->catalog->trace.recorded & subject->recorded))
		subject++;

	struct query query = { table_named(subject->table), *scan };

	grouping_parse(query.table, subject->columns[0], &grouping, NULL);

	struct tally tally = { subject->title, g_ptr_array_new_with_free_func(g_free) };
	struct rowset *groups = query_group(store, &query, &grouping, NULL);

	while (subject->columns[tally.columns])
		g_ptr_array_add(tally.cells, g_strdup(subject->titles[tally.columns++]));
	if (groups)
		add_rows(&tally, store, subject, &groups->table);
	rowset_unref(groups);
	return tally;
}
