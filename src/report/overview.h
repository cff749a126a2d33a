/*
 * The overview: which machine and when, whether something is wrong, since when and why, and where
 * the time went. The browser, the plain text and the reports all show this. Its texts are as the
 * trace had them.
 */
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/programs.h"
#include "analysis/span_summary.h"
#include "analysis/trends.h"
#include "base/units.h"
#include "report/explanation.h"
#include "report/tally.h"

struct overview_finding {
	struct finding finding;
	struct explanation_line line; /* its sentence, and where to look */
	char *cause;                  /* "disk_queue (seen)", or NULL */
	GArray *proofs;               /* see explanation_new() */
	char *advice;                 /* or NULL */
};

struct overview_program {
	struct program program;
	char *name;
};

struct overview {
	int64_t from, to;
	char *machine; /* "db-2 · Linux 6.1 · 4 CPUs · 2026-03-04 14:03:07, 6.2 s · nothing lost" */
	GArray *trends;
	GArray *findings; /* of struct overview_finding; NULL if they were not asked for */
	char *verdict;    /* "1 problem, 2 notes", or NULL likewise */
	GArray *story;    /* lines on what the workload did; empty if there is a problem */
	GArray *programs; /* of struct overview_program: the first few, led by those that matter */
	GArray *spans;    /* of struct span_summary: the few with the most time */
	struct tally tally; /* its cells are NULL if the trace has switches or spans */
};

extern const char *const program_time_names[PROGRAM_TIMES];

/* Findings take a whole store, so one that is still being built does without. */
struct overview *overview_new(struct store *store, const struct scan *scan, bool wants_findings);
void overview_free(struct overview *overview);

/* "CPUs busy", "disk stalls" or "slowest request", and one of its values. */
struct short_text trend_name(const struct trend *trend);
struct short_text trend_value(const struct trend *trend, double value);
