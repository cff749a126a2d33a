/* Reads /proc, where a file may be gone by the time that it is opened. */
#pragma once

#include "base/base.h"

/* A file's text, or "". The caller frees it. */
char *proc_read(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Where a link leads, or "". The caller frees it. */
char *proc_read_link(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The entries of a folder that are numbers, as int. The caller unrefs the array. */
GArray *proc_list(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* What follows `key` in the text, or "". */
const char *proc_value(const char *text, const char *key);
