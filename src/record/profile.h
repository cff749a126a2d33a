/* What to record: the sum of some profile files. RECORDING in the manual gives their format. */
#pragma once

#include "record/request.h"

/* The arrays hold strings, none twice. */
struct profile_channel {
	char *name;
	bool is_kernel, has_syscalls;
	char *buffer; /* the size of a sub-buffer as lttng spells it, or NULL */
	GPtrArray *events, *excluded, *contexts, *optional_contexts;
	GPtrArray *optional_events; /* those of `events` that a kernel may lack without a word */
	GPtrArray *tracepoints, *skipped_tracepoints; /* patterns of "system:name", for ftrace */
};

struct profile {
	GPtrArray *channels; /* struct profile_channel */
	GPtrArray *preloads; /* libraries for the command */
	GPtrArray *files;    /* those read so far */
	struct cause_events causes;
};

/* All that the request's profiles and options ask for. It borrows from the request. */
struct profile *profile_for(const struct request *request, GError **error);
void profile_free(struct profile *profile);

static inline bool has_string(const GPtrArray *strings, const char *wanted)
{
	return g_ptr_array_find_with_equal_func((GPtrArray *)strings, wanted, g_str_equal, NULL);
}

/* Whether one of the patterns, which may have wildcards, matches the name. */
bool patterns_match(const GPtrArray *patterns, const char *name);

/* Says on standard error that `tracer` lacks these events, if there are any. */
void complain_of_missing(const char *tracer, const GPtrArray *names);
