/* The names of the flags and commands that syscalls take. */
#pragma once

#include "dialect/abi.h"

/* Appends `value` by the names of the set `kind`, such as "open". False if there is no such set. */
bool constants_append(GString *out, struct slice kind, int64_t value,
		      enum architecture architecture);

/*
 * The value of text such as "O_RDONLY|O_CLOEXEC|0x4", on x86. Names that are not known count as 0.
 */
int64_t constants_parse(struct slice text);
