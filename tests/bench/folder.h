/* The benchmark's private cache, and the sizes of folders. */
#pragma once

#include "base/base.h"

/* Points XDG_CACHE_HOME at a new folder, which is removed at exit. */
void cache_make(void);
void cache_empty(void);
int64_t cache_size(void);

/* The bytes in all the files below `path`. */
int64_t folder_size(const char *path);
