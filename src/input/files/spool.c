#include "input/files/spool.h"

#include <errno.h>
#include <unistd.h>

#define CHUNK_BYTES 32768

/* A chunk that is being read. */
struct open_chunk {
	size_t at, len;
	uint8_t data[];
};

bool spool_open(struct spool *spool, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "spool-XXXXXX", NULL);

	*spool = (struct spool){ g_mkdir_with_parents(folder, 0700) == 0 ? g_mkstemp(path) : -1 };
	return spool->fd >= 0 && unlink(path) == 0;
}

void spool_close(struct spool *spool)
{
	if (spool->fd >= 0)
		close(spool->fd);
}

static size_t size_of(const struct spooled *event)
{
	return sizeof *event + ((event->size + 7) & ~(size_t)7);
}

static const struct spooled *event_at_offset(const uint8_t *data, size_t offset)
{
	return (const void *)(data + offset);
}

static int by_time(const void *a, const void *b)
{
	return compare_ints((*(const struct spooled *const *)a)->ts,
			    (*(const struct spooled *const *)b)->ts);
}

/* GLib's sort is stable. */
static void sort_events(struct bytes *bytes)
{
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	struct bytes sorted = { 0 };

	for (size_t at = 0; at < bytes->len; at += size_of(event_at_offset(bytes->data, at)))
		g_ptr_array_add(events, bytes->data + at);
	g_ptr_array_sort(events, by_time);
	for (guint i = 0; i < events->len; i++)
		bytes_append(&sorted, events->pdata[i], size_of(events->pdata[i]));
	bytes_clear(bytes);
	*bytes = sorted;
}

static void flush(struct spool *spool, struct spool_track *track)
{
	struct bytes *pending = &track->pending;

	if (track->is_unsorted)
		sort_events(pending);

	struct chunk chunk = { event_at_offset(pending->data, 0)->ts, track->latest, spool->size,
			       pending->len };

	for (size_t at = 0; track->is_unsorted && at < pending->len;
	     at += size_of(event_at_offset(pending->data, at)))
		chunk.last = event_at_offset(pending->data, at)->ts;
	errno = ENOSPC;
	if (!spool->error && write(spool->fd, pending->data, pending->len) != (ssize_t)pending->len)
		spool->error = errno;
	g_array_append_val(track->chunks, chunk);
	spool->size += (int64_t)pending->len;
	pending->len = 0;
	track->is_unsorted = false;
}

void spool_add(struct spool *spool, struct spool_track *track, struct spooled event,
	       const void *data)
{
	if (G_UNLIKELY(!track->count++)) {
		track->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
		track->first = event.ts;
	}
	if (G_UNLIKELY(track->pending.len && track->pending.len + size_of(&event) >= CHUNK_BYTES))
		flush(spool, track);

	uint8_t *at = bytes_reserve(&track->pending, size_of(&event));

	track->is_unsorted |= track->pending.len && event.ts < track->latest;
	track->first = MIN(track->first, event.ts);
	track->latest = event.ts;
	store_le64(at + size_of(&event) - sizeof(uint64_t), 0);
	memcpy(at, &event, sizeof event);
	if (event.size)
		memcpy(at + sizeof event, data, event.size);
	track->pending.len += size_of(&event);
}

static int by_start(const void *a, const void *b)
{
	return compare_ints(((const struct chunk *)a)->first, ((const struct chunk *)b)->first);
}

void spool_seal(struct spool *spool, struct spool_track *track)
{
	if (!track->count)
		return;
	flush(spool, track);
	bytes_clear(&track->pending);
	g_array_sort(track->chunks, by_start);
}

void spool_track_clear(struct spool_track *track)
{
	g_clear_pointer(&track->chunks, g_array_unref);
	bytes_clear(&track->pending);
}

static const struct chunk *coming_chunk(const struct spool_cursor *cursor)
{
	const GArray *chunks = cursor->track->chunks;

	return chunks && !cursor->spool->error && cursor->next_chunk < chunks->len
		       ? &g_array_index(chunks, struct chunk, cursor->next_chunk)
		       : NULL;
}

struct spool_cursor spool_seek(const struct spool *spool, const struct spool_track *track,
			       int64_t ts)
{
	struct spool_cursor cursor = { spool, track };

	while (coming_chunk(&cursor) && coming_chunk(&cursor)->last < ts)
		cursor.next_chunk++;
	return cursor;
}

/* The extra word is for readers that load a whole one at the end of an event. */
static void load(struct spool_cursor *cursor, const struct chunk *chunk)
{
	struct open_chunk *open = g_malloc(sizeof *open + chunk->len + sizeof(uint64_t));

	*open = (struct open_chunk){ 0, chunk->len };
	if (pread(cursor->spool->fd, open->data, chunk->len, chunk->offset) != (ssize_t)chunk->len)
		g_error("a temporary file cannot be read back: %s", g_strerror(errno));
	heap_push(&cursor->open, chunk->first, chunk->offset, open);
	cursor->next_chunk++;
}

const struct spooled *spool_next(struct spool_cursor *cursor)
{
	struct heap *heap = &cursor->open;

	if (G_UNLIKELY(cursor->spent))
		g_clear_pointer(&cursor->spent, g_free);
	for (const struct chunk *chunk; (chunk = coming_chunk(cursor)) &&
					(!heap->count || chunk->first <= heap->entries->key);)
		load(cursor, chunk);
	if (!heap->count)
		return NULL;

	struct open_chunk *top = heap->entries->item;
	const struct spooled *event = event_at_offset(top->data, top->at);

	top->at += size_of(event);
	if (top->at < top->len)
		heap_rekey(heap, event_at_offset(top->data, top->at)->ts, heap->entries->tie);
	else
		cursor->spent = heap_pop(heap);
	return event;
}

void spool_cursor_clear(struct spool_cursor *cursor)
{
	heap_clear(&cursor->open, g_free);
	g_free(cursor->spent);
}
