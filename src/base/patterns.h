/* Regular expressions that are constants of the program, and their named groups. */
#pragma once

#include "base/words.h"

/* `pattern`, compiled once and kept for good. It must be a constant. Not for several threads. */
const GRegex *compiled(const char *pattern);

/* The caller frees the match. NULL if there is none. */
GMatchInfo *match_line(const char *pattern, const char *line);

/* A group's place in the line. It is empty if the group is missing. */
struct slice match_slice(const GMatchInfo *match, const char *group);

/* A group's text, for the caller to free, or NULL if it is empty or missing. */
char *match_text(const GMatchInfo *match, const char *group);

/* A group as a decimal number, or `absent`. */
int64_t match_int(const GMatchInfo *match, const char *group, int64_t absent);

/* A group such as "12.5" as ns, where 1 is `unit` ns. NONE if it is missing or too large. */
int64_t match_time(const GMatchInfo *match, const char *group, int64_t unit);
