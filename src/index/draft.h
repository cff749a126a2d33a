/*
 * A store while it is being built. Each run builds its own under a name of its own, and renames it
 * when it is whole. So a half-built store is never opened, and two runs never wait for each other.
 */
#pragma once

#include "base/base.h"

struct draft {
	char *folder; /* beside the final store; it holds the draft and all temporary files */
	char *path, *scratch;
	int lock;
};

/* Also removes what runs that died have left beside `destination`. */
struct draft *draft_new(const char *destination, GError **error);

/* Moves the finished store into place. No one may have it open. */
bool draft_publish(const struct draft *draft, const char *destination, GError **error);

/* Removes the draft's folder, with whatever is still in it. */
void draft_free(struct draft *draft);

/* Removes the drafts in `folder` that no running ttop owns. Returns how many. */
int drafts_sweep(const char *folder);
