/* Reads the summaries that stand for most of a scan's chunks. See store/summariser.h. */
#pragma once

#include "base/quantiles.h"
#include "query/table.h"
#include "store/summary_kinds.h"

/* The records of one stretch that have the same keys. */
struct summary_group {
	int64_t member[MAX_RECORD_WIDTH]; /* the greatest: its keys, and its head if there are
					     quantiles */
	int64_t count;
	int64_t sums[MAX_SUMMARY_MEASURES];
	struct scanner quantiles[MAX_SUMMARY_MEASURES]; /* for quantiles_merge() */
};

/* Whether all the records of each of the kind's groups have the same cell in this column. */
bool summary_has_key(const struct summary_kind *kind, const struct column *column);

/* The column's place among the kind's measures, or else their count. */
size_t summary_find_measure(const struct summary_kind *kind, const struct column *column);

typedef void (*summary_visitor)(void *data, const struct summary_group *group);

/*
 * Visits the groups of every stretch whose records all start and end within the scan's range. It
 * heeds no other part of the scan. Returns those stretches, for the caller to put in a scan's
 * `summarised` and then to free.
 */
GByteArray *summaries_visit(struct store *store, enum summary_id kind, const struct scan *scan,
			    summary_visitor visit, void *data);
