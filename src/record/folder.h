/* The folder that a recording goes to. */
#pragma once

#include "base/base.h"

/* Fails unless `path` is absent or an empty folder. */
bool folder_check(const char *path, GError **error);

/* Checks `path` and, if it is absent, creates it so that only the user can read it. */
bool folder_make(const char *path, bool *is_new, GError **error);

bool folder_has_trace(const char *path);

/* Copies the kernel's symbols to syms/kallsyms in each kernel trace below `path`, or warns. */
void folder_save_symbols(const char *path);

/* Removes the folders at and below `path` that hold no file. */
void folder_prune(const char *path);
