#include "report/doctor.h"

#include "analysis/cause.h"
#include "dialect/names.h"
#include "report/tracer_words.h"

#define RECORD "ttop record"

struct need {
	enum recorded subject;
	const char *answers; /* what it is needed for */
	const char *events;
	const char *options;     /* for `lttng enable-event -k` */
	const char *tracepoints; /* the same by the kernel's names, if it has any */
	const char *command;     /* in place of both */
};

static const struct need needs[] = {
	{ RECORDED_SWITCHES, "what each CPU and thread did", "sched_switch", "sched_switch",
	  "sched:sched_switch" },
	{ RECORDED_WAKEUPS, "who woke whom, and critical paths", "sched_waking", "'sched_wak*'",
	  "sched:sched_wak*" },
	{ RECORDED_SYSCALLS, "system calls", "syscall", "--syscall --all", "raw_syscalls:*" },
	{ RECORDED_IRQS, "interrupts, and waits for a disk or the network",
	  "irq_handler and softirq", "'irq_*'", "irq:*" },
	{ RECORDED_TIMERS, "waits for a timer", "hrtimer", "'timer_hrtimer_*'", "timer:hrtimer_*" },
	{ RECORDED_FORKS, "who started whom", "sched_process_fork", "'sched_process_*'",
	  "sched:sched_process_*" },
	{ RECORDED_DUMP, "threads and files from before the trace", "state dump",
	  "'lttng_statedump_*'" },
	{ RECORDED_DISK, "disk requests", "block_rq_issue", "'block_rq_*,block_bio_queue'",
	  "block:block_rq_* block:block_bio_queue" },
	{ RECORDED_COUNTERS, "CPU frequency, idle states and kernel memory",
	  "power_cpu or kmem_mm_page", "'power_cpu_*,kmem_mm_page_*'",
	  "power:cpu_* kmem:mm_page_*" },
	{ RECORDED_MESSAGES, "the kernel's messages", "printk", "printk_console",
	  "printk:console" },
	{ RECORDED_KVM, "virtual machines", "kvm_exit",
	  "'kvm_x86_entry,kvm_x86_exit,kvm_x86_inj_virq'",
	  "kvm:kvm_entry kvm:kvm_exit kvm:kvm_inj_virq" },
	{ RECORDED_CALLS, "function calls", "function entry and exit",
	  .command = RECORD " --profile functions, or --python" },
	{ RECORDED_STACKS, "where in its code a thread waited", "callstack",
	  .command = RECORD " --stacks" },
	{ RECORDED_HEAP, "the heap", "lttng_ust_libc", .command = RECORD " --profile heap" },
	{ 0 },
};

/* What records some events. */
struct remedy {
	char *text;
	bool is_command; /* else it is options for the tracer's command */
};

static void append_name(GString *list, const char *separator, const char *name)
{
	g_string_append_printf(list, "%s%s", list->len ? separator : "", name);
}

/* `events` are words, in the tracer's spelling. The caller frees the result. */
static char *options_for(const struct tracer_words *tracer, const char *events)
{
	GString *options = g_string_new(NULL);

	for (struct slice word; next_word(&events, &word);) {
		g_autofree char *name = slice_dup(word);
		const char *quote = strchr(name, '*') ? "'" : "";
		g_autofree char *option = g_strdup_printf("-e %s%s%s", quote, name, quote);

		append_name(options, tracer->is_lttng ? "," : " ",
			    tracer->is_lttng ? name : option);
	}
	return g_string_free(options, FALSE);
}

static struct remedy remedy_for_need(const struct tracer_words *tracer, const struct need *need)
{
	if (need->command)
		return (struct remedy){ g_strdup(need->command), true };
	if (tracer->is_lttng)
		return (struct remedy){ g_strdup(need->options) };
	if (tracer->command && need->tracepoints)
		return (struct remedy){ options_for(tracer, need->tracepoints) };
	return (struct remedy){
		g_strdup(need->subject == RECORDED_KVM ? "LTTng or trace-cmd" : RECORD), true
	};
}

/* Takes the remedy's text. One command of trace-cmd or perf must have all the events. */
static void append_remedy(GString *commands, const struct tracer_words *tracer,
			  struct remedy remedy)
{
	g_autofree char *text = remedy.text;

	if (remedy.is_command) {
		if (!g_str_has_suffix(commands->str, text))
			append_name(commands, "; ", text);
		return;
	}
	if (tracer->is_lttng || !strstr(commands->str, tracer->command))
		append_name(commands, "; ", tracer->command);
	append_name(commands, " ", text);
}

static char *explanation(const char *events, const char *commands)
{
	return g_strdup_printf("This trace has no %s events.\nRecord them with: %s", events,
			       commands);
}

char *doctor_explain(struct store *store, unsigned subjects)
{
	const struct tracer_words *tracer = tracer_words(store);
	g_autoptr(GString) events = g_string_new(NULL);
	g_autoptr(GString) commands = g_string_new(NULL);

	for (const struct need *need = needs; need->subject; need++) {
		if (!(subjects & need->subject) || store->catalog->trace.recorded & need->subject)
			continue;
		append_name(events, " or ", need->events);
		append_remedy(commands, tracer, remedy_for_need(tracer, need));
	}
	return events->len ? explanation(events->str, commands->str) : NULL;
}

static bool is_checked(const struct catalog *catalog, uint8_t cause)
{
	return !causes[cause]->needs || catalog->trace.checked & INT64_C(1) << cause;
}

static bool wants_stacks(const struct cause *cause)
{
	return g_str_has_prefix(cause->needs, "stacks");
}

/* What the tracer calls a "system:name", or NULL if it lacks it. The caller frees it. */
static char *name_for(const struct tracer_words *tracer, const char *wanted)
{
	if (tracer->is_lttng)
		return lttng_event_name(wanted);
	return g_strconcat(g_str_has_prefix(wanted, "syscalls:") ? "raw_" : "", wanted, NULL);
}

/* Adds, as words, the events of the cause's first alternative that are not listed yet. */
static void append_events(GString *events, const struct tracer_words *tracer,
			  const struct cause *cause)
{
	const char *rest = cause->needs;

	for (struct slice word; next_word(&rest, &word) && word.text[0] != '|';) {
		g_autofree char *wanted = slice_dup(word);
		g_autofree char *name = strchr(wanted, ':') ? name_for(tracer, wanted) : NULL;

		if (name && !has_word(events->str, slice_of(name)))
			append_name(events, " ", name);
	}
}

static struct remedy remedy_for_cause(const struct tracer_words *tracer, const struct cause *cause)
{
	if (cause->profile)
		return (struct remedy){ g_strconcat(RECORD " --profile ", cause->profile, NULL),
					true };
	if (wants_stacks(cause) || !tracer->command)
		return (struct remedy){ g_strdup(wants_stacks(cause) ? RECORD " --stacks" : RECORD),
					true };

	g_autoptr(GString) events = g_string_new(NULL);

	append_events(events, tracer, cause);
	return (struct remedy){ options_for(tracer, events->str) };
}

char *doctor_explain_table(struct store *store, const struct table *table)
{
	uint8_t id = table->cause ? cause_named(table->cause) : 0;

	if (!id || is_checked(store->catalog, id))
		return doctor_explain(store, table->needs);

	const struct tracer_words *tracer = tracer_words(store);
	g_autoptr(GString) events = g_string_new(NULL);
	g_autoptr(GString) commands = g_string_new(NULL);

	append_events(events, tracer, causes[id]);
	g_string_replace(events, " ", " or ", 0);
	append_remedy(commands, tracer, remedy_for_cause(tracer, causes[id]));
	return explanation(events->str, commands->str);
}

/* Takes the remedy's text. */
static void list_line(GString *out, const char *subject, struct remedy remedy)
{
	g_string_append_printf(out, "  %-50s %s\n", subject, remedy.text);
	g_free(remedy.text);
}

static void list_causes(GString *out, const struct catalog *catalog,
			const struct tracer_words *tracer)
{
	for (uint8_t id = 1; id <= cause_count; id++)
		if (!is_checked(catalog, id) && causes[id]->subject)
			list_line(out, causes[id]->subject, remedy_for_cause(tracer, causes[id]));
}

void doctor_list(GString *out, struct store *store)
{
	const struct tracer_words *tracer = tracer_words(store);
	g_autoptr(GString) lines = g_string_new(NULL);

	for (const struct need *need = needs; need->subject; need++) {
		/* The causes go after the kernel's other subjects, and before those of programs. */
		if (need->subject == RECORDED_KVM)
			list_causes(lines, store->catalog, tracer);
		else if (!(store->catalog->trace.recorded & need->subject))
			list_line(lines, need->answers, remedy_for_need(tracer, need));
	}
	if (!lines->len)
		return;
	g_string_append(out, "\nThis trace cannot answer the following. Record with");
	if (tracer->command)
		g_string_append_printf(out, " '%s' and", tracer->command);
	g_string_append_printf(out, ":\n%s", lines->str);
}

char *doctor_checked(const struct catalog *catalog)
{
	GString *names = g_string_new(NULL);

	for (uint8_t id = 1; id <= cause_count; id++)
		if (causes[id]->needs && is_checked(catalog, id))
			append_name(names, ", ", cause_names[id - 1]);
	return g_string_free(names, !names->len);
}

char *doctor_unchecked(struct store *store)
{
	const struct tracer_words *tracer = tracer_words(store);
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GString) events = g_string_new(NULL);
	bool lacks_stacks = false;

	for (uint8_t id = 1; id <= cause_count; id++) {
		if (is_checked(store->catalog, id))
			continue;
		append_name(names, ", ", cause_names[id - 1]);
		lacks_stacks |= wants_stacks(causes[id]);
		if (!wants_stacks(causes[id]))
			append_events(events, tracer, causes[id]);
	}
	if (!names->len)
		return NULL;
	g_string_append(names, ". " RECORD " gets what they need");
	if (!tracer->command)
		return g_strdup(names->str);

	g_autofree char *options = options_for(tracer, events->str);

	g_string_append(names, "; by hand:");
	if (events->len || !tracer->is_lttng)
		g_string_append_printf(names, " %s%s%s", tracer->command, events->len ? " " : "",
				       options);
	if (lacks_stacks)
		g_string_append_printf(names, "%s %s", events->len ? ", and" : "", tracer->stacks);
	return g_strdup(names->str);
}
