/* Temporary folders, each with the path that the user knows it by, such as its archive's. */
#pragma once

#include "base/base.h"

/* `aliases` is an array that frees its strings. */
void aliases_add(GPtrArray *aliases, const char *folder, const char *shown);

/* `text` with each folder replaced. The caller frees it. */
char *aliases_apply(const GPtrArray *aliases, const char *text);
