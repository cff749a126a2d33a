#include "ui/widgets/saver.h"

#include "base/error.h"
#include "query/export.h"

#include "query/link_graph.h"
#include "query/tables.h"
#include <fcntl.h>
#include <unistd.h>

static bool check_place(const struct save_job *own, struct store *store, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(own->path);
	g_autofree char *real = realpath(folder, NULL);
	const struct source_row *source;

	if (!real)
		return fail_errno(error, folder);
	for (int64_t id = 0; (source = catalog_row(store->catalog, ROWS_SOURCES, id)); id++) {
		const char *trace = store_string_or(store, source->path, "?");

		if (g_str_has_prefix(real, trace) && strchr("/", real[strlen(trace)]))
			return fail(error, ERROR_FAILED, "%s: ttop never writes inside a trace",
				    own->path);
	}
	if (g_file_test(own->path, G_FILE_TEST_EXISTS) &&
	    !(own->may_replace && g_file_test(own->path, G_FILE_TEST_IS_REGULAR)))
		return fail(error, ERROR_FAILED, "%s exists; :save! replaces a file", own->path);
	return true;
}

static bool write_graph(struct save_job *own, struct store *store, FILE *file, GError **error)
{
	struct query query = question_query(&own->question, &own->job.progress);

	if (query.table != &table_links)
		return fail(error, ERROR_USAGE, "only the links can be saved as a graph");

	struct cursor *cursor = query_open(store, &query, error);

	return cursor && link_graph_write(file, GRAPH_DOT, cursor, error);
}

static bool write_rows(struct save_job *own, struct store *store, FILE *file, GError **error)
{
	struct query query = question_query(&own->question, &own->job.progress);
	struct grouping flat = own->question.grouping;
	struct rowset *groups = NULL;

	flat.is_pivot = false;
	if (flat.key_count && !(groups = query_group(store, &query, &flat, error)))
		return false;
	if (groups)
		query = (struct query){ &groups->table, scan_all() };
	struct order order = question_order(&own->question, query.table);

	query.scan.ordered = true;
	struct cursor *cursor = order.column
					? query_open_sorted(store, &query, order, INT64_MAX, error)
					: query_open(store, &query, error);
	bool good =
		cursor &&
		export_rows(file, g_str_has_suffix(own->path, ".json") ? FORMAT_JSON : FORMAT_CSV,
			    cursor, INT64_MAX, true, error);

	rowset_unref(groups);
	return good;
}

bool save_rows(struct save_job *job, struct store *store, FILE *file, GError **error)
{
	return (g_str_has_suffix(job->path, ".dot") ? write_graph : write_rows)(job, store, file,
										error);
}

static void run(struct job *job, struct store *store)
{
	struct save_job *own = (struct save_job *)job;
	g_autofree char *draft = g_strconcat(own->path, ".XXXXXX", NULL);

	if (!check_place(own, store, &job->error))
		return;
	int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file) {
		fail_errno(&job->error, own->path);
		return;
	}
	bool good = own->write(own, store, file, &job->error) &&
		    !progress_cancelled(&job->progress) && !ferror(file);

	if (fclose(file) != 0 || !good || rename(draft, own->path) != 0) {
		fail_errno(&job->error, own->path);
		unlink(draft);
	}
}

static void clear(struct job *job)
{
	question_clear(&((struct save_job *)job)->question);
	g_free(((struct save_job *)job)->path);
}

struct save_job *save_start(struct stage *stage, const struct question *question, const char *path,
			    bool may_replace, save_writer write, int64_t detail)
{
	struct save_job *job = g_new0(struct save_job, 1);
	char *full = g_str_has_prefix(path, "~/")
			     ? g_build_filename(g_get_home_dir(), path + 2, NULL)
			     : g_strdup(path);

	*job = (struct save_job){ { run, clear }, question_copy(question), full, may_replace, write,
				  detail };
	stage_submit(stage, PACE_SLOW, &job->job);
	return job;
}

void save_refresh(struct stage *stage, struct save_job **job)
{
	if (!job_is_done(*job))
		return;
	if ((*job)->job.error)
		stage_say(stage, "Not saved: %s", (*job)->job.error->message);
	else
		stage_say(stage, "Saved %s", (*job)->path);
	job_drop(g_steal_pointer(job));
}
