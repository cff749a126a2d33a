/*
 * Sums up a stretch, which is a run of one series' chunks, so that a query over a long range reads
 * one summary in place of them all.
 *
 *   summary = group...
 *   group   = key..., [ts, dur and thread of its greatest member,] count, (sum [,
 * counted(quantiles)])...
 */
#pragma once

#include "base/bytes.h"
#include "store/rows.h"
#include "store/summary_kinds.h"

/* A query reads at most twice this many chunks beside the summaries. */
#define STRETCH_CHUNKS 32

struct summariser;

/* NULL if the series has no summaries. */
struct summariser *summariser_new(enum series series, int64_t stretch);

/*
 * Adds some of a chunk's records. Several threads may call this at once, and the order makes no
 * difference.
 */
void summariser_add(struct summariser *summariser, const int64_t *records, size_t count,
		    const struct chunk_row *chunk);

/* Appends one summary, and fills its row but for the id. False if there is none of that kind. */
bool summariser_encode(struct summariser *summariser, enum summary_id kind, struct bytes *out,
		       struct summary_row *row);

void summariser_free(struct summariser *summariser);
