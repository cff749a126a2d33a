/* Finds the traces under the paths that a user gave. */
#pragma once

#include "base/base.h"

struct trace_file {
	char *path;
	const char *name; /* within `path` */
	int64_t size;
};

/* A folder with CTF metadata. */
struct trace_folder {
	char *path, *metadata;
	GPtrArray *files; /* of struct trace_file: all that may be streams, by name */
};

struct discovery {
	GPtrArray *folders; /* by path */
	GPtrArray *warnings;
	GPtrArray *sysroots, *listings; /* paths: where binaries are, and nm's output for some */
	uint64_t fingerprint;           /* changes with any path, size or time of change */
	uint64_t files_fingerprint;     /* the same, of the sources alone, without any option */
	int64_t written_at;             /* the latest change to any file, in epoch seconds */
	uint64_t identity;              /* changes only with the paths that were given */
};

/* Fails if one of the paths holds no trace. */
struct discovery *discover(const char *const *paths, GError **error);
void discovery_free(struct discovery *discovery);

/* Puts a path that the user gave first in `sysroots` or `listings`. Fails if it is not there. */
bool discovery_prefer(struct discovery *discovery, GPtrArray *list, const char *path,
		      GError **error);

/* Whether `path`, which need not exist yet, lies in one of the traces. */
bool discovery_contains(const struct discovery *discovery, const char *path);
