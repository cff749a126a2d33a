#include "input/files/log.h"

#include "base/error.h"
#include "dialect/console.h"
#include "input/files/stamp.h"

#define LONGEST_ENTRY (1 << 20)
#define MOST_HOSTS 256
#define QUARTER_HOUR (900 * SECOND)
#define DAY (86400 * SECOND)
/* Lines of one boot come out of order by less than this. */
#define LONGEST_DISORDER (30 * SECOND)

void log_free(void *data)
{
	struct log *log = data;

	spool_track_clear(&log->entries);
	g_ptr_array_unref(log->hosts);
	g_hash_table_unref(log->renamed);
	g_array_unref(log->boot_ends);
	g_string_free(log->text, TRUE);
	g_free(log);
}

const char *log_kernel_text(const struct log_entry *entry)
{
	const char *level;

	return entry->is_kernels
		       ? console_message(without_kernel_tag(slice_of(entry->text)), &level).text
		       : NULL;
}

/* In the spool, an entry's place in the file stands for its time. */
static void end_entry(struct log *log)
{
	if (!log->count)
		return;
	g_string_prepend_len(log->text, (const char *)&log->open, sizeof log->open);
	spool_add(log->spool, &log->entries,
		  (struct spooled){ log->count, 0, (uint32_t)log->text->len + 1 }, log->text->str);
	g_string_truncate(log->text, 0);
}

/* cloud-init's first line has the uptime, and a time with a zone. */
static void learn_from_cloud_init(struct log *log, const struct log_entry *entry)
{
	g_autoptr(GMatchInfo) match = match_line(
		"Cloud-init .* at \\w+, (?<day>\\d+) (?<month>\\w{3}) (?<year>\\d{4}) " STAMP_TIME
		" " STAMP_ZONE "\\. Up (?<uptime>[\\d.]+) seconds",
		entry->text);

	if (!match || stamp_read(match) == NONE || stamp_offset(match) == NONE)
		return;

	int64_t ahead = entry->ts - (stamp_read(match) - stamp_offset(match));

	log->witness = *entry;
	log->uptime = match_time(match, "uptime", SECOND);
	if (entry->clock == LOG_LOCAL && ABS(ahead) < 60 * QUARTER_HOUR)
		log->offset = (ahead + (ahead < 0 ? -QUARTER_HOUR : QUARTER_HOUR) / 2) /
			      QUARTER_HOUR * QUARTER_HOUR;
}

/*
 * The kernel's first line is at boot, and syslog may keep each line's uptime. The logger writes the
 * early lines late, so the last such line tells best.
 */
static void learn_boot_time(struct log *log, const struct log_entry *entry)
{
	const char *text = entry->is_kernels ? without_kernel_tag(slice_of(entry->text)).text : "";
	g_autoptr(GMatchInfo) match =
		*text == '[' ? match_line("^\\[ *(?<uptime>\\d+\\.\\d+)\\]", text) : NULL;

	if (match || g_str_has_prefix(text, "Linux version ")) {
		log->witness = *entry;
		log->uptime = match ? match_time(match, "uptime", SECOND) : 0;
	} else if (log->uptime == NONE && strstr(entry->text, "Cloud-init ")) {
		learn_from_cloud_init(log, entry);
	}
}

static void follow_boots(struct log *log, struct log_entry *entry)
{
	GArray *ends = log->boot_ends;
	int64_t end = ends->len ? g_array_index(ends, int64_t, ends->len - 1) : FOREVER;
	bool is_first_line = entry->is_kernels &&
			     (g_str_has_prefix(entry->text, "Linux version ") || !entry->ts);

	if (!ends->len ||
	    (entry->ts < end - (is_first_line ? 0 : LONGEST_DISORDER) && entry->ts < end / 2))
		g_array_append_val(ends, entry->ts);
	else
		g_array_index(ends, int64_t, ends->len - 1) = MAX(end, entry->ts);
	entry->turn = (int)ends->len - 1;
}

/* A machine that is given its name while it boots is still one machine. */
static void follow_hosts(struct log *log, struct log_entry *entry)
{
	const char *earlier = log->hosts->len ? log->hosts->pdata[log->hosts->len - 1] : NULL;

	if (entry->host && g_str_has_prefix(entry->host, "localhost"))
		entry->host = NULL;
	if (!entry->host || g_ptr_array_find(log->hosts, entry->host, NULL))
		return;
	if (log->hosts->len == MOST_HOSTS) {
		log->unread++;
		return;
	}
	if (earlier &&
	    g_regex_match(compiled("(?i)hostname (set|changed)|(set|changed) hostname|hostnamed"),
			  entry->text, 0, NULL))
		g_hash_table_insert(log->renamed, (void *)earlier, (void *)entry->host);
	g_ptr_array_add(log->hosts, (void *)entry->host);
}

void log_add(struct log *log, struct log_entry entry, struct slice origin, struct slice text)
{
	end_entry(log);
	g_string_append_len(log->text, origin.text, (gssize)origin.len);
	g_string_append_len(g_string_append(log->text, origin.len ? ": " : ""), text.text,
			    (gssize)text.len);
	entry.text = log->text->str;
	entry.is_kernels |= slice_is(origin, "kernel");
	if (entry.clock == LOG_YEARLESS) {
		log->years += entry.month < log->last_month - 6                      ? 1
			      : log->last_month && entry.month > log->last_month + 6 ? -1
										     : 0;
		log->last_month = entry.month;
		entry.turn = log->years;
	}
	follow_hosts(log, &entry);
	if (entry.clock == LOG_SINCE_BOOT) {
		follow_boots(log, &entry);
	} else {
		learn_boot_time(log, &entry);
		log->first = log->is_since_boot ? entry : log->first;
		log->last = entry.clock == LOG_YEARLESS ? entry : log->last;
		log->dated = entry.clock == LOG_YEARLESS ? log->dated : entry.ts;
		log->is_since_boot = false;
	}
	log->lacks_zone |= entry.clock >= LOG_LOCAL;
	log->lacks_year |= entry.clock == LOG_YEARLESS;
	log->has_kernel_lines |= entry.is_kernels;
	log->is_kernel_log &= entry.is_kernels && !origin.len;
	log->open = entry;
	log->count++;
	progress_beat(log->progress);
}

bool log_continue(struct log *log, const char *line)
{
	if (!log->count || log->text->len > LONGEST_ENTRY)
		return false;
	g_string_append(g_string_append_c(log->text, '\n'), line);
	return true;
}

struct log *log_read(const char *path, const struct file_format *format, struct spool *spool,
		     struct progress *progress, GError **error)
{
	struct log *log = g_new(struct log, 1);

	*log = (struct log){ path,
			     format,
			     progress,
			     .hosts = g_ptr_array_new(),
			     .renamed = g_hash_table_new(NULL, NULL),
			     .is_since_boot = true,
			     .is_kernel_log = true,
			     .offset = NONE,
			     .dated = NONE,
			     .spool = spool,
			     .uptime = NONE,
			     .text = g_string_new(NULL),
			     .boot_ends = g_array_new(FALSE, FALSE, sizeof(int64_t)) };
	if (format->read_log(log, error) &&
	    (log->count || fail(error, ERROR_FAILED, "%s: no entry has a valid time", path))) {
		end_entry(log);
		spool_seal(spool, &log->entries);
		/* From here on, each is how much earlier than the last that boot is put. */
		for (int64_t i = (int64_t)log->boot_ends->len - 1, lead = 0; i >= 0; i--) {
			int64_t *end = &g_array_index(log->boot_ends, int64_t, i);

			*end = lead = i + 1 == log->boot_ends->len
					      ? 0
					      : MIN(lead + *end + SECOND, FOREVER / 2);
		}
		return log;
	}
	log_free(log);
	return NULL;
}

/* NONE if that year has no such day. */
static int64_t epoch_of(const struct log *log, const struct log_entry *entry)
{
	int64_t day = entry->clock == LOG_YEARLESS ? stamp_of_day(log->first_year + entry->turn,
								  entry->month, entry->day)
						   : 0;

	if (entry->clock == LOG_EPOCH || day == NONE)
		return day == NONE ? NONE : entry->ts;
	return log->zone ? stamp_in_zone(day + entry->ts, log->zone)
			 : day + entry->ts - log->offset;
}

bool log_settle(struct log *log, GTimeZone *zone, bool is_forced, int64_t near, bool is_latest)
{
	g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(CLAMP(near, 0, FOREVER) / SECOND);
	int64_t limit = near + (is_latest ? 2 : 182) * DAY;

	log->zone = is_forced || log->offset == NONE ? zone : NULL;
	log->first_year = g_date_time_get_year(date) + 1 - log->years;
	/* The 29th of February may be eight years back. */
	for (int tries = 0; log->lacks_year && tries < 9 && log->first_year > 1970;
	     tries++, log->first_year--)
		if (epoch_of(log, &log->last) != NONE && epoch_of(log, &log->last) <= limit)
			break;
	return log->lacks_zone && log->zone;
}

int64_t log_start(const struct log *log)
{
	return log->is_since_boot ? NONE : epoch_of(log, &log->first);
}

int64_t log_boot_time(const struct log *log)
{
	int64_t ts = log->uptime == NONE ? NONE : epoch_of(log, &log->witness);

	return ts == NONE ? NONE : ts - log->uptime;
}

int64_t log_lead(const struct log *log)
{
	return log_boots(log) ? g_array_index(log->boot_ends, int64_t, 0) : 0;
}

struct log_cursor log_cursor_new(const struct log *log)
{
	return (struct log_cursor){ log, spool_seek(log->spool, &log->entries, 0) };
}

const struct log_entry *log_next(struct log_cursor *cursor)
{
	const struct log *log = cursor->log;
	const struct spooled *at = spool_next(&cursor->at);
	struct log_entry *entry = &cursor->entry;

	if (!at) {
		spool_cursor_clear(&cursor->at);
		return NULL;
	}
	progress_beat(log->progress);
	memcpy(entry, at + 1, sizeof *entry);
	entry->text = (const char *)(at + 1) + sizeof *entry;
	if (entry->clock != LOG_SINCE_BOOT) {
		entry->ts = epoch_of(log, entry);
		return entry;
	}
	entry->ts -= g_array_index(log->boot_ends, int64_t, entry->turn);
	/* In a file that was pasted together, such lines go by the others' boot. */
	if (!log->is_since_boot)
		entry->ts +=
			log_boot_time(log) == NONE ? MAX(log_start(log), 0) : log_boot_time(log);
	return entry;
}
