/* One LTTng recording session, under a name that no other has. */
#pragma once

#include "record/lttng/lttng.h"
#include "record/profile.h"
#include "record/request.h"

struct tracing {
	const struct lttng *lttng;
	const struct request *request;
	char name[48]; /* of the session and of its trigger */
	bool exists, has_kernel, has_trigger, is_started;
};

/*
 * Sets up the session and starts it. If the kernel cannot be traced, it says why and goes on
 * without. Call tracing_finish even if this fails.
 */
bool tracing_start(struct tracing *tracing, const struct lttng *lttng,
		   const struct request *request, const struct profile *profile, GError **error);

/* Saves what a flight recorder holds. */
bool tracing_snapshot(const struct tracing *tracing, GError **error);

/* Saves the trace, and removes all that was set up even if a step fails. */
bool tracing_finish(struct tracing *tracing, GError **error);
