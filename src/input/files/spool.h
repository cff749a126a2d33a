/*
 * Keeps events in a temporary file, and gives each CPU's back in order of time. They are written
 * in sorted chunks, and only chunks that overlap in time are ever in memory together.
 */
#pragma once

#include "base/bytes.h"
#include "base/heap.h"

/* In the file, `size` bytes follow it, padded to a multiple of 8. */
struct spooled {
	int64_t ts;
	uint32_t class, size;
};

struct chunk {
	int64_t first, last, offset;
	size_t len;
};

/* The events of one CPU. */
struct spool_track {
	GArray *chunks;
	struct bytes pending;
	bool is_unsorted; /* `pending` is */
	int64_t count;
	int64_t first, latest; /* the least time, and that of the event added last */
};

struct spool {
	int fd;
	int64_t size;
	int error; /* the errno of the first write that failed, or 0 */
};

/* False, with errno set, if no file can be made in `folder`. */
bool spool_open(struct spool *spool, const char *folder);
void spool_close(struct spool *spool);

void spool_add(struct spool *spool, struct spool_track *track, struct spooled event,
	       const void *data);

/* Ends the adding to a track. */
void spool_seal(struct spool *spool, struct spool_track *track);
void spool_track_clear(struct spool_track *track);

/* Reads a sealed track. Events with equal times keep the order in which they were added. */
struct spool_cursor {
	const struct spool *spool;
	const struct spool_track *track;
	guint next_chunk;
	struct heap open;
	void *spent; /* the chunk whose last event was given last */
};

/* The cursor gives every event from `ts` on, and perhaps some before. */
struct spool_cursor spool_seek(const struct spool *spool, const struct spool_track *track,
			       int64_t ts);

/*
 * NULL at the end. The event's bytes follow it. Events stay valid until the call after one that
 * leaves `spent` set.
 */
const struct spooled *spool_next(struct spool_cursor *cursor);
void spool_cursor_clear(struct spool_cursor *cursor);
