/*
 * A log's entries. Its format's pattern has the groups of stamp.h, or `uptime` in seconds; `text`;
 * and any of `level`, `priority` (syslog's number), `origin` and `host`.
 */
#pragma once

#include "base/progress.h"
#include "input/files/format.h"

struct log_entry {
	int64_t ts;
	const char *level; /* or "" */
	char *text;
	int kernel_text; /* where the kernel's own words start in `text`, or -1 */
	bool lacks_zone;
	bool is_traced; /* a trace has it too */
};

struct log {
	const char *path;
	const struct file_format *format;
	GArray *entries;
	char *hostname;     /* or NULL */
	bool is_since_boot; /* else times are epoch, once log_set_zone() has been called */
	int64_t offset;     /* of the zone that it reveals, or NONE */
	int64_t uptime;     /* at entry `uptime_at`, or NONE */
	guint uptime_at;
	int64_t unread;
};

/* Fails if it has no entry. `path` must outlive it. */
struct log *log_read(const char *path, const struct file_format *format, struct progress *progress,
		     GError **error);
void log_free(void *data);

/*
 * Gives a zone to times without one: the log's own unless `is_forced`, else `zone`. True if it used
 * `zone`.
 */
bool log_set_zone(struct log *log, GTimeZone *zone, bool is_forced);

/* The epoch time of the boot, if the log tells, else NONE. */
int64_t log_boot_time(const struct log *log);

/*
 * Marks the entries that a trace has as `printks`, whose times plus `offset` are on the log's
 * clock. Returns what to add to the log's times to agree with them.
 */
int64_t log_align(struct log *log, const GArray *printks, int64_t offset);
