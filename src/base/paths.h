/* Comparing and resolving file names. */
#pragma once

#include "base/base.h"

/* Whether `path` is `folder` or lies below it, going by their text. */
bool path_is_within(const char *path, const char *folder);

/* The real name of `path`, or of the nearest folder above it that exists. The caller frees it. */
char *path_nearest_existing(const char *path);

/*
 * The absolute name that `path` comes to once every symbolic link is followed. The file need not
 * exist, but its folder must. A link below /proc is not followed, since it stands for an open
 * descriptor and not for a name. The caller frees the result.
 */
char *path_follow(const char *path, GError **error);
