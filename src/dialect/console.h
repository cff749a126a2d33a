/* The kernel's console events. Old kernels pass the whole line: "<6>[   12.345678] text\n". */
#pragma once

#include "base/words.h"

/* The message alone. Sets *level to a name such as "err" if the line gives one. */
struct slice console_message(struct slice text, const char **level);

/* The name of syslog's level in a priority. */
const char *level_of_priority(int64_t priority);

/* The same for one of logcat's letters, or "". */
const char *level_of_android(char letter);

/* Without the "kernel: " that syslog and the journal put before the kernel's lines. */
static inline struct slice without_kernel_tag(struct slice text)
{
	size_t len = slice_starts(text, "kernel: ") ? strlen("kernel: ") : 0;

	return (struct slice){ text.text + len, text.len - len };
}
