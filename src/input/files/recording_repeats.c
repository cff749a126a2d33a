/* Finds the events that two files both have: two forms of one recording, or copies that overlap. */
#include "input/files/recording.h"
#include "input/files/recording_state.h"

#define SAMPLES_PER_CPU 64
#define MOST_AT_ONCE 4096

struct comparison {
	struct recording *part;
	const struct recording *whole;
	int64_t shift;
	int64_t slack; /* text rounds its times, where another form of the same events does not */
};

/* An event of `whole` that an event of `part` has yet to match. */
struct candidate {
	int64_t ts;
	uint64_t key;
};

/* Reads a track of `whole` as the times that are asked about go up. */
struct matcher {
	struct spool_cursor cursor;
	GArray *near;
	int64_t read_until;
};

/* The forms of a recording differ in their fields, and in whether a name has its system. */
static uint64_t key_of(const struct comparison *comparison, struct event event)
{
	const char *name = event.class->name, *colon = strchr(name, ':');
	const uint8_t *payload = event_payload(&event);

	name = colon ? colon + 1 : name;
	return hash_bytes(
		comparison->slack
			? 0
			: hash_bytes(0, payload, (size_t)(event.data + event.size - payload)),
		name, strlen(name));
}

static struct matcher matcher_at(const struct comparison *comparison, guint slot, int64_t ts)
{
	const struct recording_state *state = comparison->whole->state;

	return (struct matcher){ spool_seek(state->spool, &track_at(state, slot)->events,
					    ts + comparison->shift - comparison->slack),
				 g_array_new(FALSE, FALSE, sizeof(struct candidate)), -FOREVER };
}

static void matcher_clear(struct matcher *matcher)
{
	spool_cursor_clear(&matcher->cursor);
	g_array_unref(matcher->near);
}

static void read_near(const struct comparison *comparison, struct matcher *matcher, int64_t ts)
{
	GArray *near = matcher->near;
	guint old = 0;

	while (old < near->len &&
	       g_array_index(near, struct candidate, old).ts < ts - comparison->slack)
		old++;
	g_array_remove_range(near, 0, old);
	for (const struct spooled *at; matcher->read_until <= ts + comparison->slack &&
				       near->len < MOST_AT_ONCE &&
				       (at = spool_next(&matcher->cursor));) {
		matcher->read_until = at->ts;
		if (at->ts >= ts - comparison->slack)
			g_array_append_vals(
				near,
				&(struct candidate){
					at->ts,
					key_of(comparison,
					       spooled_event(comparison->whole->state, at)) },
				1);
	}
}

/* Whether `whole` has this event of `part`. Each of its events matches only once. */
static bool take_match(const struct comparison *comparison, struct matcher *matcher,
		       const struct spooled *at)
{
	uint64_t key = key_of(comparison, spooled_event(comparison->part->state, at));
	int64_t ts = at->ts + comparison->shift;

	progress_beat(comparison->part->intake->progress);
	read_near(comparison, matcher, ts);
	for (guint i = 0; i < matcher->near->len; i++) {
		const struct candidate *candidate =
			&g_array_index(matcher->near, struct candidate, i);

		if (candidate->key == key && candidate->ts <= ts + comparison->slack) {
			g_array_remove_index(matcher->near, i);
			return true;
		}
	}
	return false;
}

/*
 * Tries the first events of a track of `part` that lie within the time of the same track of
 * `whole`.
 */
static void sample_track(const struct comparison *comparison, guint slot, int64_t *tried,
			 int64_t *found)
{
	const struct recording_state *state = comparison->part->state;
	const struct spool_track *own = &track_at(state, slot)->events;
	int64_t from = track_at(comparison->whole->state, slot)->events.first - comparison->shift -
		       comparison->slack;
	int64_t to = comparison->whole->last - comparison->shift + comparison->slack;
	int64_t step =
		(MIN(to, comparison->part->last) - MAX(from, own->first)) / SAMPLES_PER_CPU + 1;
	struct spool_cursor cursor = spool_seek(state->spool, own, from);
	struct matcher matcher = matcher_at(comparison, slot, MAX(from, own->first));

	for (const struct spooled *at; (at = spool_next(&cursor)) && at->ts <= to;)
		if (at->ts >= from) {
			++*tried;
			*found += take_match(comparison, &matcher, at);
			from = at->ts + step;
		}
	matcher_clear(&matcher);
	spool_cursor_clear(&cursor);
}

static bool both_have(const struct comparison *comparison, guint slot)
{
	const struct track *own = track_at(comparison->part->state, slot),
			   *other = track_at(comparison->whole->state, slot);

	return own && other && own->events.count && other->events.count;
}

/* Nine in ten is enough, since the forms of a recording name a few events differently. */
static bool is_same_recording(const struct comparison *comparison)
{
	int64_t tried = 0, found = 0;

	for (guint slot = 0; slot < comparison->part->state->tracks->len; slot++)
		if (both_have(comparison, slot))
			sample_track(comparison, slot, &tried, &found);
	return found && found * 10 >= tried * 9;
}

static void subtract_track(const struct comparison *comparison, guint slot)
{
	struct recording *part = comparison->part;
	struct track *track = track_at(part->state, slot);
	struct spool_cursor cursor = spool_seek(part->state->spool, &track->events, 0);
	struct matcher matcher = matcher_at(comparison, slot, track->events.first);
	struct spool_track kept = { 0 };

	for (const struct spooled *at; (at = spool_next(&cursor));)
		if (!take_match(comparison, &matcher, at))
			spool_add(part->state->spool, &kept, *at, at + 1);
	spool_seal(part->state->spool, &kept);
	matcher_clear(&matcher);
	spool_cursor_clear(&cursor);
	part->events -= track->events.count - kept.count;
	spool_track_clear(&track->events);
	track->events = kept;
}

void recording_subtract(struct recording *part, const struct recording *whole, int64_t shift)
{
	struct comparison comparison = { part, whole, shift,
					 part->format == whole->format || !part->about.is_kernel
						 ? 0
						 : MICROSECOND };
	bool is_within = part->first + shift >= whole->first - MICROSECOND &&
			 part->last + shift <= whole->last + MICROSECOND;

	if (whole->digest && whole->digest == part->digest)
		part->events = 0;
	if (!part->events || !whole->events || part->first + shift > whole->last + MICROSECOND ||
	    part->last + shift < whole->first - MICROSECOND)
		return;
	/* One trace may be printed twice, with times or fields in another form. */
	if (part->about.is_kernel && is_within)
		comparison.slack = MICROSECOND;
	if (!is_same_recording(&comparison))
		return;
	if (part->about.is_kernel && is_within)
		part->events = 0;
	for (guint slot = 0; part->events && slot < part->state->tracks->len; slot++)
		if (both_have(&comparison, slot))
			subtract_track(&comparison, slot);
}
