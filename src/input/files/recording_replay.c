/* Reads a sealed recording: to compare it with another, and as streams for the merge. */
#include "input/files/recording.h"
#include "input/files/spool.h"

#define SAMPLES_PER_CPU 64

struct replay {
	struct stream stream;
	const struct recording *recording;
	const struct track *track;
	const struct event_class **classes; /* the intake's classes, by their index in the spool */
	guint next;
};

static struct event event_of(const struct spool *spool, const struct track *track, guint index)
{
	const struct spooled *at = &g_array_index(track->events, struct spooled, index);

	return (struct event){ spool->classes->pdata[at->class],
			       at->ts,
			       0,
			       NO_CPU,
			       at->size,
			       (const uint8_t *)g_mapped_file_get_contents(spool->map) +
				       at->offset };
}

static bool has_event(const struct spool *spool, guint slot, const struct event *wanted)
{
	const struct track *track = slot < spool->tracks->len ? spool->tracks->pdata[slot] : NULL;
	guint count = track ? track->events->len : 0, low = 0;

	for (guint high = count; low < high;) {
		guint middle = low + (high - low) / 2;

		if (event_of(spool, track, middle).ts < wanted->ts - MICROSECOND)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count && event_of(spool, track, low).ts <= wanted->ts + MICROSECOND; low++)
		if (g_str_equal(event_of(spool, track, low).class->name, wanted->class->name))
			return true;
	return false;
}

bool recording_includes(const struct recording *whole, const struct recording *part)
{
	int64_t tried = 0, found = 0;

	if (whole->digest && whole->digest == part->digest)
		return true;
	for (guint i = 0; i < part->spool->tracks->len; i++) {
		const struct track *track = part->spool->tracks->pdata[i];

		for (guint j = 0; track && j < track->events->len;
		     j += track->events->len / SAMPLES_PER_CPU + 1) {
			struct event event = event_of(part->spool, track, j);

			tried++;
			found += has_event(whole->spool, i, &event);
		}
	}
	/* Nine in ten is enough, since the forms of a recording name a few events differently. */
	return found * 10 >= tried * 9;
}

struct landmark *recording_landmark(const struct recording *recording)
{
	const struct spool *spool = recording->spool;
	struct source about = recording->about;

	about.path = (char *)recording->path;
	struct landmark *landmark = landmark_new(&about);

	for (guint i = 0; i < spool->tracks->len; i++) {
		const struct track *track = spool->tracks->pdata[i];

		for (guint j = 0; track && j < track->events->len; j++) {
			struct event event = event_of(spool, track, j);

			landmark_note(landmark, &event);
		}
	}
	return landmark;
}

static void report_gaps(struct replay *replay)
{
	const struct recording *recording = replay->recording;
	const struct track *track = replay->track;
	int64_t first =
		track->events->len ? event_of(recording->spool, track, 0).ts : recording->last;

	stream_begins(&replay->stream, recording->was_overwritten ? first : recording->first);
	for (guint i = 0; i < track->losses->len; i++) {
		const struct loss *loss = &g_array_index(track->losses, struct loss, i);

		stream_gap(&replay->stream, GAP_LOST, MAX(loss->from, recording->first),
			   MIN(loss->to, recording->last),
			   "the tracer's buffer was full; try a larger buffer_size_kb")
			->events = loss->count;
	}
	stream_ends(&replay->stream, recording->last - 1, recording->last);
}

static bool replay_next(struct stream *stream, struct event *event)
{
	struct replay *replay = (struct replay *)stream;
	const struct recording *recording = replay->recording;

	if (replay->next == replay->track->events->len)
		return false;
	*event = event_of(recording->spool, replay->track, replay->next);
	event->class =
		replay->classes[g_array_index(replay->track->events, struct spooled, replay->next++)
					.class];
	event->cpu = stream->cpu;
	stream->intake->bytes_read += recording->about.bytes / recording->events;
	return true;
}

static void replay_free(struct stream *stream)
{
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
	source->tracer = g_strdup(recording->format->name);
	source->reader = recording->format->has_magic ? "library" : "text";
	source->is_kernel = about->is_kernel;
	source->is_placed = true;
	source->bytes = about->bytes;
	return source;
}

void recording_submit(struct recording *recording, const struct landmark *host,
		      int64_t clock_offset)
{
	struct intake *intake = recording->intake;
	const struct spool *spool = recording->spool;
	struct source *source = add_source(recording, host);
	struct channel *channel = sources_add_channel(intake->sources, source);
	const struct event_class **classes = g_new(const struct event_class *, spool->classes->len);

	source->clock_offset = clock_offset;
	for (guint i = 0; i < spool->classes->len; i++) {
		struct bytes copy = { 0 };

		event_class_encode(spool->classes->pdata[i], &copy);
		classes[i] = sources_add_class(intake->sources, channel,
					       event_class_decode(copy.data, copy.len));
		g_hash_table_add(channel->declared, g_strdup(classes[i]->name));
		bytes_clear(&copy);
	}
	for (guint i = 0; i < spool->tracks->len; i++) {
		if (!spool->tracks->pdata[i])
			continue;
		struct replay *replay = g_new(struct replay, 1);

		*replay = (struct replay){ { replay_next, replay_free, .channel = channel,
					     .cpu = (int32_t)i - 1, .clock_offset = clock_offset,
					     .expected_end = recording->last },
					   recording,
					   spool->tracks->pdata[i],
					   classes };
		intake_add(intake, &replay->stream, source);
		if (i && source->is_kernel)
			g_array_append_val(channel->cpus, replay->stream.cpu);
		report_gaps(replay);
	}
	intake_keep(intake, classes, g_free);
	intake_keep(intake, recording, recording_free);
}
