/* Writes a store. Calls only fill buffers, and a failure shows in writer_finish(). */
#pragma once

#include "store/lane.h"
#include "store/write_thread.h"

/* Where the next record of a series goes. It is in the open so that making one needs no call. */
struct record_room {
	uint8_t *at, *end;
	int64_t next_id;
	int64_t lengthy_before; /* one that starts earlier goes elsewhere */
};

/* It begins with a struct record_room for each series. */
struct writer;

/* See write_thread_new(). */
struct writer *writer_new(const char *path, commit_hook hook, void *hook_data, GError **error);

/* The id of a text: the same for the same text, and 0 for none. */
uint32_t writer_slice(struct writer *writer, struct slice text);
uint32_t writer_string(struct writer *writer, const char *text);
uint32_t writer_printf(struct writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For text that is only ever shown, such as a message. Equal texts may get different ids. */
uint32_t writer_prose(struct writer *writer, struct slice text);

/* For a copy of another store, which keeps its ids. It excludes the four above. */
void writer_copy_string(struct writer *writer, uint32_t id, const char *text);

/* Adds a plain row, or replaces the one with its id. */
void writer_row(struct writer *writer, enum row_kind kind, const void *row);

/* Stores bytes, and gives the id to read them by. */
int64_t writer_blob(struct writer *writer, const struct bytes *data);

/* Adds the next few events, at least one. An event's number is the count of those before it. */
void writer_events(struct writer *writer, const struct event *events, const uint32_t *threads,
		   size_t count);

/* The part of writer_new_record() for when the room does not serve. */
void *writer_place_record(struct writer *writer, enum series series, int64_t ts);

/* Buffers of records pass between two cores, so their lines are asked for this far ahead. */
#define STAGING_LEAD 512
#define CACHE_LINE 64

/* The next record of a series, with only its id set. It must be filled before the next is made. */
static ALWAYS_INLINE void *writer_new_record(struct writer *writer, enum series series, int64_t ts)
{
	struct record_room *room = (struct record_room *)(void *)writer + series;
	uint8_t *place = room->at;

	if (G_UNLIKELY(place == room->end || ts < room->lengthy_before))
		place = writer_place_record(writer, series, ts);
	else
		room->at += series_size(series);
	for (size_t line = 0; line < series_size(series); line += CACHE_LINE)
		__builtin_prefetch(place + STAGING_LEAD + line, 1);
	((struct head *)(void *)place)->id = room->next_id++;
	return place;
}

/* The same with a copy of a record that has closed. `head` begins that series' struct. */
static inline void *writer_record(struct writer *writer, enum series series,
				  const struct head *head)
{
	struct head *record = writer_new_record(writer, series, head->ts);
	int64_t id = record->id;

	memcpy(record, head, series_size(series));
	record->id = id;
	return record;
}

/* Stores a lane's unfinished chunk, in place of any earlier form of it. See lane_seal(). */
void writer_lane(struct writer *writer, const struct lane_builder *lane,
		 const struct interval_info *open);

/* Extends a lane to `until`, unless it reaches that far already. */
static inline void writer_interval(struct writer *writer, struct lane_builder *lane,
				   const struct interval_info *info, int64_t until)
{
	if (until <= lane->end)
		return;
	lane_append(lane, info, until);
	if (lane->chunk.len >= LANE_CHUNK_BYTES) {
		writer_lane(writer, lane, NULL);
		lane_restart(lane);
	}
}

/* Lets readers see all that was written so far. */
void writer_commit(struct writer *writer);

bool writer_failed(const struct writer *writer);

/* Completes the store, and frees the writer. */
bool writer_finish(struct writer *writer, GError **error);
