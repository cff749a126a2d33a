/* Events as ftrace's own trace file and trace-cmd report print them. */
#include "dialect/names.h"
#include "input/formats/ftrace_fields.h"
#include "input/formats/trace_text.h"

#include "base/intmap.h"

#define LINE                                                                                       \
	"^ *(?<comm>\\S.{0,40}?)-(?<tid>\\d+) +(?:\\( *[-\\d]+\\) +)?\\[(?<cpu>\\d+)\\] "          \
	"*(?:[\\w.]{4,6} +)?(?<ts>\\d+\\.\\d+): +(?<rest>.*)"

struct reader {
	struct recording *recording;
	struct intmap calls; /* each thread's latest raw syscall, plus one */

	/* A kernel_stack event that has been begun. Its frames follow on lines of their own. */
	GString *functions; /* or NULL */
	int64_t stack_ts, stack_cpu;
};

/*
 * Guesses the architecture, which the text does not name, from the syscall number of an exec. i386
 * and arm both use 11.
 */
static void watch_for_exec(struct reader *reader, int64_t tid, const char *name, const char *text)
{
	if (g_str_equal(name, "sys_enter"))
		intmap_set(&reader->calls, (uint64_t)tid + 1,
			   g_ascii_strtoull(text + strlen("NR "), NULL, 10) + 1);
	if (!g_str_equal(name, "sched_process_exec"))
		return;
	uint64_t number = intmap_get(&reader->calls, (uint64_t)tid + 1) - 1;

	if (number == 59 || number == 221)
		reader->recording->likely_machine = number == 59 ? "x86_64" : "aarch64";
}

/* Adds a function_graph event as trace-cmd report prints it. A leaf call is both entry and exit. */
static bool add_graph(struct recording *recording, const GMatchInfo *head, const char *text)
{
	g_autoptr(GMatchInfo) match = match_line(
		"(?:(?<dur>[\\d.]+) us *)?\\| +(?:(?<name>[^\\s(]+)\\(.*\\)(?<leaf>;)?|\\})", text);
	g_autofree char *name = match ? match_text(match, "name") : NULL;
	g_autofree char *leaf = match ? match_text(match, "leaf") : NULL;
	g_autofree char *comm = match_text(head, "comm");
	int64_t ts = match_time(head, "ts", SECOND), cpu = match_int(head, "cpu", 0);

	recording_text(recording, "name", name ? name : "");
	if (!match || !recording_end(recording, ts, cpu))
		return false;
	if (!leaf)
		return true;
	recording_begin(recording, "funcgraph_exit");
	recording_thread(recording, match_int(head, "tid", 0), comm);
	recording_text(recording, "name", name);
	return recording_end(recording, ts + MAX(match_time(match, "dur", MICROSECOND), 0), cpu);
}

static void add_initcall(struct recording *recording, const GMatchInfo *head, const char *text)
{
	const char *function = text + strlen("func="), *result = strstr(text, " ret=");
	g_autofree char *name = g_strndup(function, strcspn(function, "+ "));

	recording_text(recording, "name",
		       initcalls_name(recording->initcalls, name, !result,
				      match_int(head, "tid", 0), match_time(head, "ts", SECOND)));
	if (result)
		recording_int(recording, "ret",
			      g_ascii_strtoll(result + strlen(" ret="), NULL, 10));
}

static char *name_of(const GMatchInfo *body, const char *text)
{
	g_autofree char *event = match_text(body, "event");
	g_autofree char *entered = match_text(body, "entered");
	g_autofree char *left = match_text(body, "left");
	g_autofree char *stack = match_text(body, "stack");

	if (event)
		return ftrace_event_name(g_str_has_prefix(text, "vector=") ? "irq_vectors" : "",
					 event);
	if (entered || left)
		return g_strconcat(entered ? "syscall_entry_" : "syscall_exit_",
				   entered ? entered : left, NULL);
	return g_strdup(stack ? "kernel_stack" : "function");
}

static bool add_frame(const struct reader *reader, const char *line)
{
	line += strspn(line, " ");
	if (!g_str_has_prefix(line, "=> "))
		return false;
	line += strlen("=> ");
	if (reader->functions)
		g_string_append_printf(reader->functions, "%s%.*s",
				       reader->functions->len ? " " : "", (int)strcspn(line, " +"),
				       line);
	return true;
}

static void end_stack(struct reader *reader)
{
	g_autoptr(GString) functions = g_steal_pointer(&reader->functions);

	if (!functions)
		return;
	recording_text(reader->recording, "functions", functions->str);
	reader->recording->unread +=
		!recording_end(reader->recording, reader->stack_ts, reader->stack_cpu);
}

static bool read_line(void *data, const char *line, bool is_cut)
{
	struct reader *reader = data;
	struct recording *recording = reader->recording;
	g_autoptr(GMatchInfo) head = match_line(LINE, line);
	g_autofree char *rest = head ? match_text(head, "rest") : NULL;
	g_autoptr(GMatchInfo) body =
		!rest ? NULL
		      : match_line(
				"^(?:(?<event>\\w+): *|sys_(?<entered>\\w+)\\(|sys_(?<left>\\w+) "
				"-> |(?<stack><.*stack trace>)|(?=\\S+ <-))(?<text>.*)",
				rest);

	if (!body)
		return add_frame(reader, line);
	end_stack(reader);
	g_autofree char *own_text = match_text(body, "text");
	const char *text = own_text ? own_text : "";
	g_autofree char *comm = match_text(head, "comm");
	g_autofree char *name = name_of(body, text);
	int64_t tid = match_int(head, "tid", 0);

	recording_begin(recording, name);
	recording_thread(recording, tid, comm);
	if (g_str_has_prefix(name, "funcgraph_"))
		return add_graph(recording, head, text);
	if (g_str_equal(name, "kernel_stack")) {
		reader->functions = g_string_new(NULL);
		reader->stack_ts = match_time(head, "ts", SECOND);
		reader->stack_cpu = match_int(head, "cpu", 0);
		return true;
	}
	if (g_str_has_prefix(name, "syscall_entry_"))
		ftrace_add_arguments(recording, text);
	else if (g_str_has_prefix(name, "syscall_exit_"))
		recording_int(recording, "ret", (int64_t)g_ascii_strtoull(text, NULL, 16));
	else if (g_str_has_prefix(name, "initcall_") && g_str_has_prefix(text, "func="))
		add_initcall(recording, head, text);
	else if (!ftrace_add_fields(recording, name, text))
		return false;
	watch_for_exec(reader, tid, name, text);
	return !(is_cut && recording_is_short(recording)) &&
	       recording_end(recording, match_time(head, "ts", SECOND), match_int(head, "cpu", 0));
}

static bool read_file(struct recording *recording, GError **error)
{
	struct reader reader = { recording };
	bool good = trace_text_read(recording, read_line, &reader, error);

	end_stack(&reader);
	recording->about.is_kernel = true;
	intmap_clear(&reader.calls);
	return good;
}

const struct file_format format_ftrace = { "ftrace", .pattern = "^(?!\\[ *\\d+\\.)(?:" LINE ")",
					   .read = read_file };
