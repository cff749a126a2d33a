/* The loop that the readers of traces in text share. */
#pragma once

#include "input/files/recording.h"

/* False if the line cannot be read. One that `is_cut` had no newline. */
typedef bool (*line_reader)(void *data, const char *line, bool is_cut);

/* Deals with comments, prompts and notes of lost events itself, and counts what is not read. */
bool trace_text_read(struct recording *recording, line_reader read, void *data, GError **error);
