/* The kinds of file that ttop reads besides CTF. Each is known by its content, never its name. */
#pragma once

#include "base/patterns.h"

struct log;
struct recording;
struct unpacking;

/* What the user may say of such files. Strings are NULL unless given. */
struct file_options {
	char *timezone, *boot_time, *machine, *clock_rate;
	int64_t unpack_limit; /* bytes, for all archives together */
};

#define DEFAULT_UNPACK_MIB 16384
#define HEAD_BYTES 65536

/* A format has one of the three ways to be recognised, and one of the three to be read. */
struct file_format {
	const char *name;
	bool (*has_magic)(const uint8_t *head, size_t len);
	const char *pattern;                /* matches one of the first lines that has a time */
	bool (*has_line)(const char *line); /* accepts one of those lines */
	bool (*unpack)(struct unpacking *job, GError **error);
	bool (*read)(struct recording *recording, GError **error);
	bool (*read_log)(struct log *log, GError **error);
};

extern const struct file_format format_archive, format_atrace, format_systrace, format_perf_data,
	format_trace_dat, format_perfetto, format_chrome, format_ftrace, format_function_graph,
	format_perf_script, format_strace, format_sysak, format_log, format_log_without_times,
	format_log_json;

/*
 * `head` is a file's first HEAD_BYTES, or all of a shorter one. NULL if it is of no known format.
 */
const struct file_format *format_of(const uint8_t *head, size_t len);

/* Whether the head is that of a binary file. Not even UTF-16 has four zero bytes in a row. */
static inline bool is_binary(const uint8_t *head, size_t len)
{
	return memmem(head, MIN(len, 512), "\0\0\0\0", 4);
}

/* The head as text, past any byte-order mark and white space. */
struct slice head_text(const uint8_t *head, size_t len);

static inline bool slice_has(struct slice text, const char *part)
{
	return memmem(text.text, text.len, part, strlen(part));
}
