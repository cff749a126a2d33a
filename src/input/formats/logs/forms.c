/* The logs that start each entry with a line of one of these forms. A file may mix them. */
#include "base/lines.h"
#include "dialect/console.h"
#include "input/files/log.h"
#include "input/files/stamp.h"

/* Up to this many unread lines before the first entry are taken for a shell prompt and command. */
#define PROMPT_LINES 3

#define TEXT "(?: (?<text>.*))?$"
/* dmesg -x, or dmesg -r */
#define PRIORITY "^(?:[a-z0-9]+ *:(?<level>[a-z]+) *: |<(?<priority>\\d+)>)?"
#define UPTIME "\\[ *(?<uptime>\\d+\\.\\d{3,9})(?: *<[ \\d.*]+>)?\\]"
#define MONTH_DAY "(?<month>[^\\s\\d]{3,12}|\\d\\d?\\S*) +(?<day>\\d\\d?) "
#define HOST "(?<host>[\\w.-]+) "
#define ORIGIN "(?<origin>\\S[^:]*):"
#define FULL_DATE "^\\S+ " STAMP_DATE " " STAMP_TIME " (?<zone>[A-Z]{1,5}|[-+]\\d{2,4}) "
#define ANDROID_DATE                                                                               \
	"^(?:(?<year>\\d{4})-)?(?<month>\\d\\d)-(?<day>\\d\\d) " STAMP_TIME "(?: " STAMP_ZONE ")?" \
	" +"

enum trait {
	OF_KERNEL = 1 << 0,
	HAS_MEMBERS = 1 << 1, /* lines of NAME=VALUE follow, one of which has the text */
	NEVER_FIRST = 1 << 2, /* too many lines look so; only a log of its kind has it */
};

/* Besides those of stamp.h, the groups are those that read_time() and read_entry() look for. */
static const struct form {
	const char *source, *pattern;
	unsigned traits;
} forms[] = {
	{ "cloud-init",
	  "^" STAMP_DATE " " STAMP_TIME " - (?<origin>[\\w.-]+)\\[(?<level>[A-Z]+)\\]:" TEXT },
	{ "waagent", "^(?=\\d{4}/|\\S+Z )" STAMP_DATE "[ T]" STAMP_TIME STAMP_ZONE
		     "? (?<level>VERBOSE|INFO|WARNING|ERROR)" TEXT },
	{ "journal",
	  "^" STAMP_DATE "T(?![\\d:]+,)" STAMP_TIME STAMP_ZONE " (?<host>\\S+) " ORIGIN TEXT },
	{ "journal", FULL_DATE "\\[s=.*\\]$", HAS_MEMBERS },
	{ "journal", "^__REALTIME_TIMESTAMP=(?<epoch_us>\\d+)$", HAS_MEMBERS },
	{ "journal", FULL_DATE HOST ORIGIN TEXT },
	{ "journal", "^(?<epoch>\\d{9,10}\\.\\d+) " HOST ORIGIN TEXT },
	{ "journal", "^" UPTIME " " HOST "(?<origin>kernel|systemd[\\w-]*\\[\\d+\\]):" TEXT },
	{ "journal", "^" UPTIME " " HOST ORIGIN TEXT, NEVER_FIRST },
	{ "dmesg", PRIORITY STAMP_DATE "T(?=[\\d:]+,)" STAMP_TIME STAMP_ZONE TEXT, OF_KERNEL },
	{ "dmesg",
	  PRIORITY "\\[\\S+ +" MONTH_DAY STAMP_TIME " (?<year>\\d{4})(?: *<[ \\d.]+>)?\\]" TEXT,
	  OF_KERNEL },
	{ "dmesg", PRIORITY UPTIME "(?:\\[ *[TC]\\d+\\])?" TEXT, OF_KERNEL },
	{ "dmesg",
	  PRIORITY
	  "\\[(?<month>[^\\s\\d]{3,12}) ?(?<day>\\d\\d?) (?<hour>\\d\\d):(?<minute>\\d\\d)\\]" TEXT,
	  OF_KERNEL },
	{ "dmesg", PRIORITY "\\[(?: *\\+|< *)(?<later>\\d+\\.\\d+)>?\\]" TEXT, OF_KERNEL },
	{ "dmesg", "^(?<priority>\\d+),\\d+,(?<uptime_us>\\d+),[^;]*;(?<text>.*)", OF_KERNEL },
	{ "syslog", "^<(?<priority>\\d+)>1 " STAMP_DATE "T" STAMP_TIME STAMP_ZONE
		    " (?<host>\\S+) (?<origin>\\S+) \\S+ \\S+ (?:-|\\[.*?\\](?= |$))" TEXT },
	{ "syslog",
	  "^(?:<(?<priority>\\d+)>)?" MONTH_DAY STAMP_TIME " (?:" HOST
	  "(?:[a-z0-9]+\\.(?<level>[a-z]+) )?)?(?:(?<origin>[^\\s:]+):(?= |$) ?)?(?<text>.*)" },
	{ "logcat",
	  ANDROID_DATE "(?:\\w+ +)?\\d+ +\\d+ (?<android>[VDIWEF]) (?<origin>.*?) *:" TEXT },
	{ "logcat", ANDROID_DATE "(?<android>[VDIWEF])/(?<origin>.*?) *\\( *\\d+\\):" TEXT },
};

struct reader {
	struct log *log;
	const struct form *form; /* of the last entry, or NULL */
	struct log_entry entry;  /* the last; one that HAS_MEMBERS has not been added yet */
	GString *origin, *pid, *text;
	bool awaits_members;
};

static const char *level_of(const GMatchInfo *match)
{
	static const char *const synonyms[][2] = { { "warn", "warning" },
						   { "error", "err" },
						   { "critical", "crit" } };
	struct slice text = match_slice(match, "level");
	int64_t priority = match_int(match, "priority", NONE);

	if (!text.len)
		return priority >= 0 ? level_of_priority(priority)
				     : level_of_android(*match_slice(match, "android").text);

	g_autofree char *level = g_ascii_strdown(text.text, (gssize)text.len);

	for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
		if (g_str_equal(level, synonyms[i][0]))
			return synonyms[i][1];
	return g_intern_string(level);
}

static void read_date(struct log *log, const GMatchInfo *match, struct log_entry *entry)
{
	int64_t offset = stamp_offset(match);
	bool has_year = match_slice(match, "year").len;

	entry->clock = !has_year ? LOG_YEARLESS : offset == NONE ? LOG_LOCAL : LOG_EPOCH;
	entry->ts = has_year ? stamp_read(match) : stamp_time_of_day(match);
	entry->month = stamp_month(match);
	entry->day = (int)match_int(match, "day", 0);
	if (stamp_of_day(2000, entry->month, entry->day) == NONE)
		entry->ts = NONE;
	if (offset != NONE && entry->ts != NONE) {
		entry->ts -= has_year ? offset : 0;
		log->offset = offset;
	}
}

/* `entry` is the one before, since a line may give only the time since that. */
static void read_time(struct log *log, const GMatchInfo *match, struct log_entry *entry)
{
	static const struct {
		const char *group;
		int64_t unit;
		enum log_clock clock;
	} counts[] = { { "uptime", SECOND, LOG_SINCE_BOOT },
		       { "uptime_us", MICROSECOND, LOG_SINCE_BOOT },
		       { "epoch", SECOND, LOG_EPOCH },
		       { "epoch_us", MICROSECOND, LOG_EPOCH } };

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
		if (match_slice(match, counts[i].group).len) {
			entry->ts = match_time(match, counts[i].group, counts[i].unit);
			entry->clock = counts[i].clock;
			return;
		}
	if (match_slice(match, "later").len)
		entry->ts = MIN(MAX(entry->ts, 0) + MAX(match_time(match, "later", SECOND), 0),
				FOREVER);
	else
		read_date(log, match, entry);
}

static void end_members(struct reader *reader)
{
	if (reader->awaits_members && reader->origin->len && reader->pid->len)
		g_string_append_printf(reader->origin, "[%s]", reader->pid->str);
	if (reader->awaits_members)
		log_add(reader->log, reader->entry, slice_of(reader->origin->str),
			slice_of(reader->text->str));
	reader->awaits_members = false;
	g_string_truncate(reader->origin, 0);
	g_string_truncate(reader->pid, 0);
	g_string_truncate(reader->text, 0);
}

static void read_member(struct reader *reader, const char *line)
{
	const char *equals = strchr(line, '=');

	if (!equals)
		return;

	struct slice name = slice_strip(slice_between(line, equals));

	if (slice_is(name, "MESSAGE"))
		g_string_assign(reader->text, equals + 1);
	else if (slice_is(name, "SYSLOG_IDENTIFIER") ||
		 (slice_is(name, "_COMM") && !reader->origin->len))
		g_string_assign(reader->origin, equals + 1);
	else if (slice_is(name, "_PID"))
		g_string_assign(reader->pid, equals + 1);
	else if (slice_is(name, "_HOSTNAME"))
		reader->entry.host = g_intern_string(equals + 1);
	else if (slice_is(name, "PRIORITY"))
		reader->entry.level = level_of_priority(equals[1] - '0');
}

static bool read_entry(struct reader *reader, const GMatchInfo *match)
{
	struct log_entry *entry = &reader->entry;
	struct slice host = match_slice(match, "host"), origin = match_slice(match, "origin");

	end_members(reader);
	read_time(reader->log, match, entry);
	entry->source = reader->form->source;
	entry->level = level_of(match);
	entry->host = !host.len                                    ? NULL
		      : entry->host && slice_is(host, entry->host) ? entry->host
								   : slice_intern(host);
	entry->is_kernels = reader->form->traits & OF_KERNEL;
	if (entry->ts == NONE)
		return false;
	reader->awaits_members = reader->form->traits & HAS_MEMBERS;
	if (!reader->awaits_members)
		log_add(reader->log, *entry, origin, match_slice(match, "text"));
	return true;
}

/* The form of the last entry is tried first. The caller frees the match. */
static GMatchInfo *match_form(const struct form **last, const char *line)
{
	GMatchInfo *match = *last ? match_line((*last)->pattern, line) : NULL;

	for (const struct form *form = forms; !match && form < forms + G_N_ELEMENTS(forms); form++)
		if ((!(form->traits & NEVER_FIRST) || *last == form - 1) &&
		    (match = match_line(form->pattern, line)))
			*last = form;
	return match;
}

/* Whether a line is no entry: a tool's own remark, a detail of /dev/kmsg's, or a shell prompt. */
static bool read_remark(struct log *log, const char *line)
{
	g_autoptr(GMatchInfo) match =
		match_line("^(?:-- (?:Logs|Journal|Boot|Reboot|No entries)(?:.* " STAMP_DATE
			   " " STAMP_TIME ")?.*--$|--------- (?:beginning|switch)"
			   "| (?:SUBSYSTEM|DEVICE)=|\\[?[\\w.-]+@[\\w.-]+[: ]\\S*[$#](?: |$))",
			   line);

	if (match && stamp_read(match) != NONE)
		log->dated = stamp_read(match);
	return match;
}

static bool read_log(struct log *log, GError **error)
{
	g_autoptr(GString) origin = g_string_new(NULL);
	g_autoptr(GString) pid = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	struct reader reader = { log, .origin = origin, .pid = pid, .text = text };
	struct lines *lines = lines_open(log->path, error);
	int64_t above = 0;

	for (const char *line; lines && (line = lines_next(lines));) {
		g_autoptr(GMatchInfo) match =
			reader.awaits_members && !g_regex_match(compiled(reader.form->pattern),
								line, 0, NULL)
				? NULL
				: match_form(&reader.form, line);

		progress_beat(log->progress);
		if (match)
			log->unread += !read_entry(&reader, match);
		else if (reader.awaits_members)
			read_member(&reader, line);
		else if (read_remark(log, line))
			continue;
		else if (!log->count)
			above++;
		else
			log->unread +=
				(lines_is_cut(lines) && (g_ascii_isdigit(*line) || *line == '[')) ||
				!log_continue(log, line);
	}
	end_members(&reader);
	log->unread += above > PROMPT_LINES ? above : 0;
	log->shortened = lines ? lines_shortened(lines) : 0;
	lines_close(lines);
	return lines;
}

static bool has_line(const char *line)
{
	const struct form *form = NULL;
	g_autoptr(GMatchInfo) match = match_form(&form, line);

	return match && (!match_slice(match, "month").len || stamp_month(match));
}

const struct file_format format_log = { "log", .has_line = has_line, .read_log = read_log };
