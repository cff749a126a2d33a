/* Gives a sealed recording to the merge, as streams. */
#include "input/files/recording.h"
#include "input/files/recording_state.h"

#define REPLAY_BATCH 64

struct replay {
	struct stream stream;
	const struct recording *recording;
	const struct track *track;
	const struct event_class **classes; /* the intake's classes, by their index in the spool */
	struct spool_cursor cursor;
	struct event batch[REPLAY_BATCH];
};

static void note_printks(const struct recording_state *state, const struct track *track,
			 struct landmark *landmark)
{
	struct spool_cursor cursor = spool_seek(state->spool, &track->events, 0);

	for (const struct spooled *at; (at = spool_next(&cursor));) {
		struct event event = spooled_event(state, at);

		landmark_note(landmark, &event);
	}
	spool_cursor_clear(&cursor);
}

struct landmark *recording_landmark(const struct recording *recording, bool wants_printks)
{
	const struct recording_state *state = recording->state;
	struct source about = recording->about;

	about.path = (char *)recording->path;

	struct landmark *landmark = landmark_new(&about);

	for (guint i = 0; wants_printks && i < state->tracks->len; i++)
		if (state->tracks->pdata[i])
			note_printks(state, state->tracks->pdata[i], landmark);
	return landmark;
}

static void report_gaps(struct replay *replay)
{
	const struct recording *recording = replay->recording;
	const struct track *track = replay->track;
	int64_t first = track->events.count ? track->events.first : recording->last;

	stream_begins(&replay->stream, recording->was_overwritten || track->was_overwritten
					       ? first
					       : recording->first);
	for (guint i = 0; i < track->losses->len; i++) {
		const struct loss *loss = &g_array_index(track->losses, struct loss, i);

		stream_gap(&replay->stream, loss->kind, MAX(loss->from, recording->first),
			   MIN(loss->to, recording->last),
			   loss->kind == GAP_LOST ? "the tracer's buffer was full; try a larger one"
						  : "the file is damaged or cut short here")
			->events = loss->count;
	}
	stream_ends(&replay->stream, recording->last - 1, recording->last);
}

static void refill(struct replay *replay)
{
	const struct recording *recording = replay->recording;
	struct event *end = replay->batch;

	do {
		const struct spooled *at = spool_next(&replay->cursor);

		if (!at)
			break;
		*end++ = (struct event){
			replay->classes[at->class], at->ts,   0,
			replay->stream.cpu,         at->size, (const uint8_t *)(at + 1)
		};
	} while (end < replay->batch + REPLAY_BATCH && !replay->cursor.spent);
	replay->stream.ready = replay->batch;
	replay->stream.ready_end = end;
	recording->intake->bytes_read +=
		recording->about.bytes / recording->events * (end - replay->batch);
}

static bool replay_next(struct stream *stream, struct event *event)
{
	if (!stream_has_ready(stream))
		refill((struct replay *)stream);
	if (!stream_has_ready(stream))
		return false;
	*event = *stream->ready++;
	return true;
}

static void replay_free(struct stream *stream)
{
	spool_cursor_clear(&((struct replay *)stream)->cursor);
	g_free(stream);
}

static struct source *add_source(const struct recording *recording, const struct landmark *host)
{
	const struct source *about = &recording->about;
	struct source *source = sources_add_source(recording->intake->sources,
						   about->path ? about->path : recording->path);

	source->hostname = g_strdup(host ? host->hostname : about->hostname);
	source->clock_uuid = g_strdup(host ? host->clock_uuid : NULL);
	source->kernel = g_strdup(about->kernel || !host ? about->kernel : host->kernel);
	source->machine = g_strdup(about->machine);
	source->tracer = g_strdup(about->tracer ? about->tracer : recording->format->name);
	source->reader = about->reader                  ? about->reader
			 : recording->format->has_magic ? "direct"
							: "text";
	source->is_kernel = about->is_kernel;
	source->is_placed = true;
	source->bytes = about->bytes;
	return source;
}

static void declare(void *name, void *width G_GNUC_UNUSED, void *declared)
{
	g_hash_table_add(declared, g_strdup(name));
}

void recording_submit(struct recording *recording, const struct landmark *host,
		      int64_t clock_offset)
{
	struct intake *intake = recording->intake;
	const struct recording_state *state = recording->state;
	struct source *source = add_source(recording, host);
	struct channel *channel = sources_add_channel(intake->sources, source);
	const struct event_class **classes = g_new(const struct event_class *, state->classes->len);

	source->clock_offset = clock_offset;
	g_hash_table_foreach(state->widths, declare, channel->declared);
	for (guint i = 0; i < state->classes->len; i++) {
		struct bytes copy = { 0 };

		event_class_encode(state->classes->pdata[i], &copy);
		classes[i] = sources_add_class(intake->sources, channel,
					       event_class_decode(copy.data, copy.len));

		bytes_clear(&copy);
	}
	for (guint i = 0; i < state->tracks->len; i++) {
		if (!state->tracks->pdata[i])
			continue;
		struct replay *replay = g_new(struct replay, 1);

		*replay = (struct replay){ { replay_next, replay_free, .channel = channel,
					     .cpu = (int32_t)i - 1, .clock_offset = clock_offset,
					     .expected_end = recording->last },
					   recording,
					   state->tracks->pdata[i],
					   classes };
		replay->cursor = spool_seek(state->spool, &replay->track->events, 0);
		intake_add(intake, &replay->stream, source);
		if (i && source->is_kernel)
			g_array_append_val(channel->cpus, replay->stream.cpu);
		report_gaps(replay);
	}
	intake_keep(intake, classes, g_free);
	intake_keep(intake, recording, recording_free);
}
