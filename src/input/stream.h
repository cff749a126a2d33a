/* What every reader gives the merge: streams of events in time order, and what they miss. */
#pragma once

#include "base/progress.h"
#include "event/sources.h"

/* The ends of a gap that reaches as far as the trace does. */
#define SINCE_EVER INT64_MIN
#define FOR_EVER INT64_MAX

/* The streams that the readers have opened, and the state that those readers share. */
struct intake {
	struct sources *sources;
	struct progress *progress;
	const char *scratch; /* a folder for temporary files, which the caller removes */
	GPtrArray *streams;
	GPtrArray *keepsakes; /* of GBytes, whose destructors free what the streams share */
	int64_t bytes_read;
	bool is_followed;
	int64_t boot_time; /* epoch time, for traces that have no wall clock; or 0 */
};

/* Times here are ns of the stream's own clock. */
struct stream {
	/* False at the end. The event is valid until the next call. */
	bool (*next)(struct stream *stream, struct event *event);
	void (*free)(struct stream *stream);
	/* Only for a stream that mixes channels and CPUs, which must do the look-ahead itself. */
	const struct event *(*find)(struct stream *stream, const struct channel *channel,
				    int32_t cpu, const char *name);

	/*
	 * Events decoded ahead, which next() gives first. Taking one here leaves the others valid.
	 */
	const struct event *ready, *ready_end;

	struct intake *intake;
	struct source *source;
	/*
	 * These are known once next() has been called. `channel` stays NULL if nothing was found.
	 */
	struct channel *channel;
	int32_t cpu;
	int64_t clock_offset, expected_end;
	const struct host_clock *correction; /* set by the merge; or NULL */

	GArray *gaps; /* of struct gap: those found since the merge last took them, or NULL */

	/* `later` is the same stream, opened again and unread. NULL if this kind cannot grow. */
	bool (*can_extend)(const struct stream *stream, const struct stream *later);
	void (*extend)(struct stream *stream, struct stream *later);

	/* About how many of its bytes lie before a time. NULL if it cannot seek. */
	int64_t (*bytes_before)(const struct stream *stream, int64_t ns);
	/* Passes over packets that have no event from `ns` on. False if there are none. */
	bool (*seek)(struct stream *stream, int64_t ns);
};

static inline bool stream_has_ready(const struct stream *stream)
{
	return stream->ready != stream->ready_end;
}

struct intake intake_new(struct progress *progress, const char *scratch);
void intake_clear(struct intake *intake);

/* Takes `stream`, whose next() and free() are set. */
void intake_add(struct intake *intake, struct stream *stream, struct source *source);

/* Has `free` called on `data` once all streams are gone. */
void intake_keep(struct intake *intake, void *data, GDestroyNotify free);

/* If `later` has the same streams, only longer, moves what is new from it to `intake`. */
bool intake_extend(struct intake *intake, struct intake *later);

/* Reports a gap. Its counts are NONE, and may be set until the next gap is added. */
struct gap *stream_gap(struct stream *stream, enum gap_kind kind, int64_t from, int64_t to,
		       const char *format, ...) G_GNUC_PRINTF(5, 6);

/*
 * The rules for packets, which hold for every reader of CTF. `last` is the time of the stream's
 * latest event, or of its packet's start.
 */
void stream_begins(struct stream *stream, int64_t ts);
void stream_ends(struct stream *stream, int64_t last, int64_t packet_end);
void stream_lost_events(struct stream *stream, int64_t count, int64_t last, int64_t packet_begin,
			int64_t packet_end);
void stream_lost_packets(struct stream *stream, int64_t count, int64_t from, int64_t to);

/* Fills in a source from its environment, which `get` reads. It returns text to free, or NULL. */
void source_describe(struct source *source, char *(*get)(const void *trace, const char *name),
		     const void *trace);
