/* A syscall's arguments as strace prints them, turned into the fields that trackers read. */
#pragma once

#include "input/files/recording.h"

#define MOST_ARGUMENTS 8

struct arguments {
	struct slice list[MOST_ARGUMENTS];
	size_t count;
};

/* Splits at the outermost commas. Returns where the call's bracket closes, or the text ends. */
const char *strace_split(const char *text, struct arguments *arguments);

/* The path in "3</etc/passwd>", which the option -y adds to a descriptor. Or an empty slice. */
struct slice strace_path_of(struct slice descriptor);

/* Both add to the unfinished event: the call's entry, or its exit. */
void strace_add_inputs(struct recording *recording, struct slice call,
		       const struct arguments *arguments);
void strace_add_outputs(struct recording *recording, struct slice call,
			const struct arguments *arguments);

/* The flags of a clone, or 0. */
int64_t strace_clone_flags(const char *text);
