#include "input/files/log.h"

#include "base/error.h"
#include "base/lines.h"
#include "input/files/stamp.h"

#define LONGEST_ENTRY (1 << 20)
#define QUARTER_HOUR (900 * SECOND)
/* Up to this many unread lines before the first entry are taken for a shell prompt and command. */
#define PROMPT_LINES 3

static void entry_clear(void *entry)
{
	g_free(((struct log_entry *)entry)->text);
}

void log_free(void *data)
{
	struct log *log = data;

	g_array_unref(log->entries);
	g_free(log->hostname);
	g_free(log);
}

static const char *level_of(const GMatchInfo *match)
{
	static const char *const levels[] = { "emerg",   "alert",  "crit", "err",
					      "warning", "notice", "info", "debug" };
	static const char *const synonyms[][2] = { { "warn", "warning" },
						   { "error", "err" },
						   { "critical", "crit" } };
	g_autofree char *text = match_text(match, "level");
	g_autofree char *level = g_ascii_strdown(text ? text : "", -1);
	int64_t priority = match_int(match, "priority", NONE);

	for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
		if (g_str_equal(level, synonyms[i][0]))
			return synonyms[i][1];
	return priority >= 0 ? levels[priority % 8] : g_intern_string(level);
}

/*
 * Learns the boot time and zone from an entry. The kernel's first line is at boot, and cloud-init's
 * gives the uptime and a time with a zone.
 */
static void look_for_clues(struct log *log, const struct log_entry *entry)
{
	if (log->uptime != NONE || log->is_since_boot)
		return;
	log->uptime_at = log->entries->len;
	if (entry->kernel_text >= 0 &&
	    g_str_has_prefix(entry->text + entry->kernel_text, "Linux version "))
		log->uptime = 0;
	g_autoptr(GMatchInfo) match = match_line(
		"Cloud-init .* at \\w+, (?<day>\\d+) (?<month>\\w{3}) (?<year>\\d{4}) " STAMP_TIME
		" " STAMP_ZONE "\\. Up (?<uptime>[\\d.]+) seconds",
		entry->text);

	if (!match || stamp_read(match) == NONE || stamp_offset(match) == NONE)
		return;
	int64_t ahead = entry->ts - (stamp_read(match) - stamp_offset(match));

	log->uptime = match_time(match, "uptime", SECOND);
	if (entry->lacks_zone && ABS(ahead) < 60 * QUARTER_HOUR)
		log->offset = (ahead + (ahead < 0 ? -QUARTER_HOUR : QUARTER_HOUR) / 2) /
			      QUARTER_HOUR * QUARTER_HOUR;
}

static bool add_entry(struct log *log, const GMatchInfo *match)
{
	int64_t uptime = match_time(match, "uptime", SECOND), offset = stamp_offset(match);
	struct log_entry entry = { uptime == NONE ? stamp_read(match) : uptime, level_of(match),
				   .kernel_text = log->format->is_kernel_log ? 0 : -1,
				   .lacks_zone = uptime == NONE && offset == NONE };

	if (entry.ts == NONE)
		return false;
	g_autofree char *origin = match_text(match, "origin");
	g_autofree char *text = match_text(match, "text");

	entry.text = g_strconcat(origin ? origin : "", origin ? ": " : "", text, NULL);
	if (g_strcmp0(origin, "kernel") == 0)
		entry.kernel_text = (int)strlen("kernel: ");
	if (offset != NONE) {
		entry.ts -= offset;
		log->offset = offset;
	}
	if (!log->hostname)
		log->hostname = match_text(match, "host");
	log->is_since_boot = uptime != NONE;
	look_for_clues(log, &entry);
	g_array_append_val(log->entries, entry);
	return true;
}

/* Whether a line is no entry: one of journalctl's own remarks, or a trailing shell prompt. */
static bool is_furniture(const char *line)
{
	return g_regex_match(compiled("^(?:-- (?:Logs|Journal|Boot|Reboot|No "
				      "entries).*--|\\[?[\\w.-]+@[\\w.-]+[: ]\\S*[$#])$"),
			     line, 0, NULL);
}

static void end_entry(struct log *log, GString *more)
{
	if (!more->len)
		return;
	struct log_entry *entry =
		&g_array_index(log->entries, struct log_entry, log->entries->len - 1);
	g_autofree char *first = entry->text;

	entry->text = g_strconcat(first, more->str, NULL);
	g_string_truncate(more, 0);
}

static void read_entries(struct log *log, struct lines *lines, struct progress *progress)
{
	g_autoptr(GString) more = g_string_new(NULL);
	int64_t above = 0;

	for (const char *line; (line = lines_next(lines));) {
		g_autoptr(GMatchInfo) match = match_line(log->format->pattern, line);

		progress_beat(progress);
		if (match) {
			end_entry(log, more);
			log->unread += !add_entry(log, match);
		} else if (is_furniture(line)) {
			continue;
		} else if (!log->entries->len) {
			above++;
		} else if (more->len > LONGEST_ENTRY ||
			   (lines_is_cut(lines) && (g_ascii_isdigit(*line) || *line == '['))) {
			log->unread++;
		} else {
			g_string_append_printf(more, "\n%s", line);
		}
	}
	end_entry(log, more);
	log->unread += above > PROMPT_LINES ? above : 0;
}

struct log *log_read(const char *path, const struct file_format *format, struct progress *progress,
		     GError **error)
{
	struct lines *lines = lines_open(path, error);

	if (!lines)
		return NULL;
	struct log *log = g_new(struct log, 1);

	*log = (struct log){ path, format, g_array_new(FALSE, FALSE, sizeof(struct log_entry)),
			     .offset = NONE, .uptime = NONE };
	g_array_set_clear_func(log->entries, entry_clear);
	read_entries(log, lines, progress);
	lines_close(lines);
	if (log->entries->len)
		return log;
	log_free(log);
	fail(error, ERROR_FAILED, "%s: no entry has a valid time", path);
	return NULL;
}

bool log_set_zone(struct log *log, GTimeZone *zone, bool is_forced)
{
	bool takes_zone = is_forced || log->offset == NONE, has_used = false;

	for (guint i = 0; i < log->entries->len; i++) {
		struct log_entry *entry = &g_array_index(log->entries, struct log_entry, i);

		if (!entry->lacks_zone)
			continue;
		entry->ts = takes_zone ? stamp_in_zone(entry->ts, zone) : entry->ts - log->offset;
		has_used = takes_zone;
	}
	return has_used;
}

int64_t log_boot_time(const struct log *log)
{
	return log->uptime == NONE
		       ? NONE
		       : g_array_index(log->entries, struct log_entry, log->uptime_at).ts -
				 log->uptime;
}
