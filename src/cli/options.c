#include "cli/options.h"

#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "cli/config.h"
#include "index/clocks.h"
#include "input/files/stamp.h"
#include "query/safe_file.h"
#include "query/sql/views.h"
#include "ui/term/appearance.h"

struct invocation call;
static char *format, *reader, *weight, *unpack_limit, *config, *palette;
gboolean wants_help, wants_version;

/* Values are taken as bytes, whatever the locale. */
const struct option options[] = {
	{ "store", "FILE", "keep the index in FILE, not in the cache", &call.store },
	{ "format", "FORMAT", "text, csv or json; or a command's own, such as html", &format },
	{ "reader", "READER", "auto or babeltrace", &reader },
	{ "sysroot", "DIR", "where the traced machine's binaries are", &call.sysroot },
	{ "symbols", "FILE", "nm's listing of one; may be repeated", &call.symbols,
	  .may_repeat = true },
	{ "timezone", "ZONE", "of logs that state none: UTC, +02:00, Europe/Paris",
	  &call.files.timezone },
	{ "boot-time", "TIME", "for times since boot: '2024-05-09 20:02:30'",
	  &call.files.boot_time },
	{ "machine", "KIND", "for syscall numbers: x86_64, arm64, riscv, ppc64 and so on",
	  &call.files.machine },
	{ "clock-rate", "HZ", "ticks a second, for a trace whose clock is a counter",
	  &call.files.clock_rate },
	{ "unpack-limit", "MIB", "the most that archives may unpack to", &unpack_limit },
	{ "views", "FILE", "SQL views, such as timelines; may be repeated", &call.views,
	  .may_repeat = true },
	{ "offset", "HOST=TIME", "add this to a host's times; may be repeated", &call.offsets,
	  .may_repeat = true },
	{ "vcpus", "GUEST=TIDS", "the host's threads that run a guest's CPUs", &call.vcpus,
	  .may_repeat = true },
	{ "irq-off", "TIME", "the shortest stall with interrupts off that counts", &call.irq_off },
	{ "config", "FILE", "read this, not config.ini in ~/.config/ttop", &config },
	{ "palette", "NAME", "default or colour-blind", &palette },
	{ "follow", NULL, "browse a trace that is still being written", &call.follow,
	  TAKES_FOLLOW },
	{ "from", "TIME", "1.5s, 250ms, 30us, 14:03:07.250 or epoch nanoseconds", &call.from,
	  TAKES_TIMES },
	{ "to", "TIME", "the end of the range, which is left out", &call.to, TAKES_TIMES },
	{ "provisional", NULL, "with no index yet, read only that range, or the end",
	  &call.provisional, TAKES_PROVISIONAL },
	{ "tid", "N", "only this thread", &call.tid, TAKES_THREADS },
	{ "pid", "N", "only this process", &call.pid, TAKES_THREADS },
	{ "comm", "NAME", "only threads or processes of this name", &call.comm, TAKES_THREADS },
	{ "host", "NAME", "only this host", &call.host, TAKES_THREADS },
	{ "where", "EXPR", "table: only rows for which this SQL holds", &call.where, TAKES_TABLE },
	{ "group", "COLS", "table: count and measure by these columns", &call.group, TAKES_TABLE },
	{ "sort", "[-]COL", "table: order by a column; - for greatest first", &call.sort,
	  TAKES_TABLE },
	{ "limit", "N", "table, diff: at most N rows", &call.limit, TAKES_LIMIT },
	{ "all-columns", NULL, "table: in text too, show every column", &call.all_columns,
	  TAKES_TABLE },
	{ "before", "SOURCE", "browse what changed since this earlier run", &call.before,
	  TAKES_BEFORE },
	{ "summary", NULL, "path: only the summary", &call.summary, TAKES_SUMMARY },
	{ "at", "TIME", "why: an instant within the delay", &call.at, TAKES_INSTANT },
	{ "fail-on", "SEVERITY", "why: exit with 3 if there is a problem, or a note", &call.fail_on,
	  TAKES_INSTANT },
	{ "begin", "EVENT", "cycles: the event that starts one", &call.begin, TAKES_EVENTS },
	{ "end", "EVENT", "cycles: the event that ends it", &call.end, TAKES_EVENTS },
	{ "id", "FIELD", "cycles: pair them by this field, not by thread", &call.id, TAKES_EVENTS },
	{ "weight", "KIND", "flame: wall, cpu or blocked", &weight, TAKES_WEIGHT },
	{ "keys", "KEYS", "screen: keys to press, as in 'w w Down Enter'", &call.keys,
	  TAKES_SCREEN },
	{ "size", "WxH", "screen: its size; 80x24 unless given", &call.size, TAKES_SCREEN },
	{ "output", "PATH", "or -o: where to put the result", &call.output, TAKES_OUTPUT },
	{ "tracer", "NAME", "record, watch: auto, lttng or ftrace", &call.record.tracer,
	  TAKES_TRACER },
	{ "for", "TIME", "record, watch: for this long", &call.record.duration, TAKES_TRACER },
	{ "max-size", "MIB", "record, watch: the most disk to use", &call.record.max_size,
	  TAKES_TRACER },
	{ "profile", "NAME", "record: default, heap, functions, irq-off or a file",
	  &call.record.profile, TAKES_TRACER },
	{ "stacks", NULL, "record: the stacks of waits", &call.record.stacks, TAKES_RECORD },
	{ "threshold", "TIME", "record: the least wait with a stack; 1ms unless given",
	  &call.record.threshold, TAKES_RECORD },
	{ "python", NULL, "record: Python calls", &call.record.python, TAKES_RECORD },
	{ "snapshot", NULL, "record: keep only the last moments", &call.record.snapshot,
	  TAKES_RECORD },
	{ "trigger", "EVENT", "record: save a snapshot at this event", &call.record.trigger,
	  TAKES_RECORD },
	{ "userspace", NULL, "record: leave the kernel out", &call.record.userspace, TAKES_RECORD },
	{ "dry-run", NULL, "record: only print the commands", &call.record.dry_run, TAKES_RECORD },
	{ "no-open", NULL, "record: do not open the trace", &call.record.no_open, TAKES_RECORD },
	{ "on", "TRIGGER", "watch: what to save a snapshot at; may be repeated", &call.record.on,
	  TAKES_WATCH, true },
	{ "window", "TIME", "watch: how much a snapshot holds; 10s unless given",
	  &call.record.window, TAKES_WATCH },
	{ "interval", "TIME", "watch: a trigger's pause after it fires; 60s", &call.record.interval,
	  TAKES_WATCH },
	{ "keep", "N", "watch: how many snapshots to keep; 20", &call.record.keep, TAKES_WATCH },
	{ "help", NULL, "show this help", &wants_help },
	{ "version", NULL, "show the version", &wants_version },
	{ 0 },
};

static char short_name(const struct option *option)
{
	if (option->target == &wants_help)
		return 'h';
	return option->target == &call.output ? 'o' : '\0';
}

/* GLib's message ends with the option that it does not know. The caller frees the result. */
static char *hint_for(const GError *cause)
{
	const char *dashes =
		cause->code == G_OPTION_ERROR_UNKNOWN_OPTION ? strstr(cause->message, "--") : NULL;
	g_autofree char *typed = dashes ? g_strndup(dashes + 2, strcspn(dashes + 2, "=")) : NULL;
	g_autoptr(GString) names = g_string_new(NULL);

	for (const struct option *option = options; typed && option->name; option++)
		g_string_append_printf(names, "%s ", option->name);
	return spelling_hint(typed ? typed : "", names->str);
}

bool options_parse(int *argc, char ***argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	GOptionEntry entries[G_N_ELEMENTS(options)] = { 0 };
	g_autoptr(GError) cause = NULL;

	for (size_t i = 0; options[i].name; i++)
		entries[i] = (GOptionEntry){ options[i].name, short_name(&options[i]), 0,
					     options[i].may_repeat ? G_OPTION_ARG_FILENAME_ARRAY
					     : options[i].value    ? G_OPTION_ARG_FILENAME
								   : G_OPTION_ARG_NONE,
					     options[i].target };
	g_option_context_set_help_enabled(context, FALSE);
	g_option_context_add_main_entries(context, entries, NULL);
	if (g_option_context_parse(context, argc, argv, &cause))
		return true;

	g_autofree char *hint = hint_for(cause);

	return fail(error, ERROR_USAGE, "%s%s; see 'ttop --help'", cause->message, hint);
}

static bool check_file_options(GError **error)
{
	int64_t mib = DEFAULT_UNPACK_MIB;

	if (unpack_limit && !read_count("--unpack-limit", unpack_limit, &mib, error))
		return false;
	call.files.unpack_limit = MIN(mib, INT32_MAX) << 20;
	return file_options_check(&call.files, error);
}

static bool choose_format(const struct command *command, GError **error)
{
	static const char *const pictures[] = { "svg", "perfetto", NULL };
	static const char *const documents[] = { "markdown", "html", NULL };
	const char *const rows[] = { "text", "csv", "json",
				     command->takes & TAKES_DOT ? "dot" : NULL, NULL };
	unsigned index;

	if (!choose("--format", format,
		    command->takes & TAKES_PICTURES    ? pictures
		    : command->takes & TAKES_DOCUMENTS ? documents
						       : rows,
		    &index, error))
		return false;
	if (command->takes & TAKES_DOCUMENTS)
		call.drawing = format ? DRAWING_MARKDOWN + index : DRAWING_NONE;
	else if (command->takes & TAKES_PICTURES)
		call.drawing = format ? DRAWING_SVG + index : DRAWING_NONE;
	else if (index > FORMAT_JSON)
		call.drawing = DRAWING_DOT;
	else
		call.format = index;
	return true;
}

bool options_check(const struct command *command, GError **error)
{
	unsigned reader_index, weight_index;

	for (size_t i = 0; options[i].name; i++) {
		bool is_given = options[i].value ? *(char **)options[i].target != NULL
						 : *(gboolean *)options[i].target;

		if (is_given && options[i].group && !(options[i].group & command->takes))
			return fail(error, ERROR_USAGE, "--%s does not apply to '%s'",
				    options[i].name,
				    *command->name ? command->name : "ttop SOURCE");
	}
	if (!config_load(config, error) ||
	    (palette && !choose("--palette", palette, palette_names, &appearance.palette, error)) ||
	    !choose_format(command, error) ||
	    !clock_options_check(&(struct clock_options){ call.offsets, call.vcpus }, error) ||
	    (call.irq_off && !config_set_threshold("irq_off", call.irq_off, error)) ||
	    !choose("--reader", reader, (const char *[]){ "auto", "babeltrace", NULL },
		    &reader_index, error) ||
	    !choose("--weight", weight, flame_weight_names, &weight_index, error))
		return false;
	call.reader = reader_index;
	call.weight = weight_index;
	views_load_own();
	save_protect(config);
	for (char **path = call.views; path && *path; path++) {
		if (!views_load(*path, error))
			return false;
		save_protect(*path);
	}
	return check_file_options(error) && check_range_options(&call, error);
}

static void append_argument(GString *line, const char *text)
{
	g_autofree char *quoted = g_regex_match_simple("^[\\w./:=,+@-]+\\z", text, G_REGEX_RAW, 0)
					  ? g_strdup(text)
					  : g_shell_quote(text);

	g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
}

char *options_quote(bool only_sources)
{
	GString *line = g_string_new(NULL);

	for (const struct option *option = options; option->name; option++) {
		if (!option->value || option->group & TAKES_SCREEN ||
		    (only_sources && (option->group || option->target == &format)) ||
		    !*(void **)option->target)
			continue;

		char *const alone[] = { option->may_repeat ? NULL : *(char **)option->target,
					NULL };

		for (char *const *value = option->may_repeat ? *(char ***)option->target : alone;
		     *value; value++) {
			g_string_append_printf(line, "%s--%s", line->len ? " " : "", option->name);
			append_argument(line, *value);
		}
	}
	for (const char *const *operand = call.operands; *operand; operand++) {
		g_autofree char *path = g_str_equal(*operand, "-")
						? g_strdup("-")
						: g_canonicalize_filename(*operand, NULL);

		append_argument(line, path);
	}
	return g_string_free(line, FALSE);
}
