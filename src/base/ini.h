/* The INI files in which ttop keeps things for the user. */
#pragma once

#include "base/error.h"

/* With its comments. A file that is not there is empty; one that cannot be read gives NULL. */
GKeyFile *ini_read(const char *path, GError **error);

/* Makes its folder if need be, and writes through a symbolic link. */
bool ini_write(GKeyFile *file, const char *path, GFileSetContentsFlags flags, GError **error);
