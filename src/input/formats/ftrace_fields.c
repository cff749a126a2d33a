#include "input/formats/ftrace_fields.h"

#define MAX_ARGUMENTS 8
#define MINOR_BITS 20
#define PREEMPTED 256

#define NUMBER "-?\\d+"
#define DEVICE "^(?<dev>\\d+,\\d+) (?<rwbs>\\w*) "
#define SECTORS "(?<sector>\\d+) \\+ (?<nr_sector>\\d+) (?:\\S+ )?"

/* Events that are not all key=value, or whose text may hold such. Groups are fields, in order. */
static const struct form {
	const char *events, *pattern;
} forms[] = {
	{ " sched_switch ",
	  "^prev_comm=(?<prev_comm>.*) prev_pid=(?<prev_pid>\\d+) prev_prio=(?<prev_prio>" NUMBER
	  ") prev_state=(?<prev_state>\\S+) ==> next_comm=(?<next_comm>.*) "
	  "next_pid=(?<next_pid>\\d+) next_prio=(?<next_prio>" NUMBER ")" },
	{ " sched_switch ",
	  "^(?<prev_comm>.*):(?<prev_pid>\\d+) \\[(?<prev_prio>" NUMBER
	  ")\\] (?<prev_state>\\S+) ==> (?<next_comm>.*):(?<next_pid>\\d+) \\[(?<next_prio>" NUMBER
	  ")\\]" },
	{ " sched_waking sched_wakeup sched_wakeup_new ",
	  "^comm=(?<comm>.*) pid=(?<pid>\\d+) prio=(?<prio>" NUMBER
	  ")(?: success=\\d)? target_cpu=(?<target_cpu>\\d+)" },
	{ " sched_waking sched_wakeup sched_wakeup_new ",
	  "^(?<comm>.*):(?<pid>\\d+) \\[(?<prio>" NUMBER ")\\].* CPU:(?<target_cpu>\\d+)" },
	{ " sched_process_fork ", "^comm=(?<parent_comm>.*) pid=(?<parent_pid>\\d+) "
				  "child_comm=(?<child_comm>.*) child_pid=(?<child_pid>\\d+)" },
	{ " sched_process_exec ",
	  "^filename=(?<filename>.*) pid=(?<pid>\\d+) old_pid=(?<old_pid>\\d+)" },
	{ " sys_enter ", "^NR (?<id>" NUMBER ") \\((?<args>.*)\\)" },
	{ " sys_exit ", "^NR (?<id>" NUMBER ") = (?<ret>" NUMBER ")" },
	{ " softirq_raise softirq_entry softirq_exit ", "^vec=(?<vec>\\d+)" },
	{ " block_rq_insert block_rq_issue ",
	  DEVICE "(?<bytes>\\d+) \\(.*\\) " SECTORS "\\[(?<comm>.*)\\]" },
	{ " block_rq_complete ", DEVICE "\\(.*\\) " SECTORS "\\[(?<error>" NUMBER ")\\]" },
	{ " block_bio_queue ", DEVICE SECTORS "\\[(?<comm>.*)\\]" },
	{ " ipi_entry ipi_exit ", "^\\((?<reason>.*)\\)" },
	{ " suspend_resume ", "^(?<action>\\w+)\\[(?<val>\\d+)\\] (?<start>begin|end)" },
	{ " console print tracing_mark_write ", "^(?<msg>.*)" },
};

/*
 * Turns state letters into bits, as Linux 4.14 and later number them. trace-cmd prints the last two
 * bits as x and W.
 */
static int64_t state_of(const char *letters)
{
	static const char bits[] = "SDTtXZPI";
	int64_t state = 0;

	for (; *letters; letters++) {
		const char *bit = strchr(bits, *letters == 'W'   ? 'I'
					       : *letters == 'x' ? 'P'
								 : *letters);

		state |= bit ? 1 << (bit - bits) : *letters == '+' ? PREEMPTED : 0;
	}
	return state;
}

static void add_list(struct recording *recording, const char *name, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, ",", MAX_ARGUMENTS);
	int64_t values[MAX_ARGUMENTS] = { 0 };
	size_t count = 0;

	for (; words[count]; count++)
		values[count] = (int64_t)g_ascii_strtoull(words[count], NULL, 16);
	recording_ints(recording, name, values, count);
}

static void add_value(struct recording *recording, const char *name, const char *text)
{
	static const char *const texts[] = { "name", "filename", "msg", "rwbs", "reason", NULL };
	/* These fields are pointers, which ftrace prints in hexadecimal without 0x. */
	static const char *const pointers[] = {
		"hrtimer", "timer", "skbaddr", "page", "work", NULL
	};
	bool is_text = g_str_has_suffix(name, "comm") || g_strv_contains(texts, name);
	bool has_prefix = g_str_has_prefix(text, "0x");
	char *rest;
	guint64 address;
	gint64 number;

	if (g_str_equal(name, "prev_state")) {
		recording_int(recording, name, state_of(text));
	} else if (g_str_equal(name, "start") &&
		   (g_str_equal(text, "begin") || g_str_equal(text, "end"))) {
		recording_int(recording, name, *text == 'b');
	} else if (g_str_equal(name, "args")) {
		add_list(recording, name, text);
	} else if (g_str_equal(name, "dev") && g_ascii_isdigit(*text) && strchr(text, ',')) {
		address = g_ascii_strtoull(text, &rest, 10) << MINOR_BITS;
		recording_int(recording, name,
			      (int64_t)(address | g_ascii_strtoull(rest + 1, NULL, 10)));
	} else if (!is_text && (has_prefix || g_strv_contains(pointers, name)) &&
		   g_ascii_string_to_unsigned(text + (has_prefix ? 2 : 0), 16, 0, UINT64_MAX,
					      &address, NULL)) {
		recording_hex(recording, name, (int64_t)address);
	} else if (!is_text &&
		   g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &number, NULL)) {
		recording_int(recording, name, number);
	} else {
		recording_text(recording, name, text);
	}
}

static void add_groups(struct recording *recording, const char *pattern, const GMatchInfo *match)
{
	int group = 0;

	for (const char *at = pattern; (at = strstr(at, "(?<")); at++) {
		g_autofree char *name = g_strndup(at + 3, strcspn(at + 3, ">"));
		g_autofree char *text = g_match_info_fetch(match, ++group);

		add_value(recording, name, text ? text : "");
	}
}

/* A value runs to the next key. Text that does not start with one is kept whole. */
static void add_pairs(struct recording *recording, const char *text)
{
	g_autoptr(GMatchInfo) match =
		match_line("\\G([A-Za-z_]\\w*)=(.*?)(?:,? +(?=[A-Za-z_]\\w*=)|$)", text);

	if (!match && *text)
		recording_text(recording, "text", text);
	for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);
		g_autofree char *value = g_match_info_fetch(match, 2);

		add_value(recording, name, value ? value : "");
	}
}

/* Writeback events name their device before their pairs. Returns the text that follows. */
static const char *add_device(struct recording *recording, const char *text)
{
	const char *end = g_str_has_prefix(text, "bdi ") ? strstr(text, ": ") : NULL;

	if (!end)
		return text;

	g_autofree char *name =
		g_strndup(text + strlen("bdi "), (size_t)(end - text) - strlen("bdi "));

	recording_text(recording, "bdi", name);
	return end + strlen(": ");
}

bool ftrace_add_fields(struct recording *recording, const char *event, const char *text)
{
	g_autofree char *word = g_strconcat(" ", event, " ", NULL);
	bool has_form = false;

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		if (!strstr(forms[i].events, word))
			continue;
		g_autoptr(GMatchInfo) match = match_line(forms[i].pattern, text);

		has_form = true;
		if (match) {
			add_groups(recording, forms[i].pattern, match);
			return true;
		}
	}
	if (!has_form)
		add_pairs(recording, add_device(recording, text));
	return !has_form;
}

void ftrace_add_arguments(struct recording *recording, const char *text)
{
	g_autoptr(GMatchInfo) match = match_line("(\\w+): ([0-9a-fx]+)", text);

	for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);
		g_autofree char *value = g_match_info_fetch(match, 2);

		recording_int(recording, name, (int64_t)g_ascii_strtoull(value, NULL, 16));
	}
}
