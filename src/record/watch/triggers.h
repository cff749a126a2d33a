/* The triggers of one watch. */
#pragma once

#include "record/watch/trigger.h"

struct trigger {
	const struct trigger_kind *kind;
	void *state;
	/*
	 * The user did not choose its limit, so its snapshot is kept only if that shows a problem.
	 */
	bool needs_problem;

	/* For the watch's own use. */
	int64_t quiet_until, backoff, last_fired;
};

/* Fails if one is not written as a trigger is. `specs` ends with NULL, and may be NULL. */
bool triggers_check(char *const *specs, GError **error);

/*
 * An array of struct trigger, for the caller to unref. With no `specs` it has the defaults, less
 * any that this machine cannot have.
 */
GPtrArray *triggers_start(char *const *specs, GError **error);
