/* The bytes that are on their way through a pipe or a connection, and whose they are. */
#pragma once

#include "model/io/descriptors.h"

#define STREAM_WRITERS 8

/* One direction of a pipe or a connection. It is a GLib "rc box", so references are counted. */
struct byte_stream {
	struct {
		uint32_t thread;
		int64_t bytes;
	} queue[STREAM_WRITERS]; /* oldest first */
	int count;
	uint32_t writer;     /* the last to begin a write */
	uint32_t reader;     /* the last to read */
	bool has_unread;     /* something has been written since the last read */
	bool feeds_child;    /* its reader is a child of its writer */
	bool is_from_client; /* its writer was wrongly guessed to be a server */
	int64_t since;       /* when the first such write began */
	int64_t taken;       /* read before the write that gave them returned */
};

/* Whether the file, which may be NULL, is known to be the end of a byte stream. */
static inline bool is_stream(const struct file *file)
{
	return file && (file->type != FILE_PLAIN || file->in || file->out);
}

/* The stream that the file writes to, which is made on demand. */
struct byte_stream *stream_out_of(struct file *file);

/* What is written to `from` is read from `to`; for sockets, the reverse too. */
void streams_join(struct file *from, struct file *to);

static inline void stream_begin_write(struct byte_stream *stream, uint32_t writer, int64_t ts)
{
	stream->writer = writer;
	if (!stream->has_unread)
		stream->since = ts;
	stream->has_unread = true;
}

void stream_put(struct byte_stream *stream, uint32_t writer, int64_t bytes);

/* Takes up to `bytes` of one writer's, and returns how many. */
int64_t stream_take(struct byte_stream *stream, int64_t bytes, uint32_t *writer);

/* `stream` may be NULL. */
void stream_unref(struct byte_stream *stream);
