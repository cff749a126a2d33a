/* What the user asks `ttop record` to do. It owns nothing. */
#pragma once

#include "base/base.h"

struct request {
	const char *folder;         /* absolute */
	const char *profiles;       /* separated by commas */
	const char *cause_events;   /* what causes=true stands for, separated by spaces */
	const char *const *command; /* ends with NULL; may be empty */
	const char *trigger;        /* an event that saves a snapshot, or NULL */
	int64_t duration;           /* or NONE */
	int64_t threshold;          /* of the preload library, or NONE */
	bool wants_kernel, wants_stacks, wants_python, is_snapshot, is_dry;
};
