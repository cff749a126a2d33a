/* Explains one row of any table. */
#pragma once

#include "analysis/findings/finding.h"
#include "query/table.h"
#include "report/explanation.h"

/*
 * A span or a request is set against a typical one, and a finding gives its proof. For any other
 * row, it is what the row's thread did meanwhile. Empty if the row has no thread. `table` may be
 * NULL.
 */
GArray *why_row(struct store *store, const struct table *table, const struct head *row,
		struct progress *progress);

/* A finding's sentence, proof and next step, and then its worst instance taken apart. */
GArray *why_finding(struct store *store, const struct finding *finding, struct progress *progress);

/* Whether the range holds more than one delay of the thread. */
bool spans_more_than_a_delay(struct store *store, const struct head *range);
