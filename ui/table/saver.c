#include "ui/table/saver.h"

#include "base/error.h"
#include "query/safe_file.h"
#include "report/link_graph.h"
#include "tables/list.h"

static bool write_graph(struct save_job *own, struct store *store, FILE *file, GError **error)
{
	struct query query = table_query_borrow(&own->query, &own->job.progress);

	if (query.table != &table_links)
		return fail(error, ERROR_USAGE, "only the links can be saved as a graph");

	struct cursor *cursor = query_open(store, &query, error);

	return cursor && link_graph_write(file, GRAPH_DOT, cursor, error);
}

static bool write_rows(struct save_job *own, struct store *store, FILE *file, GError **error)
{
	struct query query = table_query_borrow(&own->query, &own->job.progress);
	struct grouping flat = own->query.grouping;
	struct rowset *groups = NULL;

	flat.is_pivot = false;
	if (flat.key_count && !(groups = query_group(store, &query, &flat, error)))
		return false;
	if (groups)
		query = (struct query){ &groups->table, scan_all() };
	struct order order = table_query_order(&own->query, query.table);

	query.scan.ordered = true;
	struct cursor *cursor = order.column
					? query_open_sorted(store, &query, order, INT64_MAX, error)
					: query_open(store, &query, error);
	bool good =
		cursor && export_rows(file, save_format(own->path), cursor, INT64_MAX, true, error);

	rowset_unref(groups);
	return good;
}

bool save_rows(struct save_job *job, struct store *store, FILE *file, GError **error)
{
	return (g_str_has_suffix(job->path, ".dot") ? write_graph : write_rows)(job, store, file,
										error);
}

static bool write_file(void *job, struct store *store, FILE *file, GError **error)
{
	struct save_job *own = job;

	return own->write(own, store, file, error) && (!progress_cancelled(&own->job.progress) ||
						       fail(error, ERROR_CANCELLED, "cancelled"));
}

static void run(struct job *job, struct store *store)
{
	struct save_job *own = (struct save_job *)job;

	save_file(store, own->path, own->may_replace ? SAVE_REPLACING : SAVE_NEW, write_file, own,
		  &job->error);
}

static void clear(struct job *job)
{
	table_query_clear(&((struct save_job *)job)->query);
	g_free(((struct save_job *)job)->path);
}

enum format save_format(const char *path)
{
	return g_str_has_suffix(path, ".json") ? FORMAT_JSON : FORMAT_CSV;
}

char *save_path(const char *typed)
{
	return g_str_has_prefix(typed, "~/") ? g_build_filename(g_get_home_dir(), typed + 2, NULL)
					     : g_strdup(typed);
}

struct save_job *save_start(struct ui_state *ui, const struct table_query *query, const char *path,
			    bool may_replace, save_writer write, int64_t detail)
{
	struct save_job *job = g_new0(struct save_job, 1);

	*job = (struct save_job){ { run, clear },  table_query_copy(query),
				  save_path(path), may_replace,
				  write,           detail };
	ui_submit(ui, QUEUE_SLOW, &job->job);
	return job;
}

void save_refresh(struct ui_state *ui, struct save_job **job)
{
	if (!job_is_done(*job))
		return;
	if ((*job)->job.error)
		ui_say(ui, "Not saved: %s", (*job)->job.error->message);
	else
		ui_say(ui, "Saved %s", (*job)->path);
	job_drop(g_steal_pointer(job));
}
