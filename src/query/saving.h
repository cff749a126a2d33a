/* Writes a file for the user: never inside a trace, and never half of one under its name. */
#pragma once

#include "store/store.h"

#include <stdio.h>

typedef bool (*file_writer)(void *data, struct store *store, FILE *file, GError **error);

bool save_file(struct store *store, const char *path, bool may_replace, file_writer write,
	       void *data, GError **error);
