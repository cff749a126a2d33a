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
	bool is_followed; /* the end of a file is not that of its stream */

	/* If set, all events come from this store, and their clocks are fitted already. */
	const char *store;
	bool (*replay)(const char *store, struct intake *intake, GError **error);
};
