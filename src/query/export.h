/* Writes rows as aligned text, CSV or JSON, one at a time. */
#pragma once

#include "query/table.h"

#include <stdio.h>

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON
};

struct exporter;

struct exporter *exporter_new(FILE *file, enum format format);

/* Declare every column first. Then give each row's values in that order. */
void exporter_column(struct exporter *exporter, const char *name, enum unit unit);
void exporter_value(struct exporter *exporter, struct value value);

/* Whether writing has failed, so that more rows would be wasted. */
bool exporter_failed(const struct exporter *exporter);

/* Ends the output and frees the exporter. Unless `is_whole`, JSON is left unclosed. */
void exporter_finish(struct exporter *exporter, bool is_whole);

/*
 * Writes up to `limit` rows and closes the cursor. Text leaves out columns of RANK_HIDDEN, unless
 * `all_columns`.
 */
bool export_rows(FILE *file, enum format format, struct cursor *cursor, int64_t limit,
		 bool all_columns, GError **error);
