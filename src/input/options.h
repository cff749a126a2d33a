/* How to open an input. The merge and the readers below it share these options. */
#pragma once

#include "input/ctf/trace.h"

struct input_options {
	enum reader_choice reader;
	/* A folder that may be made for temporary files. The caller removes it. */
	const char *scratch;
	struct progress *progress;
	struct file_options files;
	const struct host_clock *clocks; /* one for each host that an earlier pass found, or NULL */
	size_t clock_count;
	/* The trace is still being written, so the end of a file does not end its stream. */
	bool is_followed;
	/*
	 * If set, it keeps what a pass over the traces found for placing logs, so that the next
	 * input of the same traces needs none. It starts as NULL, and the caller unrefs it. Only
	 * for CTF traces and logs, since other files add to it.
	 */
	GPtrArray **survey;

	/* If set, all events come from this store, and their clocks are fitted already. */
	const char *store;
	bool (*replay)(const char *store, struct intake *intake, GError **error);
};
