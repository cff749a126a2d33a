/* Finds the traces under the paths that a user gave. */
#pragma once

#include "base/aliases.h"
#include "input/files/format.h"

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

/* A file of one of the other formats. */
struct found_file {
	char *path;
	const struct file_format *format;
};

void found_file_free(void *file);

struct discovery {
	char *subject;        /* a path to name when something fails */
	GPtrArray *files;     /* by path */
	GPtrArray *strangers; /* the paths of files that were not recognised */
	GPtrArray *aliases;   /* of the folders that archives were unpacked in */
	GPtrArray *folders;   /* by path */
	GPtrArray *warnings;
	GPtrArray *sysroots, *listings; /* paths: where binaries are, and nm's output for some */
	uint64_t fingerprint;           /* changes with any path, size or time of change */
	uint64_t files_fingerprint;     /* the same, of the sources alone, without any option */
	bool is_unbounded;  /* a sysroot has too many files for the fingerprint to cover */
	int64_t written_at; /* the latest change to any file, in epoch seconds */
	uint64_t identity;  /* changes only with the paths that were given */
};

/* Fails if one of the paths holds nothing that ttop reads. */
struct discovery *discover(const char *const *paths, GError **error);
/* An empty discovery. */
struct discovery *discovery_new(void);
void discovery_free(struct discovery *discovery);

/* Adds what is in a folder that was unpacked. */
void discovery_extend(struct discovery *discovery, const char *folder);

/* The first few files that were not recognised, or NULL. The caller frees it. */
char *discovery_name_strangers(const struct discovery *discovery);

/* Puts a path that the user gave first in `sysroots` or `listings`. Fails if it is not there. */
bool discovery_prefer(struct discovery *discovery, GPtrArray *list, const char *path,
		      GError **error);

/* Whether `path`, which need not exist yet, lies in one of the traces. */
bool discovery_contains(const struct discovery *discovery, const char *path);
