#include "analysis/span_summary.h"

#include "query/group.h"

static int64_t cell_of(const struct rowset *groups, guint index, const char *name)
{
	return rowset_row(groups, index)[table_column(&groups->table, name, NULL)->slot];
}

static int greatest_first(const void *a, const void *b)
{
	return compare_ints(((const struct span_summary *)b)->total,
			    ((const struct span_summary *)a)->total);
}

GArray *span_summaries(struct store *store, const struct scan *scan)
{
	GArray *summaries = g_array_new(FALSE, FALSE, sizeof(struct span_summary));
	struct query query = { table_named("spans"), *scan };
	struct grouping grouping = { 0 };

	query.scan.min_dur = 0;
	grouping_parse(query.table, "name", &grouping, NULL);

	struct rowset *groups = query_group(store, &query, &grouping, NULL);

	for (guint i = 0; groups && i < groups->rows->len; i++) {
		struct span_summary summary = {
			cell_of(groups, i, "name"),    cell_of(groups, i, "count"),
			cell_of(groups, i, "dur_sum"), cell_of(groups, i, "dur_p50"),
			cell_of(groups, i, "dur_p99"), cell_of(groups, i, "dur_max")
		};

		g_array_append_val(summaries, summary);
	}
	rowset_unref(groups);
	g_array_sort(summaries, greatest_first);
	return summaries;
}
