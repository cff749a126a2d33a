/* Puts several hosts on one time axis, by a first pass over their packets and virtual machines. */
#pragma once

#include "input/input.h"

/* Lists that end with NULL, or NULL: "HOST=TIME", and "GUEST=TID,TID". */
struct clock_options {
	char *const *offsets, *const *vcpus;
};

/* Fails with ERROR_USAGE for an option that is not in that form. */
bool clock_options_check(const struct clock_options *options, GError **error);

/*
 * Reads the input to its end. Gives an array of struct host_clock, one for each host, and adds to
 * `warnings`. NULL if an option names no host.
 */
GArray *clocks_fit(struct input *input, const struct clock_options *options, GPtrArray *warnings,
		   GError **error);
