/*
 * The merge. A heap holds each stream by the epoch time of its next event. Streams report a gap as
 * they read up to it, so always before the merge gets there; gaps wait in heaps of their own.
 */
#include "input/input.h"

#include "base/error.h"
#include "base/heap.h"
#include "input/extent.h"
#include "input/files.h"
#include "input/hosts.h"

/* For the look-ahead: per stream, and for all together. */
#define MAX_AHEAD_EVENTS 65536
#define MAX_AHEAD_BYTES ((size_t)24 << 20)

struct copy {
	struct event event;
	uint8_t data[];
};

struct lead {
	struct stream *stream;
	struct event event; /* its next */
	struct copy *held;  /* what `event` points into, once the stream has moved on */
	GQueue ahead;       /* copies of the events after that */
	bool has_event, exhausted;
};

struct input {
	struct intake intake;
	struct lead *leads;
	struct heap order, opening, closing;
	struct lead *current; /* whose event was given out last */
	struct event peeked;
	int64_t now;      /* the time of the last event given out */
	int64_t next_gap; /* no gap opens or closes before this */
	int64_t start, total_bytes, gap_count;
	size_t ahead_bytes;
	int64_t horizon; /* the epoch time after which a stream that is yet to grow may have events
			  */
	bool holds_back;
};

static int64_t saturating_add(int64_t a, int64_t b)
{
	int64_t sum;

	if (__builtin_add_overflow(a, b, &sum))
		return b < 0 ? INT64_MIN : INT64_MAX;
	return sum;
}

static int64_t epoch_time(const struct stream *stream, int64_t ns)
{
	int64_t own = saturating_add(ns, stream->clock_offset);

	return G_UNLIKELY(stream->correction) ? clock_correct(stream->correction, own) : own;
}

static int64_t since_start(const struct input *input, int64_t epoch)
{
	return MIN(saturating_add(epoch, -input->start), FOREVER - 1);
}

static int64_t gap_time(const struct input *input, const struct stream *stream, int64_t ns)
{
	if (ns == SINCE_EVER || ns == FOR_EVER)
		return ns == FOR_EVER ? FOREVER : 0;
	return MAX(since_start(input, epoch_time(stream, ns)), input->now);
}

static void gap_free(void *gap)
{
	g_free(((struct gap *)gap)->detail);
	g_free(gap);
}

static NEVER_INLINE void take_gaps(struct input *input, struct stream *stream)
{
	g_autoptr(GArray) gaps = g_steal_pointer(&stream->gaps);

	for (guint i = 0; gaps && i < gaps->len; i++) {
		struct gap *gap = g_memdup2(&g_array_index(gaps, struct gap, i), sizeof *gap);
		bool leads = gap->from == SINCE_EVER;

		input->next_gap = 0;
		gap->from = gap_time(input, stream, gap->from);
		gap->to = gap_time(input, stream, gap->to);
		if (leads)
			gap->to = MAX(gap->to, input->intake.roster->traced_from);
		if (gap->kind == GAP_UNRECORDED && gap->from == gap->to)
			gap_free(gap);
		else /* It follows the events of its own instant, unless there can be none before
			it. */
			heap_push(&input->opening, leads ? 0 : gap->from + 1, input->gap_count++,
				  gap);
	}
}

static inline bool pull(struct input *input, struct lead *lead, struct event *event)
{
	lead->exhausted = lead->exhausted || !lead->stream->next(lead->stream, event);
	if (G_UNLIKELY(lead->stream->gaps))
		take_gaps(input, lead->stream);
	return !lead->exhausted;
}

static struct copy *copy_event(struct input *input, const struct event *event)
{
	struct copy *copy = g_malloc(sizeof *copy + event->size);

	copy->event = *event;
	copy->event.data = memcpy(copy->data, event->data, event->size);
	input->ahead_bytes += sizeof *copy + event->size;
	return copy;
}

static inline bool advance(struct input *input, struct lead *lead)
{
	if (G_UNLIKELY(lead->held)) {
		input->ahead_bytes -= sizeof *lead->held + lead->held->event.size;
		g_free(lead->held);
		lead->held = g_queue_pop_head(&lead->ahead);
	}
	if (G_LIKELY(!lead->held))
		return lead->has_event = pull(input, lead, &lead->event);
	lead->event = lead->held->event;
	return true;
}

/* Opens and closes gaps in time order, up to `ts`. */
static NEVER_INLINE void tell_gaps(struct input *input, int64_t ts,
				   const struct gap_listener *listener)
{
	for (;;) {
		int64_t opens = input->opening.count ? input->opening.entries->key : INT64_MAX;
		int64_t closes = input->closing.count ? input->closing.entries->key : INT64_MAX;

		input->next_gap = MIN(opens, closes);
		if (input->next_gap > ts)
			break;
		if (opens - 1 <= closes && opens <= ts) {
			struct gap *gap = heap_pop(&input->opening);

			listener->opens(listener->data, gap);
			heap_push(&input->closing, gap->to, input->gap_count++, gap);
		} else {
			struct gap *gap = heap_pop(&input->closing);

			listener->closes(listener->data, gap);
			gap_free(gap);
		}
	}
}

/* Gaps end where the trace does. One that only starts there matters if it lost something. */
static void finish_gaps(struct input *input, const struct gap_listener *listener)
{
	while (input->opening.count) {
		struct gap *gap = heap_pop(&input->opening);

		gap->from = MIN(gap->from, input->now);
		if (gap->kind == GAP_UNRECORDED) {
			gap_free(gap);
			continue;
		}
		listener->opens(listener->data, gap);
		heap_push(&input->closing, 0, input->gap_count++, gap);
	}
	while (input->closing.count) {
		struct gap *gap = heap_pop(&input->closing);

		gap->to = input->now;
		gap->is_open_ended = true;
		listener->closes(listener->data, gap);
		gap_free(gap);
	}
}

const struct event *input_next(struct input *input, const struct gap_listener *listener)
{
	struct lead *lead = g_steal_pointer(&input->current);

	if (lead && advance(input, lead))
		heap_rekey(&input->order, epoch_time(lead->stream, lead->event.ts),
			   lead - input->leads);
	else if (lead)
		heap_pop(&input->order);
	if (G_UNLIKELY(!input->order.count || input->order.entries->key > input->horizon)) {
		if (!input->holds_back)
			finish_gaps(input, listener);
		return NULL;
	}
	int64_t own = since_start(input, input->order.entries->key);
	int64_t ts = MAX(own, input->now);

	if (G_UNLIKELY(input->next_gap <= ts))
		tell_gaps(input, ts, listener);
	lead = input->current = input->order.entries->item;
	lead->event.ts = input->now = ts;
	lead->event.skew = wrapping_sub(own, ts);
	return &lead->event;
}

/* Events on their way out, with epoch times from `last` and before `end`. */
struct batch {
	struct event *at, *full;
	int64_t start, last, end;
};

static inline void add_to_batch(struct batch *batch, const struct event *event, int64_t epoch)
{
	*batch->at = *event;
	batch->at->skew = 0;
	batch->at++->ts = epoch - batch->start;
	batch->last = epoch;
}

/* Takes events for as long as the stream stays first. False if it has none ready after those. */
static inline bool take_ready(struct batch *batch, struct stream *stream, int64_t rival)
{
	const struct event *next = stream->ready;
	const struct event *stop = next + MIN(stream->ready_end - next, batch->full - batch->at);

	for (int64_t end = MIN(batch->end, rival); next < stop; next++) {
		int64_t epoch = epoch_time(stream, next->ts);

		if (epoch >= end || epoch < batch->last)
			break;
		add_to_batch(batch, next, epoch);
	}
	stream->ready = next;
	return next < stop;
}

size_t input_read(struct input *input, const struct gap_listener *listener, struct event *events,
		  size_t room)
{
	const struct event *first = input_next(input, listener);

	if (!first)
		return 0;
	events[0] = *first;
	if (!stream_has_ready(input->current->stream) || first->skew)
		return 1;

	/* It ends where a stream would have to read, or where a gap or the horizon is next. */
	const struct heap_entry *top = input->order.entries;
	int64_t end = saturating_add(input->start, MIN(input->next_gap, FOREVER - 1));
	struct batch batch = { events + 1, events + room, input->start, top->key,
			       MIN(end, input->horizon) };
	struct lead *lead = input->current;

	while (!lead->held && stream_has_ready(lead->stream) &&
	       take_ready(&batch, lead->stream, heap_second_key(&input->order))) {
		lead->event = *lead->stream->ready++;
		heap_rekey(&input->order, epoch_time(lead->stream, lead->event.ts), top->tie);
		lead = top->key < batch.end && top->key >= batch.last ? top->item : NULL;
		if (!lead)
			break;
		add_to_batch(&batch, &lead->event, top->key);
	}
	input->current = lead;
	input->now = batch.at[-1].ts;
	return (size_t)(batch.at - events);
}

static bool gap_opens_before(const struct input *input, const struct channel *channel, int32_t cpu,
			     int64_t ts)
{
	for (size_t i = 0; i < input->opening.count; i++) {
		const struct gap *gap = input->opening.entries[i].item;

		if (gap->channel == channel && gap->cpu == cpu && gap->from < ts &&
		    gap->to > gap->from)
			return true;
	}
	return false;
}

static const struct event *search_ahead(struct input *input, struct lead *lead, const char *name)
{
	struct event event;

	if (g_str_equal(lead->event.class->name, name))
		return &lead->event;
	if (!lead->held) {
		lead->held = copy_event(input, &lead->event);
		lead->event = lead->held->event;
	}
	for (const GList *link = lead->ahead.head;; link = link->next) {
		if (!link) {
			if (lead->ahead.length >= MAX_AHEAD_EVENTS ||
			    input->ahead_bytes >= MAX_AHEAD_BYTES || !pull(input, lead, &event))
				return NULL;
			g_queue_push_tail(&lead->ahead, copy_event(input, &event));
			link = lead->ahead.tail;
		}
		const struct event *found = &((const struct copy *)link->data)->event;

		if (g_str_equal(found->class->name, name))
			return found;
	}
}

/* Only called between events, when no stream's event is out. */
static const struct event *find_ahead(void *data, const struct channel *channel, int32_t cpu,
				      const char *name)
{
	struct input *input = data;

	g_assert(!input->current);
	for (guint i = 0; i < input->intake.streams->len; i++) {
		struct lead *lead = &input->leads[i];
		struct stream *stream = lead->stream;

		if (!lead->has_event ||
		    (!stream->find && (stream->channel != channel || stream->cpu != cpu)))
			continue;
		const struct event *found = stream->find ? stream->find(stream, channel, cpu, name)
							 : search_ahead(input, lead, name);

		if (!found)
			return NULL;
		input->peeked = *found;
		input->peeked.ts = since_start(input, epoch_time(lead->stream, found->ts));
		return gap_opens_before(input, channel, cpu, input->peeked.ts) ? NULL
									       : &input->peeked;
	}
	return NULL;
}

struct lookahead input_lookahead(struct input *input)
{
	return (struct lookahead){ find_ahead, input };
}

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
	input->intake.roster->traced_from = first_traced(input);
	extent_end_conversions(&input->intake);
	for (guint i = 0; i < streams->len; i++)
		take_gaps(input, streams->pdata[i]);
	for (guint i = 0; i < input->intake.roster->sources->len; i++)
		input->total_bytes +=
			((const struct source *)input->intake.roster->sources->pdata[i])->bytes;
	return true;
}

static void *copy_text(const void *text, void *data G_GNUC_UNUSED)
{
	return g_strdup(text);
}

static struct intake start_intake(const struct discovery *discovery,
				  const struct input_options *options)
{
	struct intake intake = intake_new(options->progress, options->scratch);
	g_autofree char *strangers = discovery_name_strangers(discovery);

	intake.is_followed = options->is_followed;
	g_ptr_array_extend(intake.roster->aliases, discovery->aliases, copy_text, NULL);
	for (guint i = 0; i < discovery->warnings->len; i++)
		roster_warn(intake.roster, "left out %s",
			    (const char *)discovery->warnings->pdata[i]);
	if (strangers)
		roster_warn(intake.roster, "not recognised: %s", strangers);
	return intake;
}

struct input *input_open(const struct discovery *discovery, const struct input_options *options,
			 GError **error)
{
	struct input *input = g_new0(struct input, 1);
	g_autoptr(GError) failure = NULL;

	input->horizon = INT64_MAX;
	input->intake = start_intake(discovery, options);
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

void input_release(struct input *input)
{
	input->horizon = INT64_MAX;
}

/* False if one of the streams that had ended goes on too early. */
static bool resume_leads(struct input *input)
{
	for (guint i = 0; i < input->intake.streams->len; i++) {
		struct lead *lead = &input->leads[i];

		lead->exhausted = false;
		if (lead->has_event || !advance(input, lead))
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
	struct intake intake = start_intake(later, options);
	bool fits = !later->files->len &&
		    ctf_open(later->folders, options->reader, &intake, NULL) &&
		    intake_extend(&input->intake, &intake);

	intake_clear(&intake);
	if (!fits)
		return EXTENSION_REFUSED;
	input_hold_back(input);
	return resume_leads(input) ? EXTENSION_DONE : EXTENSION_LATE;
}

void input_free(struct input *input)
{
	for (guint i = 0; input->leads && i < input->intake.streams->len; i++) {
		g_free(input->leads[i].held);
		g_queue_clear_full(&input->leads[i].ahead, g_free);
	}
	heap_clear(&input->order, NULL);
	heap_clear(&input->opening, gap_free);
	heap_clear(&input->closing, gap_free);
	intake_clear(&input->intake);
	g_free(input->leads);
	g_free(input);
}

struct roster *input_roster(const struct input *input)
{
	return input->intake.roster;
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
