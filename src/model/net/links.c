#include "model/net/links.h"

#include "model/cpus.h"
#include "model/io/files.h"

struct links {
	struct link_record open[2048];
	struct caller {
		uint64_t address;
		struct byte_stream *in, *out;
	} callers[1024]; /* sockets that await an accept, on any machine */
};

static struct links *links_of(const struct model *model)
{
	return model_state(model, &links_tracker);
}

/* The stream whose writer last ended the thread's poll, or NULL. */
static struct byte_stream **offer_to(const struct thread *thread)
{
	return thread_state(thread, &links_tracker);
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
	struct link_record *link =
		&links_of(model)->open[hash_step(kind, (uint64_t)from << 32 | to) %
				       G_N_ELEMENTS(links_of(model)->open)];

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

static void save(struct model *model, struct trace_row *trace G_GNUC_UNUSED)
{
	for (size_t i = 0; i < G_N_ELEMENTS(links_of(model)->open); i++)
		flush(model, &links_of(model)->open[i]);
}

static struct caller *caller_for(const struct current_event *ev, const char *address, uint64_t *key)
{
	bool is_loopback = g_str_has_prefix(address, "127.") || g_str_has_prefix(address, "[::1]");

	*key = hash_bytes(is_loopback ? ev->machine->host->id + 1 : 0, address, strlen(address));
	return &links_of(ev->model)->callers[*key % G_N_ELEMENTS(links_of(ev->model)->callers)];
}

static void forget_caller(struct caller *caller)
{
	stream_unref(caller->in);
	stream_unref(caller->out);
	*caller = (struct caller){ 0 };
}

static void clear(struct model *model)
{
	for (size_t i = 0; i < G_N_ELEMENTS(links_of(model)->callers); i++)
		forget_caller(&links_of(model)->callers[i]);
}

void links_on_connect(const struct current_event *ev, struct file *file, const char *local)
{
	uint64_t key;
	struct caller *caller = caller_for(ev, local, &key);

	if (file->in)
		return;
	forget_caller(caller);
	file->in = g_rc_box_new0(struct byte_stream);
	*caller = (struct caller){ key, g_rc_box_acquire(file->in),
				   g_rc_box_acquire(stream_out_of(file)) };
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

static void take(struct model *model, const struct file *file, uint32_t reader, int64_t bytes)
{
	file->in->reader = reader;
	file->in->has_unread = false;
	while (bytes) {
		uint32_t writer;
		int64_t part = stream_take(file->in, bytes, &writer);

		count_link(model, writer, reader,
			   file->type == FILE_SOCKET ? LINK_SOCKET : LINK_PIPE, part);
		bytes -= part;
	}
}

void links_on_transfer(struct model *model, struct thread *thread, struct file *file,
		       const struct syscall_record *call)
{
	if (call->ret <= 0 || call->ret > INT32_MAX)
		return;
	if (call->op == OP_WRITE)
		stream_put(stream_out_of(file), thread_id(thread), call->ret);
	if (call->op != OP_READ)
		return;
	if (*offer_to(thread) && (!file->in || !file->in->writer)) {
		stream_unref(file->in);
		file->in = *offer_to(thread);
	} else {
		stream_unref(*offer_to(thread));
	}
	*offer_to(thread) = NULL;
	if (file->in)
		take(model, file, thread_id(thread), call->ret);
}

static struct file *file_in_use(const struct thread *thread, enum file_effect effect)
{
	const struct file_use *use = files_in_use(thread);

	return use && use->effect == effect ? use->file : NULL;
}

void links_on_arrival(struct thread *thread, struct byte_stream *stream)
{
	if (!stream)
		return;
	stream_unref(*offer_to(thread));
	*offer_to(thread) = g_rc_box_acquire(stream);
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	const struct thread *waker = end->by;

	if (!waker || !thread->in_call)
		return;
	if (thread->call.kind == CALL_FUTEX)
		count_link(model, thread_id(waker), thread_id(thread), LINK_FUTEX, 0);

	struct file *written = file_in_use(waker, DOES_WRITE),
		    *read = file_in_use(thread, DOES_READ);

	/* A FIFO looks like any other file until this happens. */
	if (written && read && (written->type != FILE_PLAIN || written->name == read->name)) {
		stream_out_of(written)->writer = thread_id(waker);
		streams_join(written, read);
	} else if (written && written->out && thread->call.kind == CALL_POLL) {
		links_on_arrival(thread, written->out);
	}
}

enum {
	TARGET,
	SIGNAL
};

static const struct field_spec signal_fields[] = {
	[TARGET] = { "pid" }, [SIGNAL] = { "sig" }, { 0 }
};

static void on_signal(const struct current_event *ev)
{
	const struct thread *target = thread_find(ev->machine, get_int(ev, TARGET, 0));

	if (target && acting_thread(ev) && get_int(ev, SIGNAL, 0))
		count_link(ev->model, thread_id(ev->thread), thread_id(target), LINK_SIGNAL, 0);
}

static void on_kill(const struct current_event *ev)
{
	if (!machine_declares(ev->machine, "signal:signal_generate"))
		on_signal(ev);
}

static void on_life(struct model *model G_GNUC_UNUSED, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	if (event == LIFE_FREED)
		stream_unref(*offer_to(thread));
}

static const struct handler handlers[] = {
	{ "signal:signal_generate", signal_fields, on_signal },
	{ "syscalls:sys_enter", signal_fields, on_kill, "kill tkill tgkill" },
	{ 0 },
};

struct tracker links_tracker = {
	handlers,
	{ .model = sizeof(struct links), .thread = sizeof(struct byte_stream *) },
	.life = on_life,
	.waits.states = 1U << STATE_SLEEPING,
	.wait_ends = on_wait_end,
	.save = save,
	.clear = clear,
};
