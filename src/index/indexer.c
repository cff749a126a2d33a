#include "index/indexer.h"

#include "base/error.h"
#include "index/follower.h"
#include "input/files/unpack.h"
#include "model/model.h"

/* How often the clock and the writer are looked at. */
#define EVENTS_PER_CHECK 4096

/* Commits start early, so that there is something to see, and then cost less and less. */
#define FIRST_COMMIT_US 15000
#define LONGEST_PAUSE_US 1000000

#define PAUSED_POLL_US 2000

/* With fewer events, nothing is slow enough to be worth working out ahead. */
#define LARGE_TRACE 20000000

struct run {
	const struct index_order *order;
	struct input *input;
	struct writer *writer;
	struct model *model;
	struct trace_row trace;
	bool has_caught_up;
};

static void commit(struct run *run)
{
	run->trace.expected = MAX(run->trace.expected, run->trace.until);
	model_save(run->model, &run->trace);
	run->order->control->until = run->trace.until;
	writer_commit(run->writer);
}

static void wait_while_paused(const struct index_control *control)
{
	while (control->is_paused && control->until)
		g_usleep(PAUSED_POLL_US);
}

/* Reads all that the input has for now. Returns how many events that was. */
static int64_t read_events(struct run *run)
{
	struct gap_listener listener = model_listener(run->model);
	int64_t pause = FIRST_COMMIT_US, due = g_get_monotonic_time() + pause, count = 0;
	int64_t next_check = EVENTS_PER_CHECK;
	struct input *input = run->input;
	struct event events[MODEL_BATCH];

	for (size_t got; (got = input_read(input, &listener, events, MODEL_BATCH));) {
		model_events(run->model, events, got);
		run->trace.until = events[got - 1].ts;
		count += (int64_t)got;
		if (G_LIKELY(count < next_check))
			continue;
		next_check = count + EVENTS_PER_CHECK;
		if (run->has_caught_up)
			progress_beat(run->order->input.progress);
		else
			input_report(input);
		if (writer_failed(run->writer))
			break;
		if (!run->order->on_commit)
			continue;
		wait_while_paused(run->order->control);
		if (g_get_monotonic_time() >= due) {
			commit(run);
			pause = MIN(pause * 3, LONGEST_PAUSE_US);
			due = g_get_monotonic_time() + pause;
		}
	}
	return count;
}

/* Goes on until the store cannot be written, which is true, or the trace cannot be extended. */
static bool follow(struct run *run, struct follower *follower, GError **error)
{
	do {
		if (read_events(run) || !run->has_caught_up)
			commit(run);
		run->has_caught_up = true;
		run->order->input.progress->permille = -1;
	} while (!writer_failed(run->writer) && follower_await(follower, run->input, error));
	return writer_failed(run->writer);
}

static bool index_events(const struct index_order *order, struct input *input,
			 struct writer *writer, struct follower *follower,
			 const struct provisional *provisional, int64_t *events, GError **error)
{
	struct symbol_sources places = { order->discovery->sysroots, order->discovery->listings };
	struct symbols *symbols =
		symbols_new(&places, input_sources(input)->warnings, input_start(input));
	struct run run = { order,
			   input,
			   writer,
			   model_new(input_sources(input), writer, input_lookahead(input), symbols,
				     provisional ? provisional_setup(provisional) : order->setup),
			   { .start = input_start(input),
			     .expected = input_expected_end(input),
			     .key = order->key } };
	bool good = true;

	if (follower) {
		good = follow(&run, follower, error);
	} else {
		*events = read_events(&run);
		run.trace.complete = true;
		run.trace.expected = run.trace.until;
		if (provisional)
			provisional_mark(provisional, &run.trace);
		model_save(run.model, &run.trace);
	}
	model_free(run.model);
	symbols_free(symbols);
	return good;
}

/* Reads the input through, frees it, and opens it again with its hosts on one axis. */
static struct input *synchronise(const struct index_order *order, struct input *input,
				 const char *scratch, GArray **clocks, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct input_options options = order->input;

	*clocks = clocks_fit(input, &order->clocks, warnings, error);
	input_free(input);
	if (!*clocks)
		return NULL;
	g_mkdir_with_parents(scratch, 0700);
	options.scratch = scratch;
	options.clocks = (const void *)(*clocks)->data;
	options.clock_count = (*clocks)->len;
	input = input_open(order->discovery, &options, error);
	for (guint i = 0; input && i < warnings->len; i++)
		sources_warn(input_sources(input), "%s", (const char *)warnings->pdata[i]);
	return input;
}

static bool conclude(const struct index_order *order, int64_t events, GError **error)
{
	if (events < LARGE_TRACE)
		return true;
	order->input.progress->is_ending = true;
	return order->setup->conclude(order->path, error);
}

bool index_traces(const struct index_order *order, GError **error)
{
	if (!order->input.replay && !unpack_all(order->discovery, &order->input, error))
		return false;
	bool needs_window = order->window && order->window->is_required;
	g_autoptr(GArray) clocks = NULL;
	g_autofree char *second_scratch = g_build_filename(order->input.scratch, "again", NULL);
	struct input *input = input_open(order->discovery, &order->input, error);

	/* Fitting the clocks reads everything, which is in vain if only a window will do. */
	if (input && !order->input.replay && !needs_window &&
	    (input_sources(input)->hosts->len > 1 || order->clocks.offsets || order->clocks.vcpus))
		input = synchronise(order, input, second_scratch, &clocks, error);
	if (!input)
		return false;

	struct provisional *provisional =
		order->window ? provisional_new(input, order->window, order->setup) : NULL;

	if (!provisional && needs_window) {
		input_free(input);
		return fail(error, ERROR_UNSUPPORTED, "%s: it cannot be read by time",
			    order->discovery->subject);
	}

	struct writer *writer = writer_new(order->path, order->on_commit, order->hook_data, error);
	struct follower *follower =
		order->followed ? follower_new(order->followed, order->discovery, &order->input)
				: NULL;

	if (follower)
		input_hold_back(input);

	int64_t events = 0;
	bool good =
		writer && index_events(order, input, writer, follower, provisional, &events, error);

	provisional_free(provisional);
	input_free(input);
	follower_free(follower);
	return writer && writer_finish(writer, good ? error : NULL) && good &&
	       conclude(order, events, error);
}
