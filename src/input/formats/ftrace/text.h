/* ftrace's text, for the formats that hold it inside something else. */
#pragma once

#include "input/files/recording.h"

struct ftrace_text;

struct ftrace_text *ftrace_text_begin(struct recording *recording);
void ftrace_text_line(struct ftrace_text *reader, const char *line);

/* Frees the reader. */
void ftrace_text_end(struct ftrace_text *reader);
