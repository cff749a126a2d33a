/* The loop that the readers of traces in text share. */
#pragma once

#include "input/files/recording.h"

/* False if the line cannot be read. One that `is_cut` had no newline. */
typedef bool (*line_reader)(void *data, const char *line, bool is_cut);

struct trace_text {
	struct recording *recording;
	line_reader read;
	void *data;
	bool has_begun;
	int64_t above; /* unread lines before the first that was read */
};

/* Deals with headers, prompts and notes of lost events itself, and counts what is not read. */
void trace_text_line(struct trace_text *text, const char *line, bool is_cut);

/* The same for each line of the recording's file. */
bool trace_text_read(struct recording *recording, line_reader read, void *data, GError **error);
