/* The rows of a comparison as an unlisted table, for the engine to filter, sort and export. */
#pragma once

#include "analysis/diff/diff.h"
#include "query/query.h"

extern const struct table table_diff;

/* All rows, by descending weight. The query and its rows borrow from `diff`. */
struct query diff_table_query(const struct diff *diff);

/* The row of the comparison that a row of the table stands for. */
const struct diff_row *diff_table_source(const int64_t *row);
