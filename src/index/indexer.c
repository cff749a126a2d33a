#include "index/indexer.h"

#include "input/unpack.h"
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

bool index_traces(const struct index_order *order, GError **error)
{
	if (!unpack_all(order->discovery, &order->input, error))
		return false;
	struct input *input = input_open(order->discovery, &order->input, error);

	if (!input)
		return false;
	struct writer *writer = writer_new(order->path, order->on_commit, order->hook_data, error);

	if (writer)
		index_events(order, input, writer);
	input_free(input);
	return writer && writer_finish(writer, error);
}
