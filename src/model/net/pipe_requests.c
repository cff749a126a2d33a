#include "model/net/pipe_requests.h"

#include "model/io/files.h"
#include "model/io/streams.h"
#include "model/sched/syscall.h"

/* A thread's exchange with one other. */
struct exchange {
	struct request_record request; /* its thread is 0 between requests */
	struct byte_stream *out;       /* what it last wrote to; a reference, or NULL */
	uint32_t writer;               /* of what it last read */
	int64_t answered_at;           /* or 0 */
	enum socket_side side;
	bool has_unseen_read;
};

static struct exchange *exchange_of(const struct thread *thread)
{
	return thread_state(thread, &pipe_requests_tracker);
}

/* In a pipeline, the thread that it reads from is not the one that it writes to. */
static void end_request(struct model *model, struct exchange *exchange)
{
	struct request_record *request = &exchange->request;

	if (request->head.thread && exchange->answered_at && exchange->out && exchange->writer &&
	    exchange->writer == exchange->out->reader && exchange->writer != request->head.thread) {
		request->head.dur = exchange->answered_at - request->head.ts;
		request->peer = exchange->writer;
		writer_record(model->writer, SERIES_REQUESTS, &request->head);
	}
	request->head.thread = exchange->answered_at = 0;
}

static void begin_request(const struct current_event *ev, struct exchange *exchange,
			  struct file *file, int64_t ts)
{
	exchange->request =
		(struct request_record){ { ts, 0, thread_id(ev->thread), 0 },
					 exchange->side == SIDE_SERVER ? ev->ts - ts : NONE,
					 NONE,
					 .object = file->name,
					 .service = file->name,
					 .side = exchange->side };
}

/*
 * A parent is the client of a helper that it starts, even if that greets it first. Else it is who
 * writes first.
 */
static void choose_side(const struct thread *thread, const struct file *file, bool is_write)
{
	struct exchange *exchange = exchange_of(thread);
	enum socket_side side = exchange->side;

	if (!is_write && file->in->writer && file->in->writer == thread->row.parent &&
	    thread->row.pid == thread->row.tid)
		file->in->feeds_child = true;
	if ((is_write ? file->out : file->in)->feeds_child)
		side = is_write ? SIDE_CLIENT : SIDE_SERVER;
	else if (!side)
		side = is_write && !exchange->has_unseen_read ? SIDE_CLIENT : SIDE_SERVER;
	if (side != exchange->side)
		exchange->request.head.thread = exchange->answered_at = 0;
	exchange->side = side;
}

/* An eventfd carries no data. */
static bool is_pipe(const struct file *file)
{
	return file && file->type != FILE_SOCKET &&
	       !(file->path && starts_with(file->path, "anon_inode:"));
}

static void follow(const struct current_event *ev, struct file *file, bool is_write)
{
	const struct syscall_record *call = syscall_just_ended(ev);
	struct exchange *exchange = exchange_of(ev->thread);

	choose_side(ev->thread, file, is_write);
	if (is_write != (exchange->side == SIDE_CLIENT)) {
		exchange->answered_at = exchange->request.head.thread ? ev->ts : 0;
	} else if (exchange->answered_at || !exchange->request.head.thread ||
		   (!is_write && file->in->writer != exchange->writer)) {
		end_request(ev->model, exchange);
		begin_request(ev, exchange, file,
			      is_write          ? call->head.ts
			      : file->in->since ? MIN(file->in->since, ev->ts)
						: ev->ts);
	}
	if (is_write && exchange->out != file->out) {
		stream_unref(exchange->out);
		exchange->out = g_rc_box_acquire(file->out);
	}
	exchange->writer = is_write ? exchange->writer : file->in->writer;
	*(is_write ? &exchange->request.sent : &exchange->request.received) +=
		MIN(call->ret, INT32_MAX);
}

static void on_transfer(const struct current_event *ev)
{
	const struct syscall_record *call = syscall_just_ended(ev);
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	struct file *file = use ? use->file : NULL;
	bool is_write = ev->handler->tag;

	if (call->entry == NONE && is_task(ev->thread) && !is_write)
		exchange_of(ev->thread)->has_unseen_read = call->ret > 0;
	if (file && (is_write ? file->out : file->in) && call->ret > 0 && is_pipe(file))
		follow(ev, file, is_write);
}

static void on_life(struct model *model, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	struct exchange *exchange = exchange_of(thread);

	if (event == LIFE_SAVED)
		return;
	if (event != LIFE_FREED)
		end_request(model, exchange);
	stream_unref(exchange->out);
	*exchange = (struct exchange){ 0 };
}

static const struct handler handlers[] = {
	{ "syscalls:sys_exit", NULL, on_transfer, "read readv", false },
	{ "syscalls:sys_exit", NULL, on_transfer, "write writev", true },
	{ 0 },
};

struct tracker pipe_requests_tracker = { handlers,
					 { .thread = sizeof(struct exchange) },
					 .life = on_life };
