/* What changed from one trace to another. */
#pragma once

#include "base/progress.h"
#include "base/units.h"
#include "query/column.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* The earlier trace, and what to compare. It borrows its texts. */
struct baseline {
	const char *path, *name;      /* of its finished store, and for people */
	const char *from, *to, *host; /* as the user gave them, for each trace; or NULL */
	int64_t tid;                  /* in the earlier one: whose critical path; or NONE */
};

/* One measure of the threads that share a name and an ancestry. Texts are as the traces had them.
 */
struct diff_row {
	const char *aspect, *subject, *item;
	const char *parent, *ancestry; /* the nearest, and all as in "init > sh"; or NULL */
	enum unit unit;                /* UNIT_DURATION, UNIT_COUNT or UNIT_BYTES */
	int64_t values[SIDES];
	int64_t weight;         /* the time that the change stands for, which ranks it */
	int64_t threads[SIDES]; /* how many there are: with none, they are new or gone */
	int64_t tids[SIDES];    /* of the one that gave most, or NONE */
	int64_t thread, ts;     /* in the later store: that one or 0, and where to look or NONE */
};

struct diff {
	GArray *rows;      /* of struct diff_row: only those that changed, the weightiest first */
	GPtrArray *notes;  /* sentences on what could not be compared */
	char *summary;     /* the traces' lengths, and whose path was followed */
	bool has_compared; /* false if the traces record nothing in common */
	GStringChunk *texts;
};

/* The caller frees the result, which refers to neither store. `progress` may be NULL. */
struct diff *diff_new(const struct baseline *baseline, struct store *after,
		      struct progress *progress, GError **error);
void diff_free(struct diff *diff);

static inline int64_t diff_change(const struct diff_row *row)
{
	return wrapping_sub(row->values[AFTER], row->values[BEFORE]);
}

/* "new" or "gone" if only one trace has the row's threads, else NULL. */
const char *diff_status(const struct diff_row *row);

/* Whether a time is ranked well below its size, being mostly an old thread's sleep. */
bool diff_is_demoted(const struct diff_row *row);

/* A row's numbers, for people to read. */
struct diff_figures {
	struct short_text before, after, change, ratio;
};

struct diff_figures diff_figures(const struct diff_row *row);

/* The subject, with how many threads it has if several: "cc (3 to 5)". The caller frees it. */
char *diff_subject(const struct diff_row *row);

/* What to say in place of rows. */
const char *diff_none_text(const struct diff *diff);
