#include "model/io/streams.h"

void stream_unref(struct byte_stream *stream)
{
	if (stream)
		g_rc_box_release(stream);
}

struct byte_stream *stream_out_of(struct file *file)
{
	if (!file->out)
		file->out = g_rc_box_new0(struct byte_stream);
	return file->out;
}

/* A byte stream that nothing has been written to is only a guess, which a wake-up overrules. */
static void feed(struct file *from, struct file *to)
{
	struct byte_stream *old = to->in;

	if (old && old->writer)
		return;
	to->in = g_rc_box_acquire(stream_out_of(from));
	stream_unref(old);
}

void streams_join(struct file *from, struct file *to)
{
	feed(from, to);
	if (from->type == FILE_SOCKET && to->in == from->out)
		feed(to, from);
}

void stream_put(struct byte_stream *stream, uint32_t writer, int64_t bytes)
{
	int64_t early = MIN(stream->taken, bytes);
	int last = stream->count - 1;

	stream->taken -= early;
	if (bytes == early)
		return;
	if (last < 0 || (stream->queue[last].thread != writer && stream->count < STREAM_WRITERS)) {
		last = stream->count++;
		stream->queue[last].thread = writer;
		stream->queue[last].bytes = 0;
	}
	stream->queue[last].bytes += bytes - early;
}

int64_t stream_take(struct byte_stream *stream, int64_t bytes, uint32_t *writer)
{
	if (!stream->count) {
		*writer = stream->writer;
		stream->taken += bytes;
		return bytes;
	}

	int64_t part = MIN(bytes, stream->queue[0].bytes);

	*writer = stream->queue[0].thread;
	stream->queue[0].bytes -= part;
	if (!stream->queue[0].bytes)
		memmove(stream->queue, stream->queue + 1,
			(size_t)--stream->count * sizeof *stream->queue);
	return part;
}
