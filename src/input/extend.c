/* An input whose traces are still being written. */
#include "input/input.h"
#include "input/input_state.h"

void input_hold_back(struct input *input)
{
	input->holds_back = true;
	input->horizon = INT64_MAX;
	for (guint i = 0; i < input->intake.streams->len; i++) {
		const struct stream *stream = input->leads[i].stream;

		if (stream->extend && stream->expected_end != NONE)
			input->horizon =
				MIN(input->horizon, epoch_time(stream, stream->expected_end));
	}
}

int64_t input_held_back(const struct input *input)
{
	if (input->horizon == INT64_MAX)
		return 0;
	return input_expected_end(input) - since_start(input, input->horizon);
}

void input_release(struct input *input)
{
	input->horizon = INT64_MAX;
}

/*
 * Restarts the streams that had ended. False if one has a new event earlier than those given out.
 */
static bool resume_leads(struct input *input)
{
	for (guint i = 0; i < input->intake.streams->len; i++) {
		struct lead *lead = &input->leads[i];

		lead->exhausted = false;
		if (lead->has_event || !lead_advance(input, lead))
			continue;

		int64_t epoch = epoch_time(lead->stream, lead->event.ts);

		if (since_start(input, epoch) < input->now)
			return false;
		heap_push(&input->order, epoch, i, lead);
	}
	return true;
}

enum extension input_extend(struct input *input, const struct discovery *later,
			    const struct input_options *options)
{
	struct intake intake = input_new_intake(later, options);
	bool fits = !later->files->len &&
		    ctf_open(later->folders, options->reader, &intake, NULL) &&
		    intake_extend(&input->intake, &intake);

	intake_clear(&intake);
	if (!fits)
		return EXTENSION_REFUSED;
	input_hold_back(input);
	return resume_leads(input) ? EXTENSION_DONE : EXTENSION_LATE;
}
