/* Replaces archives and perf.data files with what they hold, in temporary folders. */
#pragma once

#include "input/options.h"

/* What a format's unpack() is given. */
struct unpacking {
	const char *path;
	const char *folder; /* empty, and the only place to write */
	struct discovery *discovery;
	const struct input_options *options;
	int64_t bytes, members; /* so far, in all archives */
};

/*
 * Adds what was unpacked to `discovery`. A file that cannot be unpacked becomes a warning, unless
 * it passes a limit or nothing else is left to read.
 */
bool unpack_all(struct discovery *discovery, const struct input_options *options, GError **error);
