/*
 * A log's entries. Its reader adds them as the file has them. They wait in a spool, since their
 * years, zones and clocks are only known once every file has been read.
 */
#pragma once

#include "base/progress.h"
#include "input/files/format.h"
#include "input/files/spool.h"

enum log_clock {
	LOG_SINCE_BOOT,
	LOG_EPOCH,
	LOG_LOCAL,    /* as if in UTC */
	LOG_YEARLESS, /* `ts` is the time of day */
};

struct log_entry {
	int64_t ts;
	enum log_clock clock;
	int month, day;
	int turn;                   /* which of the log's boots or years it is in */
	const char *source, *level; /* interned or constant; the level may be "" */
	const char *host;           /* interned, or NULL */
	bool is_kernels;
	const char *text;
};

struct log {
	const char *path;
	const struct file_format *format;
	struct progress *progress;
	int64_t count, unread, shortened;
	const char *caveat; /* a constant, or NULL */

	GPtrArray *hosts;    /* interned names, in order of appearance */
	GHashTable *renamed; /* a host's later name, by its earlier one */
	bool is_since_boot;  /* no entry has a time of day */
	bool has_kernel_lines, is_kernel_log, lacks_zone, lacks_year;
	int64_t offset; /* of the zone that it reveals, or NONE */
	int64_t dated;  /* an epoch time that it states with its year, or NONE */

	/* The rest is private. */
	struct spool *spool;
	struct spool_track entries;
	struct log_entry open, first, last, witness; /* `witness` was logged at `uptime` */
	int64_t uptime;
	GString *text;
	GArray *boot_ends; /* of int64_t: the last time of each boot */
	int years, last_month, first_year;
	GTimeZone *zone; /* or NULL, for `offset` */
};

/* Fails if it has no entry. `path` and `spool` must outlive it. */
struct log *log_read(const char *path, const struct file_format *format, struct spool *spool,
		     struct progress *progress, GError **error);
void log_free(void *data);

/* For a format's read_log(). An entry's text is `origin`, a colon and `text`, or `text` alone. */
void log_add(struct log *log, struct log_entry entry, struct slice origin, struct slice text);
/* Adds a line to the last entry. False if there is none, or it is too long. */
bool log_continue(struct log *log, const char *line);

/*
 * Gives a zone to times without one: the log's own unless `is_forced`, else `zone`. Gives those
 * without a year the one that ends the log closest to `near`, or if `is_latest` before it. True if
 * it used `zone`.
 */
bool log_settle(struct log *log, GTimeZone *zone, bool is_forced, int64_t near, bool is_latest);

/* These need a settled log. The epoch time of the last boot, if the log tells, else NONE. */
int64_t log_boot_time(const struct log *log);
int64_t log_start(const struct log *log);

/* Times since boot are those of the last boot. Each earlier one ends before the next begins. */
static inline guint log_boots(const struct log *log)
{
	return log->boot_ends->len;
}

/* How much earlier than the last boot the first is put. */
int64_t log_lead(const struct log *log);

struct log_cursor {
	const struct log *log;
	struct spool_cursor at;
	struct log_entry entry;
};

struct log_cursor log_cursor_new(const struct log *log);

/*
 * NULL at the end, where it frees what the cursor holds. Times are epoch, unless `is_since_boot`.
 */
const struct log_entry *log_next(struct log_cursor *cursor);

/* The kernel's own words in an entry, or NULL if it is not the kernel's. */
const char *log_kernel_text(const struct log_entry *entry);
