/* The words and figures of a comparison, shared by `ttop diff` and the diff view. */
#pragma once

#include "analysis/diff/diff.h"
#include "base/units.h"

/* "new" or "gone" if only one trace has the row's threads, else NULL. */
const char *diff_status(const struct diff_row *row);

/* Whether a time is ranked well below its size, because most of it is an old thread's sleep. */
bool diff_is_demoted(const struct diff_row *row);

/* A row's numbers, formatted with their units. */
struct diff_figures {
	struct short_text before, after, change, ratio;
};

struct diff_figures diff_figures(const struct diff_row *row);

/* The subject, with how many threads it has if several: "cc (3 to 5)". The caller frees it. */
char *diff_subject(const struct diff_row *row);

/* The text in which a search or a filter looks. The caller frees it. */
char *diff_keywords(const struct diff_row *row);

/* The traces' lengths, and whose critical path was compared. The caller frees it. */
char *diff_summary(const struct diff *diff);

/* The sentence for one of diff->notes. The caller frees it. */
char *diff_note_text(const struct diff *diff, guint index);

/* What to say if there are no rows. */
const char *diff_none_text(const struct diff *diff);

/*
 * A line on the greatest change, and one on the causes of problems that came or went. The caller
 * frees them.
 */
GPtrArray *diff_headlines(const struct diff *diff);
