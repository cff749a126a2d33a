/* Chooses between the growing store and a provisional one, and asks for the windows to index. */
#pragma once

#include "ui/core/ui_state.h"
#include "ui/feed.h"

struct previews {
	char *path;         /* of the latest provisional store, or NULL */
	struct range range; /* what that one covers; it ends FOREVER at the trace's end */
	int64_t length;
	int64_t asked_at;  /* the instant of the latest request, or NONE */
	struct range view; /* for which the latest choice was made */
};

/* Takes note of a new provisional store, if the status has one. */
bool previews_update(struct previews *previews, const struct feed_status *status, GError **error);
void previews_clear(struct previews *previews);

/*
 * Whether the provisional store is the one to show at `place`, which is NULL for the trace's end.
 * It asks the feed for another if that one does not cover the place. `is_shown` says whether a
 * provisional store is on show now.
 */
bool previews_choose(struct previews *previews, const struct feed *feed,
		     const struct feed_status *status, const struct place *place, bool is_shown);
