/* Tells when an event of the kernel has occurred. Each has a tiny instance of its own. */
#pragma once

#include "base/base.h"

struct event_trigger;

/*
 * `name` is in the kernel's spelling or LTTng's. `filter`, in tracefs's syntax, may be NULL.
 * The error is ERROR_UNSUPPORTED if the kernel has no such event.
 */
struct event_trigger *event_trigger_new(const char *name, const char *filter, bool is_dry,
					GError **error);

/* Fires when a thread that was woken waits longer than this for a CPU. */
struct event_trigger *event_trigger_for_latency(int64_t limit, GError **error);

void event_trigger_free(struct event_trigger *trigger);

/* The kernel's line for the first occurrence since the last call, or NULL. The caller frees it. */
char *event_trigger_poll(struct event_trigger *trigger);
