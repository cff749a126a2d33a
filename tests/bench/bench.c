/* Measures ttop on one trace, beside babeltrace2, and prints the figures as a table. */
#include "tests/bench/browsing.h"
#include "tests/bench/folder.h"
#include "tests/bench/process.h"

#include <stdio.h>
#include <unistd.h>

#define USAGE "usage: bench [--runs N] [--no-peer] [--against TTOP] [--table NAME]... TTOP TRACE"
#define MIB 1048576.0

G_GNUC_PRINTF(2, 3) static void print_row(const char *label, const char *format, ...)
{
	va_list arguments;

	printf("%-40s ", label);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	fflush(stdout);
}

static GArray *times_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

static void times_add(GArray *times, int64_t time)
{
	g_array_append_val(times, time);
}

static int compare_times(const void *a, const void *b)
{
	return compare_ints(*(const int64_t *)a, *(const int64_t *)b);
}

/* In milliseconds, by nearest rank: 0 gives the best and 100 the worst. */
static double percentile(GArray *times, guint percent)
{
	guint rank = MAX((times->len * percent + 99) / 100, 1);

	g_array_sort(times, compare_times);
	return (double)g_array_index(times, int64_t, rank - 1) / MILLISECOND;
}

static void print_times(const char *label, GArray *times)
{
	print_row(label, "median %.1f ms, best %.1f ms", percentile(times, 50),
		  percentile(times, 0));
}

static void print_reader(const char *label, GArray *times, int64_t events)
{
	print_row(label, "median %.3f s, best %.3f s, %.1f ns per event",
		  percentile(times, 50) / 1000, percentile(times, 0) / 1000,
		  percentile(times, 50) * MILLISECOND / (double)events);
}

static void print_ratio(const char *label, GArray *times, GArray *against)
{
	print_row(label, "median %.2f, best %.2f", percentile(times, 50) / percentile(against, 50),
		  percentile(times, 0) / percentile(against, 0));
}

static int64_t count_events(const struct subject *subject)
{
	g_autofree char *text = NULL;
	int64_t events = 0;

	process_run((const char *[]){ subject->ttop, "info", subject->trace, NULL }, &text);
	const char *line = strstr(text, "\nEvents ");

	for (const char *c = line ? line + strlen("\nEvents") : "";
	     *c && strchr(" ,0123456789", *c); c++)
		if (g_ascii_isdigit(*c))
			events = events * 10 + g_ascii_digit_value(*c);
	if (!events)
		die("'ttop info' counts no events in %s", subject->trace);
	return events;
}

static struct usage index_afresh(const char *ttop, const char *trace)
{
	cache_empty();
	return process_run((const char *[]){ ttop, "index", trace, NULL }, NULL);
}

/*
 * The programs take turns, so that a change in the machine's load meets them all. Leaves the cache
 * warm.
 */
static void measure_indexing(const struct subject *subject, int runs, bool has_peer,
			     const char *other)
{
	const char *peer[] = { "babeltrace2", "-o", "dummy", subject->trace, NULL };
	g_autoptr(GArray) ours = times_new();
	g_autoptr(GArray) our_cpu = times_new();
	g_autoptr(GArray) other_cpu = times_new();
	g_autoptr(GArray) theirs = times_new();
	double size = (double)folder_size(subject->trace);
	int64_t peak = 0;

	for (int run = 0; run < runs; run++) {
		if (other)
			times_add(other_cpu, index_afresh(other, subject->trace).cpu);

		struct usage usage = index_afresh(subject->ttop, subject->trace);

		times_add(ours, usage.wall);
		times_add(our_cpu, usage.cpu);
		peak = MAX(peak, usage.peak);
		if (has_peer)
			times_add(theirs, process_run(peer, NULL).wall);
	}
	double store = (double)cache_size();
	int64_t events = count_events(subject);

	print_row("Trace", "%" PRId64 " events, %.1f MiB", events, size / MIB);
	print_row("Runs", "%d", runs);
	print_reader("ttop index", ours, events);
	print_reader("ttop index, CPU time", our_cpu, events);
	if (other) {
		print_reader("The other build, CPU time", other_cpu, events);
		print_ratio("CPU time against the other build", our_cpu, other_cpu);
	}
	if (has_peer) {
		print_reader("babeltrace2 -o dummy", theirs, events);
		print_ratio("Times faster", theirs, ours);
	}
	print_row("Store size", "%.1f MiB, %.1f%% of the trace", store / MIB, 100 * store / size);
	print_row("Peak memory, indexing", "%.1f MiB", (double)peak / MIB);
}

static void measure_opening(struct subject *subject, int runs, const char *label,
			    int64_t (*time)(struct subject *subject), bool has_store)
{
	g_autoptr(GArray) times = times_new();

	for (int run = 0; run < runs; run++) {
		if (!has_store)
			cache_empty();
		times_add(times, time(subject));
	}
	print_times(label, times);
}

static void measure_keys(struct subject *subject)
{
	g_autoptr(GArray) times = times_new();

	time_keys(subject, times);
	if (!times->len)
		die("no key changed the screen");
	print_row("Key to finished frame", "p50 %.1f ms, p99 %.1f ms, max %.1f ms, of %u keys",
		  percentile(times, 50), percentile(times, 99), percentile(times, 100), times->len);
}

static void measure_table(struct subject *subject, int runs, const char *name)
{
	g_autofree char *label = g_strconcat(":table ", name, NULL);
	g_autoptr(GArray) times = times_new();

	for (int run = 0; run < runs; run++)
		times_add(times, time_table(subject, name));
	print_times(label, times);
}

static void measure_browsing(struct subject *subject, int runs, char **tables)
{
	measure_opening(subject, runs, "First screen, reopening", time_first_screen, true);
	measure_keys(subject);
	measure_table(subject, runs, "Syscalls by name");
	measure_table(subject, runs, "Longest syscalls");
	for (char **name = tables; name && *name; name++)
		measure_table(subject, runs, *name);
	print_row("Peak memory, browsing", "%.1f MiB", (double)subject->peak / MIB);

	/* Last, since these empty the cache, and their memory may be an indexer's. */
	subject->peak = 0;
	measure_opening(subject, runs, "First screen, no store", time_first_screen, false);
	measure_opening(subject, runs, "The end on screen, no store", time_end, false);
	print_row("Peak memory until then", "%.1f MiB", (double)subject->peak / MIB);
}

static int64_t time_command(const struct subject *subject, const char *command, const char *operand)
{
	const char *argv[] = { subject->ttop, command, operand, subject->trace, NULL };

	return process_run(argv, NULL).wall;
}

static int64_t trace_length(const struct subject *subject)
{
	g_autofree char *text = NULL;

	process_run((const char *[]){ subject->ttop, "sql", "--format=csv",
				      "SELECT 'length:' || dur FROM trace", subject->trace, NULL },
		    &text);
	/* Warnings come before it. */
	const char *found = g_strrstr(text, "length:");

	return found ? g_ascii_strtoll(found + strlen("length:"), NULL, 10) : 0;
}

/* `range` is options, or empty. */
static void measure_summary(const struct subject *subject, int runs, const char *label,
			    const char *command, const char *range)
{
	g_autofree char *ttop = g_shell_quote(subject->ttop);
	g_autofree char *trace = g_shell_quote(subject->trace);
	g_autofree char *line = g_strjoin(" ", ttop, command, range, trace, NULL);
	g_autofree char *full_label = g_strconcat(label, *range ? ", middle half" : "", NULL);
	g_autoptr(GArray) times = times_new();
	g_auto(GStrv) argv = NULL;

	g_shell_parse_argv(line, NULL, &argv, NULL);
	for (int run = 0; run < runs; run++)
		times_add(times, process_run((const char *const *)argv, NULL).wall);
	print_times(full_label, times);
}

static void measure_summaries(const struct subject *subject, int runs)
{
	static const struct {
		const char *label, *command;
	} summaries[] = {
		{ "Overview", "" },
		{ "ttop table top", "table top" },
		{ "ttop table usage", "table usage" },
		{ "Syscalls by name", "table syscalls --group name" },
	};
	int64_t quarter = trace_length(subject) / 4;
	g_autofree char *middle =
		g_strdup_printf("--from %" PRId64 "ns --to %" PRId64 "ns", quarter, 3 * quarter);

	for (size_t i = 0; i < G_N_ELEMENTS(summaries); i++) {
		measure_summary(subject, runs, summaries[i].label, summaries[i].command, "");
		measure_summary(subject, runs, summaries[i].label, summaries[i].command, middle);
	}
}

/* The longest paths are those of threads that run, or wait for others, most often. */
static void measure_causes(const struct subject *subject, int runs)
{
	static const char choice[] =
		"SELECT * FROM (SELECT tid FROM threads ORDER BY executing DESC LIMIT 8) UNION "
		"SELECT * FROM (SELECT tid FROM blocks WHERE source = 'thread' GROUP BY tid ORDER "
		"BY sum(dur) DESC LIMIT 16)";
	g_autoptr(GArray) findings = times_new();
	g_autoptr(GArray) paths = times_new();
	g_autofree char *text = NULL;

	for (int run = 0; run < runs; run++)
		times_add(findings, time_command(subject, "why", "--format=text"));
	print_times("ttop why", findings);
	process_run((const char *[]){ subject->ttop, "sql", "--format=csv", choice, subject->trace,
				      NULL },
		    &text);

	g_auto(GStrv) tids = g_strsplit(g_strstrip(text), "\n", -1);

	for (char **tid = tids; *tid; tid++) {
		/* The header, or a warning. */
		if (!g_ascii_isdigit(**tid))
			continue;

		g_autofree char *query =
			g_strdup_printf("SELECT count(*) FROM critical_path(%s)", *tid);

		times_add(paths, time_command(subject, "sql", query));
	}
	if (paths->len)
		print_row("A thread's whole path", "median %.1f ms, max %.1f ms, of %u threads",
			  percentile(paths, 50), percentile(paths, 100), paths->len);
}

int main(int argc, char **argv)
{
	int runs = 5;
	gboolean has_peer = TRUE;
	g_auto(GStrv) tables = NULL;
	g_autofree char *other = NULL;
	const GOptionEntry entries[] = {
		{ "runs", 0, 0, G_OPTION_ARG_INT, &runs, "how often to time each thing", "N" },
		{ "no-peer", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &has_peer,
		  "leave babeltrace2 out" },
		{ "against", 0, 0, G_OPTION_ARG_FILENAME, &other,
		  "compare the CPU time of indexing with another build's", "TTOP" },
		{ "table", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &tables, "time this table too",
		  "NAME" },
		{ NULL },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("TTOP TRACE");
	g_autoptr(GError) error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		die("%s\n" USAGE, error->message);
	if (argc != 3 || runs < 1)
		die(USAGE);
	struct subject subject = { argv[1], argv[2] };

	cache_make();
	measure_indexing(&subject, runs, has_peer, other);
	/* Or else the keys would compete with the writing of the store. */
	sync();
	measure_summaries(&subject, runs);
	measure_causes(&subject, runs);
	measure_browsing(&subject, runs, tables);
	return 0;
}
