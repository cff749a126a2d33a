/*
 * Reads a text file as it may have reached us: with CRLF or CR, a byte-order mark, in UTF-16, or
 * with colour codes. Lines come without any of those, and blank ones are left out.
 */
#pragma once

#include "base/base.h"

/* The rest of a longer line is dropped. */
#define LONGEST_LINE (1 << 20)

struct lines;

/* Fails for anything but a regular file. */
struct lines *lines_open(const char *path, GError **error);

/* The lines of the start of a file, which it copies. */
struct lines *lines_over(const uint8_t *head, size_t len);
void lines_close(struct lines *lines);

/* NULL at the end. The caller may change the line, which is valid until the next call. */
char *lines_next(struct lines *lines);

/* A whole file as UTF-8, with its lines as they are. The caller frees it. */
char *lines_read_all(const char *path, GError **error);

/* Whether the last line given had no newline, and so may be cut short. */
bool lines_is_cut(const struct lines *lines);

/* How many lines so far were longer than LONGEST_LINE. */
int64_t lines_shortened(const struct lines *lines);
