#include "index/replay.h"

#include "base/error.h"
#include "dialect/names.h"
#include "index/restore.h"

/* The look-ahead passes over every CPU's events here, so it may go further than in one stream. */
#define MAX_AHEAD_EVENTS (1 << 20)

struct replay {
	struct stream stream;
	struct store *store, *ahead; /* two, so that looking ahead leaves the current block alone */
	GPtrArray *classes;          /* those of the sources, by their ids in the store */
	int64_t next;
	struct event found;

	/* Stored times are on the common axis already, so the stream has a host with no clock. */
	struct host axis;
	struct source origin;
};

static bool read_event(struct replay *replay, struct store *store, int64_t number,
		       struct event *event)
{
	const struct trace_row *trace = &store->catalog->trace;
	const struct event *stored = number < trace->events ? store_event(store, number) : NULL;

	if (!stored || stored->class->id >= replay->classes->len)
		return false;
	*event = *stored;
	event->class = replay->classes->pdata[stored->class->id];
	event->ts = wrapping_add(trace->start, wrapping_add(stored->ts, stored->skew));
	return true;
}

static bool next(struct stream *stream, struct event *event)
{
	struct replay *replay = (struct replay *)stream;

	stream->intake->bytes_read = (int64_t)((double)replay->origin.bytes * (double)replay->next /
					       (double)replay->store->catalog->trace.events);
	return read_event(replay, replay->store, replay->next++, event);
}

static const struct event *find(struct stream *stream, const struct channel *channel, int32_t cpu,
				const char *name)
{
	struct replay *replay = (struct replay *)stream;
	struct event *event = &replay->found;

	progress_beat(stream->intake->progress);
	/* The merge holds one event that it has not given out yet. */
	for (int64_t i = -1; i < MAX_AHEAD_EVENTS; i++) {
		if (!read_event(replay, replay->ahead, replay->next + i, event))
			break;
		if (event->cpu == cpu && event->class->channel == channel->id &&
		    g_str_equal(event->class->name, name))
			return event;
	}
	return NULL;
}

static void replay_free(struct stream *stream)
{
	struct replay *replay = (struct replay *)stream;

	store_close(replay->store);
	store_close(replay->ahead);
	g_ptr_array_unref(replay->classes);
	g_free(replay);
}

/* A gap with no channel is the model's own conclusion, which it will come to again. */
static void add_gaps(struct replay *replay, const GPtrArray *channels)
{
	const struct catalog *catalog = replay->store->catalog;
	const struct gap_row *row;

	for (int64_t id = 0; (row = catalog_row(catalog, ROWS_GAPS, id)); id++) {
		if (row->channel < 0 || row->channel >= channels->len)
			continue;
		int64_t from = wrapping_add(catalog->trace.start, row->ts);
		bool leads = row->kind == GAP_UNRECORDED && row->ts == 0;
		bool lasts = wrapping_add(row->ts, row->dur) >= catalog->trace.until;
		struct gap *gap = stream_gap(&replay->stream, (enum gap_kind)row->kind,
					     leads ? SINCE_EVER : from,
					     lasts ? FOR_EVER : wrapping_add(from, row->dur), "%s",
					     store_string_or(replay->store, row->detail, ""));

		gap->channel = channels->pdata[row->channel];
		gap->cpu = row->cpu < 0 ? NO_CPU : (int32_t)cpu_number(row->cpu);
		gap->events = row->events;
		gap->packets = row->packets;
	}
}

/* A stream can only end, not fail, so damage must show before it starts. */
static bool is_readable(struct replay *replay)
{
	struct event event;
	int64_t count = 0;

	while (read_event(replay, replay->ahead, count, &event) && event.cpu >= NO_CPU &&
	       event.cpu < MAX_CPUS) {
		progress_beat(replay->stream.intake->progress);
		count++;
	}
	return count && count == replay->store->catalog->trace.events;
}

/* See `traced_from` in struct sources. */
static int64_t first_traced(struct replay *replay, const GPtrArray *channels)
{
	g_autofree bool *is_log = g_new(bool, channels->len);
	struct event event;

	for (guint i = 0; i < channels->len; i++) {
		const struct channel *channel = channels->pdata[i];

		is_log[i] =
			!channel->source->is_kernel && channel_declares(channel, "ttop:message");
	}
	for (int64_t number = 0; read_event(replay, replay->ahead, number, &event); number++)
		if (!is_log[event.class->channel])
			return MAX(wrapping_sub(event.ts, replay->store->catalog->trace.start), 0);
	return 0;
}

bool replay_open(const char *path, struct intake *intake, GError **error)
{
	struct replay *replay = g_new0(struct replay, 1);
	const struct sources *sources = intake->sources;

	replay->stream = (struct stream){
		.next = next, .free = replay_free, .find = find, .cpu = NO_CPU, .expected_end = NONE
	};
	replay->classes = g_ptr_array_new();
	replay->origin.host = &replay->axis;
	intake_add(intake, &replay->stream, &replay->origin);
	if (!(replay->store = store_open(path, NULL, error)) ||
	    !(replay->ahead = store_open(path, replay->store->catalog, error)))
		return false;
	const struct trace_row *trace = &replay->store->catalog->trace;

	if (!restore_sources(replay->store, intake, replay->classes) || !is_readable(replay))
		store_damaged(replay->store, "its events");
	add_gaps(replay, sources->channels);
	intake->sources->traced_from = first_traced(replay, sources->channels);
	replay->stream.expected_end = wrapping_add(trace->start, trace->until);
	for (guint i = 0; i < sources->list->len; i++)
		replay->origin.bytes += ((const struct source *)sources->list->pdata[i])->bytes;
	return store_check(replay->store, error);
}
