/* What changed from one trace to another. report/diff_words.h puts it into words. */
#pragma once

#include "analysis/diff/diff_row.h"
#include "base/progress.h"

/* The earlier trace, and what to compare. It borrows its texts. */
struct baseline {
	const char *path, *name;      /* of its finished store, and for people */
	const char *from, *to, *host; /* as the user gave them, for each trace; or NULL */
	int64_t tid;                  /* in the earlier one: whose critical path; or NONE */
};

enum diff_note_kind {
	DIFF_NOT_RECORDED,  /* only the other trace has the events for `aspects` */
	DIFF_NO_STATE_DUMP, /* only the other trace has one */
	DIFF_LOST_EVENTS,
	DIFF_OUTSIDE_RANGE,
	DIFF_NO_PATH_EVENTS, /* a path was asked for, but a trace lacks switches or wake-ups */
	DIFF_NO_PATH_THREAD, /* a path was asked for, but the later trace lacks its thread */
};

/* Something about one of the traces that limits the comparison. */
struct diff_note {
	enum diff_note_kind kind;
	enum side side;
	unsigned aspects; /* a bit for each enum aspect */
};

struct diff {
	GArray *rows;  /* of struct diff_row: only those that changed, by descending weight */
	GArray *notes; /* of struct diff_note */
	int64_t lengths[SIDES]; /* of the ranges that were compared */
	/* The names of the threads whose critical paths were compared, if both are not NULL. */
	const char *path_threads[SIDES];
	int64_t path_lengths[SIDES]; /* of those threads' lives; NONE unless they began and ended
					there */
	/* A bit for each cause of a problem, among those that both traces could show. */
	uint64_t problems[SIDES];
	bool has_compared; /* false if the traces record nothing in common */
	GStringChunk *texts;
};

/* The caller frees the result, which refers to neither store. `progress` may be NULL. */
struct diff *diff_new(const struct baseline *baseline, struct store *after,
		      struct progress *progress, GError **error);
void diff_free(struct diff *diff);
