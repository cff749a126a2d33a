/* The names of the flags and commands that syscalls take. */
#pragma once

#include "dialect/abi.h"

/* Appends `value` by the names of the set `kind`, such as "open". False if there is no such set. */
bool constants_append(GString *out, struct slice kind, int64_t value,
		      enum architecture architecture);
