#include "input/input.h"

#include "base/error.h"
#include "input/files/extent.h"
#include "input/files/files.h"
#include "input/hosts.h"
#include "input/input_state.h"

static bool fail_without_events(const struct input *input, const struct discovery *discovery,
				GError **error)
{
	const char *path = discovery->subject;

	for (guint i = 0; i < input->intake.streams->len; i++) {
		const GArray *gaps = input->leads[i].stream->gaps;

		for (guint j = 0; gaps && j < gaps->len; j++)
			if (g_array_index(gaps, struct gap, j).kind == GAP_DAMAGED)
				return fail(error, ERROR_FAILED, "%s: no event can be read: %s",
					    path, g_array_index(gaps, struct gap, j).detail);
	}
	if (discovery->warnings->len)
		return fail(error, ERROR_FAILED, "no event can be read: %s",
			    (const char *)discovery->warnings->pdata[0]);
	return fail(error, ERROR_FAILED,
		    "%s: the trace has no events; if it is still being recorded, 'lttng stop' "
		    "writes them out",
		    path);
}

static int64_t first_traced(const struct input *input)
{
	int64_t first = FOREVER;

	for (size_t i = 0; i < input->order.count; i++)
		if (!source_is_log(
			    ((const struct lead *)input->order.entries[i].item)->stream->source))
			first = MIN(first, since_start(input, input->order.entries[i].key));
	return first == FOREVER ? 0 : first;
}

/* Reads each stream's first event, which tells what the trace is and when it starts. */
static bool prime(struct input *input, const struct input_options *options)
{
	const GPtrArray *streams = input->intake.streams;

	input->leads = g_new0(struct lead, streams->len);
	for (guint i = 0; i < streams->len; i++) {
		struct lead *lead = &input->leads[i];

		lead->stream = streams->pdata[i];
		lead->has_event = lead->stream->next(lead->stream, &lead->event);
		lead->exhausted = !lead->has_event;
		progress_beat(input->intake.progress);
	}
	hosts_assign(&input->intake);
	hosts_correct(&input->intake, options->clocks, options->clock_count);
	for (guint i = 0; i < streams->len; i++)
		if (input->leads[i].has_event)
			heap_push(&input->order,
				  epoch_time(streams->pdata[i], input->leads[i].event.ts), i,
				  &input->leads[i]);
	if (!input->order.count)
		return false;
	input->start = MAX(input->order.entries->key, -INT64_MAX);
	if (!options->replay)
		input->intake.sources->traced_from = first_traced(input);
	extent_end_conversions(&input->intake);
	for (guint i = 0; i < streams->len; i++)
		gaps_take(input, streams->pdata[i]);
	for (guint i = 0; i < input->intake.sources->list->len; i++)
		input->total_bytes +=
			((const struct source *)input->intake.sources->list->pdata[i])->bytes;
	return true;
}

static void *copy_text(const void *text, void *data G_GNUC_UNUSED)
{
	return g_strdup(text);
}

struct intake input_new_intake(const struct discovery *discovery,
			       const struct input_options *options)
{
	struct intake intake = intake_new(options->progress, options->scratch);
	g_autofree char *strangers = discovery_name_strangers(discovery);

	intake.is_followed = options->is_followed;
	g_ptr_array_extend(intake.sources->aliases, discovery->aliases, copy_text, NULL);
	for (guint i = 0; i < discovery->warnings->len; i++)
		sources_warn(intake.sources, "left out %s",
			     (const char *)discovery->warnings->pdata[i]);
	if (strangers)
		sources_warn(intake.sources, "not recognised: %s", strangers);
	return intake;
}

struct input *input_open(const struct discovery *discovery, const struct input_options *options,
			 GError **error)
{
	struct input *input = g_new0(struct input, 1);
	g_autoptr(GError) failure = NULL;

	input->horizon = INT64_MAX;
	input->intake = input_new_intake(discovery, options);
	if (!options->replay) {
		ctf_open(discovery->folders, options->reader, &input->intake, &failure);
		files_open(discovery, options, &input->intake, &failure);
	}
	if ((!options->replay || options->replay(options->store, &input->intake, &failure)) &&
	    prime(input, options))
		return input;
	if (failure)
		g_propagate_error(error, g_steal_pointer(&failure));
	else
		fail_without_events(input, discovery, error);
	input_free(input);
	return NULL;
}

void input_free(struct input *input)
{
	for (guint i = 0; input->leads && i < input->intake.streams->len; i++) {
		g_free(input->leads[i].held);
		g_queue_clear_full(&input->leads[i].ahead, g_free);
	}
	heap_clear(&input->order, NULL);
	gaps_clear(input);
	intake_clear(&input->intake);
	g_free(input->leads);
	g_free(input);
}

struct sources *input_sources(const struct input *input)
{
	return input->intake.sources;
}

int64_t input_start(const struct input *input)
{
	return input->start;
}

int64_t input_expected_end(const struct input *input)
{
	int64_t end = 0;

	for (guint i = 0; i < input->intake.streams->len; i++) {
		const struct stream *stream = input->leads[i].stream;

		if (stream->expected_end != NONE)
			end = MAX(end,
				  since_start(input, epoch_time(stream, stream->expected_end)));
	}
	return end;
}

void input_report(const struct input *input)
{
	progress_set(input->intake.progress, input->intake.bytes_read, input->total_bytes);
}
