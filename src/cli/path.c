#include "analysis/path.h"

#include "base/error.h"
#include "cli/cli.h"
#include "query/group.h"
#include "tables/list.h"

static int64_t cell_of(const struct rowset *groups, const char *name, const int64_t *row)
{
	return row[table_column(&groups->table, name, NULL)->slot];
}

static void put_summary(struct exporter *exporter, struct store *store, const struct rowset *groups,
			struct cursor *cursor)
{
	size_t key_count =
		(size_t)(table_column(&groups->table, "count", NULL) - groups->table.columns);
	int64_t total = 0;

	for (guint i = 0; i < groups->rows->len; i++)
		total += cell_of(groups, "dur_sum", rowset_row(groups, i));
	exporter_column(exporter, "dur", UNIT_DURATION);
	exporter_column(exporter, "percent", UNIT_PERCENT);
	for (size_t i = 0; i <= key_count; i++)
		exporter_column(exporter, groups->table.columns[i].name,
				groups->table.columns[i].unit);
	for (const int64_t *row; (row = cursor_next(cursor));) {
		int64_t dur = cell_of(groups, "dur_sum", row);

		exporter_value(exporter, (struct value){ VALUE_INT, .integer = dur });
		exporter_value(exporter, (struct value){ VALUE_REAL, .real = 100 * (double)dur /
									     (double)total });
		for (size_t i = 0; i <= key_count; i++)
			exporter_value(exporter, column_value(store, &groups->table.columns[i], row,
							      NOTATION_PLAIN, NULL));
	}
}

static bool print_summary(const struct invocation *call, struct store *store,
			  const struct query *path, const char *keys, int64_t limit, GError **error)
{
	struct grouping grouping = { 0 };
	struct rowset *groups = grouping_parse(path->table, keys, &grouping, error)
					? query_group(store, path, &grouping, error)
					: NULL;

	if (!groups)
		return false;
	struct order order = { table_column(&groups->table, "dur_sum", NULL), true };
	struct cursor *cursor = query_open_sorted(
		store, &(struct query){ &groups->table, scan_all() }, order, limit, error);
	bool good = cursor != NULL;

	if (cursor) {
		struct exporter *exporter = exporter_new(stdout, call->format);

		put_summary(exporter, store, groups, cursor);
		good = cursor_close(cursor, error);
		exporter_finish(exporter, good);
	}
	rowset_unref(groups);
	return good;
}

/* The summaries come last, where they stay on the screen. */
static bool print_summaries(const struct invocation *call, struct store *store,
			    const struct query *path, GError **error)
{
	enum {
		LONGEST = 15
	};

	puts("By thread and reason, the longest:");
	if (!print_summary(call, store, path, "comm,tid,state", LONGEST, error))
		return false;
	puts("\nBy program and reason, the longest:");
	if (!print_summary(call, store, path, "comm,state", LONGEST, error))
		return false;
	puts("\nBy reason:");
	return print_summary(call, store, path, "state", INT64_MAX, error);
}

static bool print_path(const struct invocation *call, struct workspace *space, GError **error)
{
	struct query path = { &table_critical_path, space->scan };

	path.scan.arguments[PATH_FROM] = call->from ? path.scan.from : NONE;
	path.scan.arguments[PATH_TO] = call->to ? path.scan.to : NONE;
	struct cursor *cursor = query_open(space->store, &path, error);

	if (!cursor)
		return false;
	warn_of_needs(space, path.table);
	if (!(call->summary ? cursor_close(cursor, error)
			    : export_rows(stdout, call->format, cursor, INT64_MAX, false, error)))
		return false;
	if (call->format != FORMAT_TEXT)
		return !call->summary ||
		       print_summary(call, space->store, &path, "comm,tid,state", INT64_MAX, error);
	fputs(call->summary ? "" : "\n", stdout);
	return print_summaries(call, space->store, &path, error);
}

static bool run(const struct invocation *call, GError **error)
{
	if (!names_thread(call))
		return fail(error, ERROR_USAGE,
			    "say whose path with --tid N, --pid N or --comm NAME; 'ttop table "
			    "threads' lists them");
	return with_workspace(call, call->operands, print_path, error);
}

const struct command command_path = { "path",
				      "--tid N SOURCE...",
				      "a thread's critical path, with a summary",
				      TAKES_RANGE | TAKES_PROVISIONAL | TAKES_SUMMARY,
				      run,
				      { "path --comm make --summary my-trace",
					"path --tid 192 --from 1.5s --to 1.6s my-trace" } };
