/* The folder in which stores are kept between runs. */
#pragma once

#include "base/base.h"

#define DEFAULT_CACHE_MIB 10240

/* In bytes. The configuration may change it. */
extern int64_t cache_limit;

/* The caller frees it. */
char *cache_folder(void);

/* The paths of only those files that are named as ttop names its stores, in order. */
GPtrArray *cache_stores(const char *folder);

/* Marks a store as used now, and as open until the descriptor is closed. That may be -1. */
int cache_hold(const char *path);

/* Removes the least recently used stores that are not open, until the rest fit the limit. */
void cache_trim(void);
