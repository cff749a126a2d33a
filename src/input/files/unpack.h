/* Replaces archives and other wrappers with what they hold, in temporary folders. */
#pragma once

#include "input/options.h"

#include <stdio.h>

/* What a format's unpack() is given. */
struct unpacking {
	const char *path;
	const char *folder; /* empty, and the only place to write */
	struct discovery *discovery;
	const struct input_options *options;
	int64_t bytes, members; /* so far, in all archives */
};

/* Counts bytes against the limit. */
bool unpacking_spend(struct unpacking *job, int64_t bytes, GError **error);

/* Files that a wrapper's content goes to. The first write, and each after a close, begins one. */
struct unpacked {
	struct unpacking *job;
	GError **error;
	FILE *file;
	int files;
	bool has_failed;
};

/* Both are false once anything has failed. */
bool unpacked_write(struct unpacked *out, const void *data, size_t len);
bool unpacked_close(struct unpacked *out);

/*
 * Adds what was unpacked to `discovery`. A file that cannot be unpacked becomes a warning, unless
 * it passes a limit or nothing else is left to read.
 */
bool unpack_all(struct discovery *discovery, const struct input_options *options, GError **error);
