/* What to record: the sum of some profile files. RECORDING in the manual gives their format. */
#pragma once

#include "base/base.h"

/* The arrays hold strings, none twice. */
struct channel {
	char *name;
	bool is_kernel, has_syscalls;
	char *buffer; /* the size of a sub-buffer as lttng spells it, or NULL */
	GPtrArray *events, *excluded, *contexts, *optional_contexts;
};

struct profile {
	GPtrArray *channels; /* struct channel */
	GPtrArray *preloads; /* libraries for the command */
	GPtrArray *files;    /* those read so far */
	const char *cause_events;
};

/* `cause_events` is borrowed: see struct request. */
struct profile *profile_new(const char *cause_events);
void profile_free(struct profile *profile);

/*
 * Adds a shipped profile or, if `name` has a slash, that file. A channel that exists is extended.
 * An event that another channel lists under the same name moves, so as to be recorded once.
 */
bool profile_add(struct profile *profile, const char *name, GError **error);
