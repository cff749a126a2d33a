/* The symbols of the running kernel. */
#pragma once

#include "base/base.h"

/* The lines of /proc/kallsyms that name code, for the caller to free. NULL if they are hidden. */
char *kallsyms_read(GError **error);
