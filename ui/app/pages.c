#include "ui/app/pages.h"

#include "base/text.h"
#include "report/detail.h"
#include "report/priority_words.h"
#include "ui/core/actions.h"

static void add_keys(GString *page)
{
	g_autoptr(GString) keys = g_string_new(NULL);

	for (const struct binding *binding = bindings; binding->action; binding++) {
		if (binding->section)
			g_string_append_printf(page, "%s\n%s:", binding == bindings ? "" : "\n",
					       binding->section);
		binding_describe(g_string_truncate(keys, 0), binding);
		g_string_append_printf(page, "\n  %-15s %s", keys->str, binding->help);
	}
	g_string_append_printf(page, "\n  %-15s %s", "digits",
			       "a view; the same digit again, its next table");
}

char *help_page(const struct command_help *(*command_at)(size_t index))
{
	GString *page = g_string_new("Help");
	const struct command_help *command;

	add_keys(page);
	g_string_append(page, "\n\nCommands:");
	for (size_t i = 0; (command = command_at(i)); i++)
		g_string_append_printf(page, "\n  :%-14s %s", command->form, command->help);
	g_string_append(page, "\n\nLanes:\n"
			      "  ▁▃▅▇            on a CPU, as high as its share of the column\n"
			      "                  a CPU's lane has a colour for each process\n"
			      "  ▓ ▚             in the kernel; in an interrupt\n"
			      "  ▏ »2            a switch on a CPU; a migration to CPU 2\n"
			      "  ╮╰ ╯╭           a wake-up, from the waker down or up\n"
			      "  ▒               ready, and waiting for a CPU\n"
			      "  ─ ═             asleep; in uninterruptible sleep\n"
			      "  ┄               stopped or parked\n"
			      "  · ╳             not recorded; lost or damaged\n"
			      "  ░               not indexed yet, beside a provisional stretch\n"
			      "  ◆               an event of the program's own\n"
			      "  !               a CPU took no interrupts\n"
			      "  ◂ ↑ ↓           this thread woke the current one");
	return g_string_free(page, FALSE);
}

G_GNUC_PRINTF(3, 4)
static void add_line(GString *page, const char *heading, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_string_append_printf(page, "\n%-14s  ", heading);
	text_append_safe(page, text, strlen(text));
}

static void add_identity(GString *page, const struct ui_state *ui,
			 const struct thread_entry *thread)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct thread_row row = thread_details(ui_catalog(ui), thread);

	if (row.pid != NONE)
		add_line(page, "Process", "%" PRId64 "%s", row.pid,
			 row.pid_evidence == EVIDENCE_INFERRED ? " (inferred)" : "");
	if (row.vtid != NONE)
		add_line(page, "In namespace", "tid %" PRId64, row.vtid);
	if (row.former_tid != NONE)
		add_line(page, "Former tid", "%" PRId64 ", until an exec", row.former_tid);
	if (thread->program)
		add_line(page, "Program", "%s", store_string_or(ui->store, thread->program, ""));
	if (row.prio != NONE) {
		describe_priority(text, row.prio);
		add_line(page, "Priority", "%s", text->str);
	}
	for (int depth = 0; depth < 16 && (thread = thread_above(ui_catalog(ui), thread));
	     depth++) {
		thread_describe(g_string_truncate(text, 0), ui->store, thread->id);
		add_line(page, depth ? "" : "Parents", "%s", text->str);
	}
}

char *thread_page(const struct ui_state *ui, const struct thread_entry *thread)
{
	g_autoptr(GString) name = g_string_new(NULL);
	GString *page = g_string_new("Thread ");
	struct thread_row row = thread_details(ui_catalog(ui), thread);
	int64_t life = MAX(thread->end - thread->ts, 1);

	thread_describe(name, ui->store, thread->id);
	text_append_safe(page, name->str, name->len);
	add_identity(page, ui, thread);
	add_line(page, "Starts", "%s",
		 thread->flags & THREAD_FORKED ? ui_time(ui, thread->ts, MICROSECOND, false).text
					       : "before the trace shows it");
	add_line(page, "Ends", "%s",
		 thread->flags & THREAD_DEAD ? ui_time(ui, thread->end, MICROSECOND, false).text
					     : "after the trace");
	g_string_append(page, "\n\nTime in each state:");
	for (size_t state = 0; state < STATE_COUNT; state++)
		if (row.time[state])
			g_string_append_printf(page, "\n  %-14s %5.1f%%  %s", state_names[state],
					       100 * (double)row.time[state] / (double)life,
					       format_duration(row.time[state]).text);
	return g_string_free(page, FALSE);
}
