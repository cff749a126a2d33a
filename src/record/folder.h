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

/* The bytes in the files below `path`. */
int64_t folder_size(const char *path);

/* Removes `path` and all below it, without following links. */
void folder_remove(const char *path);

/* How much may be written there and still leave others some of the disk. It may be negative. */
int64_t folder_room(const char *path);

/* A file in that folder that has no name, and so goes with the process. -1 on failure. */
int folder_open_temporary(const char *path, GError **error);
