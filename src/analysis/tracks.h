/* A timeline that a user's SQL view defines, by its columns lane, ts, dur and label. */
#pragma once

#include "query/table.h"

/* A labelled stretch of a track. Where the view's rows overlap, the one that began last wins. */
struct piece {
	int64_t ts, end;
	guint label;
	int32_t thread; /* or 0 */
};

struct track {
	char *name;
	GArray *pieces; /* in order, with no overlap */
};

struct tracks {
	GPtrArray *lanes;  /* of struct track, by name */
	GPtrArray *labels; /* of strings */
	bool is_cut;       /* the view has more rows than are kept */
};

/* Whether a view has the columns of a timeline. */
bool tracks_possible(struct store *store, const char *view);

struct tracks *tracks_load(struct store *store, const char *view, struct progress *progress,
			   GError **error);
void tracks_free(struct tracks *tracks);

/* The index of the first piece that ends after `ts`, which may be their count. */
guint track_find(const struct track *track, int64_t ts);

/* Adds each label's time within a range to `times`, which has one number for each. */
void track_add_times(const struct track *track, int64_t from, int64_t to, int64_t *times);
