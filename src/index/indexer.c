#include "index/indexer.h"

#include "model/model.h"

/* How often the clock and the writer are looked at. */
#define EVENTS_PER_CHECK 4096

/* Commits start early, so that there is something to see, and then cost less and less. */
#define FIRST_COMMIT_US 15000
#define LONGEST_PAUSE_US 1000000

static void index_events(const struct index_order *order, struct input *input,
			 struct writer *writer)
{
	struct symbol_sources sources = { order->discovery->sysroots, order->discovery->listings };
	struct symbols *symbols =
		symbols_new(&sources, input_roster(input)->warnings, input_start(input));
	struct model *model =
		model_new(input_roster(input), writer, input_lookahead(input), symbols);
	struct gap_listener listener = model_listener(model);
	struct trace_row trace = { .start = input_start(input),
				   .expected = input_expected_end(input),
				   .key = order->key };
	int64_t pause = FIRST_COMMIT_US, due = g_get_monotonic_time() + pause;
	unsigned count = 0;

	for (const struct event *event; (event = input_next(input, &listener));) {
		model_event(model, event);
		trace.until = event->ts;
		if (G_LIKELY(++count % EVENTS_PER_CHECK))
			continue;
		input_report(input);
		if (writer_failed(writer))
			break;
		if (order->on_commit && g_get_monotonic_time() >= due) {
			model_save(model, &trace);
			writer_commit(writer);
			pause = MIN(pause * 3, LONGEST_PAUSE_US);
			due = g_get_monotonic_time() + pause;
		}
	}
	trace.complete = true;
	trace.expected = trace.until;
	model_save(model, &trace);
	model_free(model);
	symbols_free(symbols);
}

/* Reads the input through, frees it, and opens it again with its hosts on one axis. */
static struct input *synchronise(const struct index_order *order, struct input *input,
				 GArray **clocks, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *scratch = g_build_filename(order->input.scratch, "again", NULL);
	struct input_options options = order->input;

	*clocks = clocks_fit(input, &order->clocks, warnings, error);
	input_free(input);
	if (!*clocks)
		return NULL;
	g_mkdir_with_parents(options.scratch, 0700);
	options.scratch = g_intern_string(scratch);
	options.clocks = (const void *)(*clocks)->data;
	options.clock_count = (*clocks)->len;
	input = input_open(order->discovery, &options, error);
	for (guint i = 0; input && i < warnings->len; i++)
		roster_warn(input_roster(input), "%s", (const char *)warnings->pdata[i]);
	return input;
}

bool index_traces(const struct index_order *order, GError **error)
{
	g_autoptr(GArray) clocks = NULL;
	struct input *input = input_open(order->discovery, &order->input, error);

	if (input && !order->input.replay &&
	    (input_roster(input)->hosts->len > 1 || order->clocks.offsets || order->clocks.vcpus))
		input = synchronise(order, input, &clocks, error);
	if (!input)
		return false;

	struct writer *writer = writer_new(order->path, order->on_commit, order->hook_data, error);

	if (writer)
		index_events(order, input, writer);
	input_free(input);
	return writer && writer_finish(writer, error);
}
