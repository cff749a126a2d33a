/*
 * The raw_syscalls events have a number and an array of arguments. This makes them look like the
 * events of one syscall, whose fields have names.
 */
#pragma once

#include "dialect/abi.h"
#include "dialect/names.h"

/* One class of raw entries or exits. */
struct raw_syscalls {
	const struct field *number, *arguments;
	bool is_exit;
	bool is_compat; /* the tracer says that they are a 32-bit program's */
};

/* False if the class is not one of those. */
bool raw_syscalls_bind(const struct event_class *class, struct event_name name,
		       struct raw_syscalls *raw);

/* The same for all events that raw_syscall_class() would give the same class. */
uint64_t raw_syscall_key(const struct raw_syscalls *raw, const struct event *event);

/*
 * A class through which to read this event, with the name that LTTng would give it and a field for
 * each argument whose name is known. It is only good for looking up fields. The caller frees it.
 */
struct event_class *raw_syscall_class(const struct raw_syscalls *raw,
				      enum architecture architecture, const struct event *event);

/* The names of a call's first arguments, with "-" for one that no tracker reads. Or NULL. */
const char *syscall_argument_names(struct slice call);
