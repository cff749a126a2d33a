#include "model/tracker.h"

/* Gives where `size` more bytes start. No state needs more than an int64_t's alignment. */
static size_t reserve(size_t *total, size_t size)
{
	size_t at = *total;

	*total += (size + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
	return at;
}

static bool listens(const struct tracker *tracker)
{
	return tracker->wait_begins || tracker->wait_ends || tracker->ready_ends ||
	       tracker->queueing_ends || tracker->interrupt_ends || tracker->file_closes ||
	       tracker->network_stalls;
}

static void add_listener(struct listeners *listeners, const struct tracker *tracker)
{
	const struct wait_filter *waits = &tracker->waits;
	uint64_t bit = UINT64_C(1) << listeners->count;

	listeners->all[listeners->count++] = tracker;
	listeners->wait_begins |= tracker->wait_begins ? bit : 0;
	listeners->ready_ends |= tracker->ready_ends ? bit : 0;
	listeners->any_call |= waits->calls ? 0 : bit;
	listeners->queueing_ends |= tracker->queueing_ends ? bit : 0;
	listeners->interrupt_ends |= tracker->interrupt_ends ? bit : 0;
	listeners->file_closes |= tracker->file_closes ? bit : 0;
	listeners->network_stalls |= tracker->network_stalls ? bit : 0;
	for (unsigned state = 0; state < STATE_COUNT && tracker->wait_ends; state++)
		if (!waits->states || waits->states & state_bit(state))
			listeners->by_state[state] |= bit;
}

static void add(struct model *model, size_t place, struct tracker *tracker)
{
	struct sizes *sizes = &model->sizes;

	g_assert(place < MAX_TRACKERS && model->listeners.count < MAX_LISTENERS);
	model->trackers[place] = tracker;
	tracker->at = (struct sizes){ reserve(&sizes->model, tracker->size.model),
				      reserve(&sizes->machine, tracker->size.machine),
				      reserve(&sizes->cpu, tracker->size.cpu),
				      reserve(&sizes->thread, tracker->size.thread) };
	if (listens(tracker))
		add_listener(&model->listeners, tracker);
}

void trackers_arrange(struct model *model, struct sizes core)
{
	size_t count = 0;

	model->sizes = core;
	if (model->setup->first)
		add(model, count++, model->setup->first);
	for (struct tracker *const *tracker = model_trackers; *tracker; tracker++)
		add(model, count++, *tracker);
	for (uint8_t cause = 1; cause <= MAX_CAUSES; cause++) {
		struct tracker *tracker = model->setup->causes[cause].tracker;

		if (!tracker)
			continue;
		tracker->cause = cause;
		add(model, count++, tracker);
	}
}

uint64_t trackers_for_call(const struct model *model, struct slice name)
{
	uint64_t set = 0;

	for (size_t i = 0; i < model->listeners.count; i++)
		set |= (uint64_t)has_word(model->listeners.all[i]->waits.calls, name) << i;
	return set;
}
