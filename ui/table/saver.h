/* Saves all the rows of a query to a file, in the background. */
#pragma once

#include "query/export.h"
#include "ui/table/table_query.h"

struct save_job;

typedef bool (*save_writer)(struct save_job *job, struct store *store, FILE *file, GError **error);

struct save_job {
	struct job job;
	struct table_query query;
	char *path;
	bool may_replace;
	save_writer write;
	int64_t detail; /* for `write` */
};

/* The query's rows: JSON if the name ends in .json, a graph for .dot, else CSV. */
bool save_rows(struct save_job *job, struct store *store, FILE *file, GError **error);

/* JSON if the name ends in .json, else CSV. */
enum format save_format(const char *path);

/* With "~/" expanded. The caller frees it. */
char *save_path(const char *typed);

/* No half-written file is ever left under that name. */
struct save_job *save_start(struct ui_state *ui, const struct table_query *query, const char *path,
			    bool may_replace, save_writer write, int64_t detail);

/* Tells the user once it is done, and clears *job. */
void save_refresh(struct ui_state *ui, struct save_job **job);
