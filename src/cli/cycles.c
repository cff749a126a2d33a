#include "analysis/cycles.h"
#include "analysis/charts.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/prose.h"
#include "report/contrast.h"
#include "tables/list.h"

#define LISTED 10
#define BAR_WIDTH 40

static void print_histogram(const GArray *cycles)
{
	int64_t counts[HISTOGRAM_BUCKETS] = { 0 }, most = 0;
	int bucket = 0;

	for (guint i = cycles->len; i--;) {
		while (bucket + 1 < HISTOGRAM_BUCKETS &&
		       bucket_floor(bucket + 1) <= g_array_index(cycles, struct cycle, i).head.dur)
			bucket++;
		most = MAX(most, counts[bucket] + 1);
		counts[bucket]++;
	}
	puts("\nHow many took at least:");
	for (bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
		struct short_text floor = format_duration(bucket_floor(bucket));

		if (!counts[bucket])
			continue;

		g_autofree char *bar =
			g_strnfill((size_t)((counts[bucket] * BAR_WIDTH - 1) / most + 1), '#');

		printf("%*s%s %9s  %s\n", 10 - text_width(floor.text), "", floor.text,
		       format_count(counts[bucket]).text, bar);
	}
}

static int64_t name_argument(const char *name)
{
	return name ? g_quark_from_string(name) : NONE;
}

static bool print_cycles(const struct invocation *call, struct workspace *space, GError **error)
{
	struct scan *scan = &space->scan;
	int64_t limit = call->format == FORMAT_TEXT ? LISTED : INT64_MAX;

	scan->arguments[CYCLES_BEGIN] = name_argument(call->begin);
	scan->arguments[CYCLES_END] = name_argument(call->end);
	scan->arguments[CYCLES_ID] = name_argument(call->id);

	struct cursor *cursor = cursor_open(space->store, &table_cycles, scan, error);

	if (!cursor || !export_rows(stdout, call->format, cursor, limit, false, error))
		return false;

	g_autoptr(GArray) cycles =
		call->format == FORMAT_TEXT ? cycles_of(space->store, scan, error) : NULL;

	if (!cycles)
		return call->format != FORMAT_TEXT;
	if (!cycles->len) {
		puts(call->begin
			     ? "No two of these events pair up."
			     : "This thread has no cycles: it never sleeps twice in the same way.");
		return true;
	}

	g_autoptr(GArray) lines = cycles_compare(space->store, cycles, NONE, scan->progress);

	print_histogram(cycles);
	putchar('\n');
	print_explanation(FORMAT_TEXT, space->store, lines);
	return true;
}

static bool run(const struct invocation *call, GError **error)
{
	if (!call->begin && (!names_thread(call) || call->end || call->id))
		return fail(error, ERROR_USAGE,
			    "give a periodic thread with --tid N, or events with --begin NAME "
			    "--end NAME");
	return with_workspace(call, call->operands, print_cycles, error);
}

const struct command command_cycles = {
	"cycles",
	"SOURCE...",
	"the slowest cycles of --tid N, or --begin to --end",
	TAKES_RANGE | TAKES_PROVISIONAL | TAKES_EVENTS,
	run,
	{ "cycles --tid 192 my-trace",
	  "cycles --begin app:request --end app:reply --id id my-trace" }
};
