/*
 * The numbers behind the overview. They take a pass over all that a trace's causes claim, so for a
 * large trace those of the whole are worked out at the end of indexing, and stored.
 */
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/programs.h"
#include "analysis/span_summary.h"
#include "analysis/trends.h"

#define STORY_PARTS 4

struct figures {
	struct figures_head {
		int64_t from, to;
		int64_t tracer_time;
		int64_t workload; /* a thread, or 0 */
	} head;
	GArray *programs, *trends, *spans; /* see programs_of(), trends_of() and span_summaries() */
	GArray *findings; /* it and `story` may be NULL unless they were asked for */
	GArray *story; /* of struct part: the greatest of the workload's path, if findings show no
			  problem */
};

struct figures figures_of(struct store *store, const struct scan *scan, bool wants_findings);
void figures_clear(struct figures *figures);

/* What findings_of() gives, but from the store if they are there. */
GArray *figures_findings(struct store *store, const struct scan *scan);

/* Stores the figures of the whole trace in the finished store at `path`. */
bool figures_save(const char *path, GError **error);
