#include "store/writer.h"

#include "base/intmap.h"
#include "event/block.h"

#define BATCH_BYTES ((size_t)64 << 10)

struct pending {
	struct bytes records;
	struct summariser *summariser; /* of the stretch so far, if the series has any */
	int64_t stretch, chunks;
};

/*
 * A chunk is as wide in time as its longest record, and readers must open every chunk that
 * overlaps their range. So records that outlast a whole chunk are kept with each other.
 */
struct series_writer {
	struct pending usual, lengthy;
	int64_t last_full_at;
};

/* Beyond this many strings, a new message is not remembered, so that memory stays flat. */
#define SHARED_PROSE 100000

struct writer {
	struct record_room rooms[SERIES_COUNT]; /* first, for writer_new_record() */
	struct write_thread *thread;
	struct bytes batch, sealed;
	struct intmap strings; /* by the hash of their text, which itself need not stay in memory */
	int64_t blobs, stretches;
	struct block_builder block;
	struct chunk_row block_row;
	struct series_writer series[SERIES_COUNT];
	uint32_t string_count;
};

struct writer *writer_new(const char *path, commit_hook hook, void *hook_data, GError **error)
{
	struct write_thread *thread = write_thread_new(path, hook, hook_data, error);

	if (!thread)
		return NULL;
	struct writer *writer = g_new0(struct writer, 1);

	writer->thread = thread;
	/* These are read together with the syscalls, so their ids must differ. */
	writer->rooms[SERIES_FILE_OPS].next_id = FOREVER;
	return writer;
}

static void flush_batch(struct writer *writer)
{
	write_thread_send(writer->thread,
			  (struct task){ .kind = TASK_BATCH, .data = writer->batch });
	writer->batch = write_thread_buffer(writer->thread);
}

static struct bytes *begin_entry(struct writer *writer, unsigned kind)
{
	if (writer->batch.len >= BATCH_BYTES)
		flush_batch(writer);
	bytes_little(&writer->batch, kind, 1);
	return &writer->batch;
}

static void put_string(struct writer *writer, uint64_t id, struct slice text)
{
	struct bytes *entry = begin_entry(writer, ENTRY_STRING);

	bytes_varint(entry, id);
	bytes_counted(entry, text.text, text.len);
}

void writer_copy_string(struct writer *writer, uint32_t id, const char *text)
{
	put_string(writer, id, slice_of(text));
}

uint32_t writer_slice(struct writer *writer, struct slice text)
{
	uint64_t hash = hash_bytes(0, text.text, text.len);
	uint64_t id = intmap_get(&writer->strings, hash);

	if (id || !text.len)
		return (uint32_t)id;
	intmap_set(&writer->strings, hash, ++writer->string_count);
	put_string(writer, writer->string_count, text);
	return writer->string_count;
}

uint32_t writer_prose(struct writer *writer, struct slice text)
{
	if (writer->strings.count < SHARED_PROSE || !text.len ||
	    intmap_get(&writer->strings, hash_bytes(0, text.text, text.len)))
		return writer_slice(writer, text);
	put_string(writer, ++writer->string_count, text);
	return writer->string_count;
}

uint32_t writer_string(struct writer *writer, const char *text)
{
	return text ? writer_slice(writer, (struct slice){ text, strlen(text) }) : 0;
}

uint32_t writer_printf(struct writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	return writer_string(writer, text);
}

void writer_row(struct writer *writer, enum row_kind kind, const void *row)
{
	bytes_append(begin_entry(writer, kind), row, row_schemas[kind].width * sizeof(int64_t));
}

void writer_lane(struct writer *writer, const struct lane_builder *lane,
		 const struct interval_info *open)
{
	if (!lane->chunk.len && !open)
		return;
	struct bytes *entry = begin_entry(writer, ENTRY_LANE);

	writer->sealed.len = 0;
	lane_seal(lane, open, &writer->sealed);
	bytes_varint(entry, (uint64_t)lane->id);
	bytes_varint(entry, (uint64_t)(lane->chunk.len ? lane->start : lane->end));
	bytes_counted(entry, writer->sealed.data, writer->sealed.len);
}

static int64_t send_blob(struct writer *writer, enum task_kind kind, struct bytes data)
{
	write_thread_send(writer->thread,
			  (struct task){ kind, SERIES_EVENTS, ++writer->blobs, data });
	return writer->blobs;
}

int64_t writer_blob(struct writer *writer, const struct bytes *data)
{
	struct bytes copy = write_thread_buffer(writer->thread);

	bytes_append(&copy, data->data, data->len);
	return send_blob(writer, TASK_BLOB, copy);
}

static NEVER_INLINE void flush_block(struct writer *writer)
{
	struct chunk_row *row = &writer->block_row;

	if (!row->count)
		return;
	row->end = row->last_ts;
	row->threads = (int64_t)writer->block.threads;
	row->id = send_blob(writer, TASK_EVENTS,
			    block_take(&writer->block, write_thread_buffer(writer->thread)));
	writer_row(writer, ROWS_CHUNKS, row);
	*row = (struct chunk_row){ .first_id = row->first_id + row->count };
}

void writer_events(struct writer *writer, const struct event *events, const uint32_t *threads,
		   size_t count)
{
	struct chunk_row *row = &writer->block_row;

	for (size_t done = 0, added; done < count; done += added) {
		added = block_add(&writer->block, events + done, threads + done, count - done);
		if (!added) {
			flush_block(writer);
			continue;
		}
		if (!row->count)
			row->first_ts = events[done].ts;
		row->count += (int64_t)added;
		row->last_ts = events[done + added - 1].ts;
	}
}

static void end_stretch(struct writer *writer, struct pending *pending)
{
	if (!pending->summariser)
		return;
	write_thread_send(writer->thread,
			  (struct task){ TASK_SUMMARY, .blob = writer->blobs + 1,
					 .summariser = g_steal_pointer(&pending->summariser) });
	writer->blobs += SUMMARY_KINDS;
	pending->chunks = 0;
}

static void flush_records(struct writer *writer, enum series series, struct pending *pending)
{
	if (!pending->records.len)
		return;
	if (!pending->summariser) {
		pending->summariser = summariser_new(series, writer->stretches + 1);
		pending->stretch = pending->summariser ? ++writer->stretches : 0;
	}
	write_thread_send(writer->thread, (struct task){ TASK_RECORDS,
							 series,
							 ++writer->blobs,
							 pending->records,
							 pending->summariser,
							 { .stretch = pending->stretch } });
	pending->records = write_thread_buffer(writer->thread);
	if (++pending->chunks == STRETCH_CHUNKS)
		end_stretch(writer, pending);
}

/* Counts what was put in the series' room among its usual records, and leaves no room. */
static void close_room(struct writer *writer, enum series series)
{
	struct record_room *room = &writer->rooms[series];

	if (room->at)
		bytes_commit(&writer->series[series].usual.records, room->at);
	room->at = room->end = NULL;
}

static void flush_usual(struct writer *writer, enum series series)
{
	struct series_writer *out = &writer->series[series];
	const struct bytes *records = &out->usual.records;
	const struct head *last =
		(const void *)(records->data + records->len - series_size(series));

	writer->rooms[series].lengthy_before = out->last_full_at;
	out->last_full_at = last->ts + dur_extent(last->dur);
	flush_records(writer, series, &out->usual);
}

static void *place_lengthy(struct writer *writer, enum series series)
{
	struct pending *lengthy = &writer->series[series].lengthy;
	const size_t size = series_size(series);

	if (lengthy->records.len == CHUNK_RECORDS * size)
		flush_records(writer, series, lengthy);

	uint8_t *place = bytes_reserve(&lengthy->records, size);

	lengthy->records.len += size;
	return place;
}

void *writer_place_record(struct writer *writer, enum series series, int64_t ts)
{
	struct record_room *room = &writer->rooms[series];
	struct bytes *records = &writer->series[series].usual.records;
	const size_t size = series_size(series);

	if (ts < room->lengthy_before)
		return place_lengthy(writer, series);
	close_room(writer, series);
	if (records->len == CHUNK_RECORDS * size)
		flush_usual(writer, series);

	uint8_t *place = bytes_reserve(records, size);

	room->at = place + size;
	room->end = records->data + MIN(records->capacity / size, CHUNK_RECORDS) * size;
	return place;
}

static void flush(struct writer *writer)
{
	flush_block(writer);
	for (enum series series = 0; series < SERIES_COUNT; series++) {
		close_room(writer, series);
		flush_records(writer, series, &writer->series[series].usual);
		flush_records(writer, series, &writer->series[series].lengthy);
	}
	flush_batch(writer);
}

void writer_commit(struct writer *writer)
{
	flush(writer);
	write_thread_send(writer->thread, (struct task){ .kind = TASK_COMMIT });
}

bool writer_failed(const struct writer *writer)
{
	return write_thread_failed(writer->thread);
}

bool writer_finish(struct writer *writer, GError **error)
{
	flush(writer);
	for (size_t i = 0; i < SERIES_COUNT; i++) {
		end_stretch(writer, &writer->series[i].usual);
		end_stretch(writer, &writer->series[i].lengthy);
	}

	bool good = write_thread_finish(writer->thread, error);

	for (size_t i = 0; i < SERIES_COUNT; i++) {
		bytes_clear(&writer->series[i].usual.records);
		bytes_clear(&writer->series[i].lengthy.records);
	}
	bytes_clear(&writer->block.staged);
	intmap_clear(&writer->strings);
	bytes_clear(&writer->sealed);
	bytes_clear(&writer->batch);
	g_free(writer);
	return good;
}
