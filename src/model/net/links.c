#include "model/net/links.h"

#include "model/io/file_calls.h"
#include "model/threads.h"

#define WRITERS 8

/* One direction of a pipe or a connection: whose bytes are in it, oldest first. */
struct byte_stream {
	struct {
		uint32_t thread;
		int64_t bytes;
	} queue[WRITERS];
	int count;
	uint32_t writer; /* the last to begin a write */
	int64_t taken;   /* read before the write that gave them returned */
};

void byte_stream_unref(struct byte_stream *stream)
{
	if (stream)
		g_rc_box_release(stream);
}

static struct byte_stream *outlet(struct file *file)
{
	if (!file->out)
		file->out = g_rc_box_new0(struct byte_stream);
	return file->out;
}

static void flush(struct model *model, struct link_record *link)
{
	if (link->count)
		writer_record(model->writer, SERIES_LINKS, &link->head);
	link->count = 0;
}

/* A pair that another pushes out is written, and queries add the parts up. */
static void count_link(struct model *model, uint32_t from, uint32_t to, enum link_kind kind,
		       int64_t bytes)
{
	struct link_record *link = &model->links[hash_step(kind, (uint64_t)from << 32 | to) %
						 G_N_ELEMENTS(model->links)];

	if (!from || from == to)
		return;
	if (!link->count || link->head.thread != from || link->peer != to || link->kind != kind) {
		flush(model, link);
		*link = (struct link_record){ { model->now, 0, from, 0 },
					      .peer = to,
					      .kind = kind };
	}
	link->head.dur = model->now - link->head.ts;
	link->count++;
	link->bytes = wrapping_add(link->bytes, bytes);
}

void links_flush(struct model *model)
{
	for (size_t i = 0; i < G_N_ELEMENTS(model->links); i++)
		flush(model, &model->links[i]);
}

/* A byte stream that nothing has been written to is only a guess, which a wake-up overrules. */
static void feed(struct file *from, struct file *to)
{
	struct byte_stream *old = to->in;

	if (old && old->writer)
		return;
	to->in = g_rc_box_acquire(outlet(from));
	byte_stream_unref(old);
}

void links_join(struct file *from, struct file *to)
{
	feed(from, to);
	if (from->type == FILE_SOCKET && to->in == from->out)
		feed(to, from);
}

static struct caller *caller_for(const struct current_event *ev, const char *address, uint64_t *key)
{
	bool is_loopback = g_str_has_prefix(address, "127.") || g_str_has_prefix(address, "[::1]");

	*key = hash_bytes(is_loopback ? ev->machine->host->id + 1 : 0, address, strlen(address));
	return &ev->model->callers[*key % G_N_ELEMENTS(ev->model->callers)];
}

static void forget_caller(struct caller *caller)
{
	byte_stream_unref(caller->in);
	byte_stream_unref(caller->out);
	*caller = (struct caller){ 0 };
}

void links_clear(struct model *model)
{
	for (size_t i = 0; i < G_N_ELEMENTS(model->callers); i++)
		forget_caller(&model->callers[i]);
}

void links_on_connect(const struct current_event *ev, struct file *file, const char *local)
{
	uint64_t key;
	struct caller *caller = caller_for(ev, local, &key);

	if (file->in)
		return;
	forget_caller(caller);
	file->in = g_rc_box_new0(struct byte_stream);
	*caller =
		(struct caller){ key, g_rc_box_acquire(file->in), g_rc_box_acquire(outlet(file)) };
}

void links_on_accept(const struct current_event *ev, struct file *file, const char *peer)
{
	uint64_t key;
	struct caller *caller = caller_for(ev, peer, &key);

	if (caller->address != key)
		return;
	file->in = caller->out;
	file->out = caller->in;
	*caller = (struct caller){ 0 };
}

void links_on_write_entry(struct file *file, const struct thread *writer)
{
	outlet(file)->writer = thread_id(writer);
}

static void put(struct byte_stream *stream, uint32_t writer, int64_t bytes)
{
	int64_t early = MIN(stream->taken, bytes);
	int last = stream->count - 1;

	stream->taken -= early;
	if (bytes == early)
		return;
	if (last < 0 || (stream->queue[last].thread != writer && stream->count < WRITERS)) {
		last = stream->count++;
		stream->queue[last].thread = writer;
		stream->queue[last].bytes = 0;
	}
	stream->queue[last].bytes += bytes - early;
}

static void take(struct model *model, const struct file *file, uint32_t reader, int64_t bytes)
{
	enum link_kind kind = file->type == FILE_SOCKET ? LINK_SOCKET : LINK_PIPE;
	struct byte_stream *stream = file->in;

	while (bytes && stream->count) {
		int64_t part = MIN(bytes, stream->queue[0].bytes);

		count_link(model, stream->queue[0].thread, reader, kind, part);
		bytes -= part;
		if (!(stream->queue[0].bytes -= part))
			memmove(stream->queue, stream->queue + 1,
				(size_t)--stream->count * sizeof *stream->queue);
	}
	if (bytes)
		count_link(model, stream->writer, reader, kind, bytes);
	stream->taken += bytes;
}

void links_on_transfer(struct model *model, struct thread *thread, struct file *file,
		       const struct syscall_record *call)
{
	if (call->ret <= 0 || call->ret > INT32_MAX)
		return;
	if (call->op == OP_WRITE)
		put(outlet(file), thread_id(thread), call->ret);
	if (call->op != OP_READ)
		return;
	if (thread->offered && (!file->in || !file->in->writer)) {
		byte_stream_unref(file->in);
		file->in = thread->offered;
	} else {
		byte_stream_unref(thread->offered);
	}
	thread->offered = NULL;
	if (file->in)
		take(model, file, thread_id(thread), call->ret);
}

static struct file *file_in_use(const struct thread *thread, enum file_effect effect)
{
	const struct file_use *use = &thread->call.use;

	return thread->in_call && use->how && use->how->effect == effect ? use->file : NULL;
}

void links_on_arrival(struct thread *thread, struct byte_stream *stream)
{
	if (!stream)
		return;
	byte_stream_unref(thread->offered);
	thread->offered = g_rc_box_acquire(stream);
}

void links_on_wake(struct model *model, struct thread *thread, const struct thread *waker)
{
	if (!thread->in_call || thread->now.state != STATE_SLEEPING)
		return;
	if (thread->call.kind == CALL_FUTEX)
		count_link(model, thread_id(waker), thread_id(thread), LINK_FUTEX, 0);

	struct file *written = file_in_use(waker, DOES_WRITE),
		    *read = file_in_use(thread, DOES_READ);

	/* A FIFO looks like any other file until this happens. */
	if (written && read && (written->type != FILE_PLAIN || written->name == read->name)) {
		links_on_write_entry(written, waker);
		links_join(written, read);
	} else if (written && written->out && thread->call.kind == CALL_POLL) {
		links_on_arrival(thread, written->out);
	}
}

void links_on_signal(const struct current_event *ev)
{
	bool is_event = ev->binding->meaning.kind == EVENT_SIGNAL;
	const struct thread *target = thread_find(ev->machine, get_int(ev, F_TID, 0));

	if (target && is_task(ev->thread) && !(ev->cpu && ev->cpu->depth) &&
	    get_int(ev, F_RESULT, 0) && (is_event || !ev->machine->declares[EVENT_SIGNAL]))
		count_link(ev->model, thread_id(ev->thread), thread_id(target), LINK_SIGNAL, 0);
}
