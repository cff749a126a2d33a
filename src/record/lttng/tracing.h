/* One LTTng recording session, under a name that no other has. */
#pragma once

#include "record/lttng/lttng.h"
#include "record/profile.h"
#include "record/request.h"

/* The caller sets the first two members, and leaves the rest as zeros. */
struct tracing {
	const struct lttng *lttng;
	const struct request *request;
	char name[48]; /* of the session and of its trigger */
	bool exists, has_kernel, has_trigger, is_started;
	GError *kernel_failure; /* why it lacks the kernel, if that was wanted */
};

/*
 * Sets up the session and starts it. If the kernel cannot be traced, it goes on without. Call
 * tracing_finish even if this fails.
 */
bool tracing_start(struct tracing *tracing, const struct profile *profile, bool wants_kernel,
		   GError **error);

/* Has the request's trigger save a snapshot. */
bool tracing_add_trigger(struct tracing *tracing, GError **error);

/* Saves what a flight recorder holds. Given a folder, it goes there, with a fresh state dump. */
bool tracing_snapshot(const struct tracing *tracing, const char *folder, GError **error);

/* Saves the trace, and removes all that was set up even if a step fails. */
bool tracing_finish(struct tracing *tracing, GError **error);
