/* What the user asks `ttop record` to do. It owns nothing. */
#pragma once

#include "base/base.h"

enum tracer {
	TRACER_AUTO,
	TRACER_LTTNG,
	TRACER_FTRACE
};

/* What causes=true stands for in a profile. Each list is separated by spaces. */
struct cause_events {
	const char *events;      /* as LTTng calls them */
	const char *tracepoints; /* those that only ftrace has, as "system:name" */
};

struct request {
	const char *folder;   /* absolute */
	const char *profiles; /* separated by commas */
	struct cause_events causes;
	const char *const *command; /* ends with NULL; may be empty */
	const char *trigger;        /* an event that saves a snapshot, or NULL */
	int64_t duration;           /* or NONE */
	int64_t threshold;          /* of the preload library, or NONE */
	int64_t max_size;           /* in bytes, of what ftrace writes */
	enum tracer tracer;
	bool is_watch; /* it runs for days, so it records stacks more sparingly */
	bool wants_kernel, wants_stacks, wants_python, is_snapshot, is_dry;
};
