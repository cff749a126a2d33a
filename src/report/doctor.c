#include "report/doctor.h"

#include "analysis/cause.h"
#include "dialect/names.h"

struct need {
	enum recorded subject;
	const char *answers; /* what it is needed for */
	const char *events;
	const char *options; /* for `lttng enable-event -k`, or else */
	const char *command;
};

static const struct need needs[] = {
	{ RECORDED_SWITCHES, "what each CPU and thread did", "sched_switch", "sched_switch" },
	{ RECORDED_WAKEUPS, "who woke whom, and critical paths", "sched_waking", "'sched_wak*'" },
	{ RECORDED_SYSCALLS, "system calls", "syscall", "--syscall --all" },
	{ RECORDED_IRQS, "interrupts, and waits for a disk or the network",
	  "irq_handler and irq_softirq", "'irq_*'" },
	{ RECORDED_TIMERS, "waits for a timer", "timer_hrtimer", "'timer_hrtimer_*'" },
	{ RECORDED_FORKS, "who started whom", "sched_process_fork", "'sched_process_*'" },
	{ RECORDED_DUMP, "threads and files from before the trace", "lttng_statedump",
	  "'lttng_statedump_*'" },
	{ RECORDED_DISK, "disk requests", "block_rq_issue", "'block_rq_*,block_bio_queue'" },
	{ RECORDED_COUNTERS, "CPU frequency, idle states and kernel memory",
	  "power_cpu or kmem_mm_page", "'power_cpu_*,kmem_mm_page_*'" },
	{ RECORDED_MESSAGES, "the kernel's messages", "printk_console", "printk_console" },
	{ RECORDED_KVM, "virtual machines", "kvm_x86_exit",
	  "'kvm_x86_entry,kvm_x86_exit,kvm_x86_inj_virq'" },
	{ RECORDED_CALLS, "function calls", "function entry and exit",
	  .command = "ttop record --profile functions, or --python" },
	{ RECORDED_STACKS, "where in its code a thread waited", "callstack",
	  .command = "ttop record --stacks" },
	{ RECORDED_HEAP, "the heap", "lttng_ust_libc", .command = "ttop record --profile heap" },
	{ 0 },
};

char *doctor_explain(const struct catalog *catalog, unsigned subjects)
{
	g_autoptr(GString) events = g_string_new(NULL);
	g_autoptr(GString) commands = g_string_new(NULL);

	for (const struct need *need = needs; need->subject; need++) {
		if (!(subjects & need->subject) || catalog->trace.recorded & need->subject)
			continue;
		g_string_append_printf(events, "%s%s", events->len ? " or " : "", need->events);
		g_string_append_printf(commands, "%s%s%s", commands->len ? "; " : "",
				       need->command ? need->command : "lttng enable-event -k ",
				       need->command ? "" : need->options);
	}
	if (!events->len)
		return NULL;
	return g_strdup_printf("This trace has no %s events.\nRecord them with: %s", events->str,
			       commands->str);
}

static bool is_checked(const struct catalog *catalog, uint8_t cause)
{
	return !causes[cause]->needs || catalog->trace.checked & INT64_C(1) << cause;
}

static bool wants_stacks(const struct cause *cause)
{
	return g_str_has_prefix(cause->needs, "stacks");
}

/* The first of the cause's alternatives, as LTTng calls its events. The caller frees it. */
static char *events_for(const struct cause *cause, const char *separator)
{
	GString *events = g_string_new(NULL);
	const char *rest = cause->needs;

	for (struct slice word; next_word(&rest, &word) && word.text[0] != '|';) {
		g_autofree char *wanted = slice_dup(word);
		g_autofree char *name = strchr(wanted, ':') ? lttng_event_name(wanted) : NULL;

		if (name)
			g_string_append_printf(events, "%s%s", events->len ? separator : "", name);
	}
	return g_string_free(events, FALSE);
}

/* Options for `lttng enable-event -k`, or else a whole command. The caller frees it. */
static char *remedy_for(const struct cause *cause)
{
	if (cause->profile)
		return g_strconcat("ttop record --profile ", cause->profile, NULL);
	return wants_stacks(cause) ? g_strdup("ttop record --stacks") : events_for(cause, ",");
}

char *doctor_explain_table(const struct catalog *catalog, const struct table *table)
{
	uint8_t id = table->cause ? cause_named(table->cause) : 0;

	if (!id || is_checked(catalog, id))
		return doctor_explain(catalog, table->needs);

	g_autofree char *events = events_for(causes[id], " or ");
	g_autofree char *remedy = remedy_for(causes[id]);

	return g_strdup_printf("This trace has no %s events.\nRecord them with: %s%s", events,
			       causes[id]->profile ? "" : "lttng enable-event -k ", remedy);
}

static void list_causes(GString *out, const struct catalog *catalog)
{
	for (uint8_t id = 1; id <= cause_count; id++) {
		if (is_checked(catalog, id) || !causes[id]->subject)
			continue;

		g_autofree char *remedy = remedy_for(causes[id]);

		g_string_append_printf(out, "  %-50s %s\n", causes[id]->subject, remedy);
	}
}

void doctor_list(GString *out, const struct catalog *catalog)
{
	for (const struct need *need = needs; need->subject; need++) {
		/* The causes go after the kernel's other subjects, and before those of programs. */
		if (need->subject == RECORDED_KVM)
			list_causes(out, catalog);
		else if (!(catalog->trace.recorded & need->subject))
			g_string_append_printf(out, "  %-50s %s\n", need->answers,
					       need->command ? need->command : need->options);
	}
}

static void append_name(GString *list, const char *separator, const char *name)
{
	g_string_append_printf(list, "%s%s", list->len ? separator : "", name);
}

/* Adds the events that a cause needs and that are not listed yet. */
static void append_events(GString *events, const struct cause *cause)
{
	g_autofree char *own = events_for(cause, " ");
	const char *rest = own;

	for (struct slice word; next_word(&rest, &word);) {
		g_autofree char *name = slice_dup(word);

		if (!has_word(events->str, word))
			append_name(events, " ", name);
	}
}

char *doctor_checked(const struct catalog *catalog)
{
	GString *names = g_string_new(NULL);

	for (uint8_t id = 1; id <= cause_count; id++)
		if (causes[id]->needs && is_checked(catalog, id))
			append_name(names, ", ", cause_names[id - 1]);
	return g_string_free(names, !names->len);
}

char *doctor_unchecked(const struct catalog *catalog)
{
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GString) events = g_string_new(NULL);
	bool lacks_stacks = false;

	for (uint8_t id = 1; id <= cause_count; id++) {
		if (is_checked(catalog, id))
			continue;
		append_name(names, ", ", cause_names[id - 1]);
		lacks_stacks |= wants_stacks(causes[id]);
		if (!wants_stacks(causes[id]))
			append_events(events, causes[id]);
	}
	if (!names->len)
		return NULL;
	g_string_append(names, ". ttop record gets what they need; by hand:");
	if (events->len)
		g_string_append_printf(names, " lttng enable-event -k %s%s",
				       g_strdelimit(events->str, " ", ','),
				       lacks_stacks ? ", and" : "");
	if (lacks_stacks)
		g_string_append(names, " lttng add-context -k -t callstack-kernel");
	return g_strdup(names->str);
}
