/* Writes a store. Calls only fill buffers, and a failure shows in writer_finish(). */
#pragma once

#include "store/lane.h"
#include "store/write_thread.h"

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

/* The next record of a series, with only its id set. It must be filled before the next is made. */
void *writer_new_record(struct writer *writer, enum series series, int64_t ts);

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
