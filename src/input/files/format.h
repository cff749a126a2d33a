/* The kinds of file that ttop reads besides CTF. Each is known by its content, never its name. */
#pragma once

#include "base/base.h"

struct recording;
struct unpacking;

/* What the user may say of such files. Strings are NULL unless given. */
struct file_options {
	char *timezone, *boot_time, *machine;
	int64_t unpack_limit; /* bytes, for all archives together */
};

#define DEFAULT_UNPACK_MIB 16384

/*
 * A format has `has_magic` or `pattern`. One with neither `unpack` nor `read` is a log, whose
 * pattern starts an entry and has the groups that log.h lists.
 */
struct file_format {
	const char *name;
	bool (*has_magic)(const uint8_t *head, size_t len);
	const char *pattern; /* matches one of the first lines */
	bool (*unpack)(struct unpacking *job, GError **error);
	bool (*read)(struct recording *recording, GError **error);
	bool is_kernel_log;
};

extern const struct file_format format_archive, format_perf_data, format_trace_dat, format_ftrace,
	format_function_graph, format_sysak, format_dmesg, format_dmesg_iso, format_dmesg_ctime,
	format_cloud_init, format_waagent, format_journal;

/* NULL if the file is of no known format, or cannot be read. */
const struct file_format *format_of(const char *path);

/* `pattern`, compiled once and kept for good. It must be a constant. Not for several threads. */
const GRegex *compiled(const char *pattern);

/* The caller frees the match. NULL if there is none. */
GMatchInfo *match_line(const char *pattern, const char *line);

/* A group's text, for the caller to free, or NULL if it is empty or missing. */
char *match_text(const GMatchInfo *match, const char *group);

/* A group as a decimal number, or `absent`. */
int64_t match_int(const GMatchInfo *match, const char *group, int64_t absent);

/* A group such as "12.5" as ns, where 1 is `unit` ns. NONE if it is missing or too large. */
int64_t match_time(const GMatchInfo *match, const char *group, int64_t unit);
