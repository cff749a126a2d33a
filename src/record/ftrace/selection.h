/* Which of this kernel's tracepoints a profile asks for. A tracepoint is a "system:name". */
#pragma once

#include "record/profile.h"

/* The arrays hold strings, none twice. */
struct selection {
	GPtrArray *events;
	GPtrArray *with_stacks; /* those of `events` that are to have the kernel's stack */
	GPtrArray *missing;     /* what the kernel lacks, as the profile spells it */
	bool has_syscalls;
	int64_t buffer; /* the bytes for each CPU that the largest channel asks for */
};

/* `available` is the text of tracefs's available_events. */
void selection_init(struct selection *selection, const struct profile *profile,
		    const char *available);
void selection_clear(struct selection *selection);

/*
 * The tracepoint of this name, in the kernel's spelling or LTTng's, or NULL. The caller frees it.
 */
char *tracepoint_named(const char *available, const char *name);
