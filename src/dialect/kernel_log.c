#include "dialect/kernel_log.h"

#include <signal.h>

#define TASK "(?<name>.{1,64}):(?<tid>\\d+)"
#define FAULTER "(?<name>[^\\s\\[][^\\[]{0,15})\\[(?<tid>\\d+)\\]"

/* A pattern is only tried on lines that have its key, which is far cheaper to look for. */
static const struct form {
	enum report_kind kind;
	const char *key, *pattern;
	int signal;
} forms[] = {
	{ REPORT_OOM_INVOKED, " invoked oom-killer", "^(?<name>.{1,16}) invoked" },
	{ REPORT_OOM_CGROUP, "task_memcg=", "task_memcg=(?<object>[^,]*)" },
	{ REPORT_OOM_CGROUP, " killed as a result", "Task in (?<object>\\S+) killed" },
	{ REPORT_OOM_KILL, "Killed process ",
	  "Killed process (?<tid>\\d+)(?:, UID \\d+,)? \\((?<name>.*)\\)"
	  "(?:.*anon-rss:(?<kib>\\d+)kB)?" },
	{ REPORT_CRASH, ": segfault at ", "^" FAULTER ": segfault", SIGSEGV },
	{ REPORT_CRASH, "] general protection", "^(?:traps: )?" FAULTER, SIGSEGV },
	{ REPORT_CRASH, "] trap invalid opcode", "^(?:traps: )?" FAULTER, SIGILL },
	{ REPORT_CRASH, "] trap divide error", "^(?:traps: )?" FAULTER, SIGFPE },
	{ REPORT_SUSPEND, "PM: ", "^PM: (?:hibernation: )?(?:suspend|hibernation) entry" },
	{ REPORT_RESUME, "PM: ", "^PM: (?:hibernation: )?(?:suspend|hibernation) exit" },
	{ REPORT_HUNG_TASK, " for more than ",
	  "INFO: task " TASK " blocked .*for more than (?<seconds>\\d+) seconds" },
	{ REPORT_LOCKUP, "soft lockup - ",
	  "CPU#(?<cpu>\\d+) stuck for (?<seconds>\\d+)s! \\[" TASK "\\]" },
	{ REPORT_LOCKUP, "hard LOCKUP", "hard LOCKUP on cpu (?<cpu>\\d+)" },
	{ REPORT_RCU_STALL, "INFO: rcu", "INFO: rcu\\w* (?:self-)?detected (?:expedited )?stall" },
	{ REPORT_OOPS, "Oops", "^(?:Internal error: )?Oops\\b.*\\[#\\d+\\]" },
	{ REPORT_OOPS, "BUG", "^(?:kernel BUG at |BUG: (?:unable to handle|kernel NULL))" },
	{ REPORT_OOPS, "general protection fault", "^general protection fault.*\\[#\\d+\\]" },
	{ REPORT_OOPS, "Kernel panic - ", "^Kernel panic" },
	{ REPORT_IO_ERROR, " error, dev ", " error, dev (?<object>[^,\\s]+), sector" },
};

/* NULL if the pattern has no such group, or it matched nothing. */
static char *text_of(const GMatchInfo *match, const char *group)
{
	char *text = g_match_info_fetch_named(match, group);

	if (text && !*text)
		g_clear_pointer(&text, g_free);
	return text;
}

static int64_t number_of(const GMatchInfo *match, const char *group, int64_t unit)
{
	g_autofree char *text = text_of(match, group);
	gint64 number;

	return text && g_ascii_string_to_signed(text, 10, 0, INT32_MAX, &number, NULL)
		       ? number * unit
		       : NONE;
}

static bool try_form(struct kernel_report *report, const struct form *form, const char *line)
{
	g_autoptr(GRegex) regex = g_regex_new(form->pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(regex, line, 0, &match))
		return false;
	*report = (struct kernel_report){
		.kind = form->kind,
		.tid = number_of(match, "tid", 1),
		.cpu = number_of(match, "cpu", 1),
		.dur = number_of(match, "seconds", SECOND),
		.bytes = number_of(match, "kib", 1024),
		.signal = form->signal ? form->signal : NONE,
		.name = text_of(match, "name"),
		.object = text_of(match, "object"),
	};
	return true;
}

void kernel_report_read(struct kernel_report *report, struct slice line)
{
	g_autofree char *text = slice_dup(line);

	kernel_report_clear(report);
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		if (strstr(text, forms[i].key) && try_form(report, &forms[i], text))
			return;
}

void kernel_report_clear(struct kernel_report *report)
{
	g_free(report->name);
	g_free(report->object);
	*report = (struct kernel_report){ REPORT_NONE };
}
