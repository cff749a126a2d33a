/* Finds the files that ship with `ttop record`: beside the program if there, else as installed. */
#pragma once

#include "base/base.h"

/* The path of `name` among the profiles and hooks. It may not exist. The caller frees it. */
char *assets_data(const char *name);

/* The text of a profile that is compiled in, by the same name, or NULL. */
const char *assets_built_in(const char *name);

/* Pairs of a name and a text, then NULL. The build makes it from data/record. */
extern const char *const built_in_profiles[];

/* The preload library, for the caller to free, or NULL if ttop was built without it. */
char *assets_library(GError **error);
