/*
 * Writes a file for the user: never over or inside what ttop reads, and never half of one under its
 * name. A symbolic link stays, and its target is written. A replaced file keeps its permissions.
 */
#pragma once

#include "store/store.h"

#include <stdio.h>

enum save_mode {
	SAVE_NEW,
	SAVE_REPLACING,
	SAVE_STREAMING, /* also into a FIFO, a terminal or /dev/stdout, which may block */
};

typedef bool (*file_writer)(void *data, struct store *store, FILE *file, GError **error);

bool save_file(struct store *store, const char *path, enum save_mode mode, file_writer write,
	       void *data, GError **error);

/* These name what must never be written. Call them before any other thread starts. */
void save_protect(const char *file_or_trace);
void save_protect_binaries(const char *sysroot);
