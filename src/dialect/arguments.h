/*
 * A syscall's arguments as strace's users expect them: paths for descriptors, and names for flags.
 */
#pragma once

#include "dialect/abi.h"
#include "event/event.h"

struct traced_call {
	const char *name;
	const struct event *entry, *exit; /* `exit` may be NULL */
	int64_t fd;                       /* the descriptor that it used, or NONE */
	const char *path;                 /* what that is, or NULL */
	enum architecture architecture;
};

/* Appends "fd=3</etc/hosts> count=4096". The text is as the trace had it. */
void arguments_decode(GString *out, const struct traced_call *call);
