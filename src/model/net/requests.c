#include "model/net/requests.h"

#include "model/io/streams.h"
#include "model/net/conversation.h"
#include "model/net/polls.h"
#include "model/net/serving.h"
#include "model/sched/syscall.h"

/* Nagle's algorithm holds back a write that does not fill a segment. */
#define SMALL_WRITE 1400
/* A client that closes its socket this soon after a timer woke it has given up. */
#define GIVING_UP (5 * MILLISECOND)
/* A guess of which end is the server stands once it has given this many answers. */
#define ANSWERS_TO_TRUST 8

struct asker {
	bool has_unseen_read; /* a read that began before the trace has returned data */
	int64_t timer_at;     /* when a timer last ended its poll */
};

/* One call's data. */
struct transfer {
	const struct current_event *ev;
	struct file *file;
	struct conversation *conversation;
	int64_t from, bytes;
	bool is_send;
};

enum {
	RECEIVES,
	SENDS,
	SENDS_MESSAGES,
	COPIES
};

static struct asker *asker_of(const struct thread *thread)
{
	return thread_state(thread, &requests_tracker);
}

static bool *is_ending(const struct machine *machine)
{
	return machine_state(machine, &requests_tracker);
}

static void write_request(struct model *model, struct file *file, enum outcome outcome, int64_t end)
{
	struct conversation *conversation = file->conversation;
	struct request_record *request = &conversation->request;

	request->head.dur = outcome == OUTCOME_PENDING ? open_dur(end - request->head.ts)
						       : end - request->head.ts;
	request->outcome = outcome;
	request->side = file->side;
	request->evidence = conversation->is_side_guessed ? EVIDENCE_INFERRED : EVIDENCE_SEEN;
	request->object = file_name(model, file);
	request->service = conversation_service(model, file);
	request->peer = request->peer ? request->peer : conversation->woken;
	writer_record(model->writer, SERIES_REQUESTS, &request->head);
}

static void begin_request(struct conversation *conversation, const struct thread *thread,
			  int64_t ts)
{
	conversation->phase = PHASE_ASKING;
	conversation->request =
		(struct request_record){ { ts, 0, thread_id(thread), 0 }, NONE, NONE };
	conversation->tid = thread->row.tid;
	conversation->asked_at = ts;
	conversation->timed_out_at = 0;
	conversation->awaits_answer = false;
}

/* Data that nobody answers or waits for is a stream, and no request. */
static void end_request(struct model *model, struct file *file)
{
	struct conversation *conversation = file->conversation;
	const struct thread *thread = thread_find(file->machine, conversation->tid);
	bool is_pending = file->side == SIDE_CLIENT
				  ? conversation->awaits_answer
				  : thread && conversation->answered_at &&
					    serving_since(thread) == conversation->asked_at;

	if (conversation->phase == PHASE_ANSWERING)
		write_request(model, file, OUTCOME_ANSWERED, conversation->answered_at);
	else if (conversation->phase == PHASE_ASKING && conversation->timed_out_at)
		write_request(model, file, OUTCOME_TIMED_OUT, conversation->timed_out_at);
	else if (conversation->phase == PHASE_ASKING && is_pending && *is_ending(file->machine))
		write_request(model, file, OUTCOME_PENDING, model->now);
	conversation->phase = PHASE_IDLE;
}

/* A server's socket may only learn its connection when it first answers. */
static void find_arrival(const struct transfer *transfer, struct ends ends)
{
	struct conversation *conversation = transfer->conversation;
	struct request_record *request = &conversation->request;
	const struct byte_stream *stream = transfer->is_send ? NULL : transfer->file->in;
	int64_t arrival = ends.own ? ends.own->arrived_at : stream ? stream->since : 0;
	uint32_t client = ends.own ? ends.peer->thread : stream ? stream->writer : 0;

	request->peer = client ? client : request->peer;
	if (arrival > conversation->answer_began && arrival <= conversation->asked_at) {
		request->head.ts = arrival;
		request->queued = conversation->asked_at - arrival;
	}
}

static void learn_from_server(const struct transfer *transfer, struct ends ends)
{
	struct request_record *request = &transfer->conversation->request;

	request->peer = transfer->file->in ? transfer->file->in->writer : 0;
	if (!ends.own)
		return;
	request->peer = ends.peer->thread ? ends.peer->thread : request->peer;
	if (ends.peer->arrived_at >= request->head.ts &&
	    ends.peer->read_at >= ends.peer->arrived_at)
		request->queued = ends.peer->read_at - ends.peer->arrived_at;
	if (ends.own->acked_at > request->head.ts && ends.own->acked_at < ends.own->arrived_at)
		request->acked = ends.own->acked_at - request->head.ts;
}

/* A second small write that sends no packet waits for the first to be acknowledged. */
static void note_held_write(const struct transfer *transfer, struct ends ends)
{
	const struct current_event *ev = transfer->ev;

	if (!ends.own)
		return;
	if (!ends.own->has_seq)
		ends.own->sent_at = transfer->from;
	if (transfer->conversation->request.sent && transfer->bytes <= SMALL_WRITE &&
	    !ends.own->held_since && transfer->conversation->packet_call != ev->thread->call.entry)
		ends.own->held_since = ev->ts;
}

static void ask(const struct transfer *transfer, struct ends ends)
{
	const struct current_event *ev = transfer->ev;
	struct conversation *conversation = transfer->conversation;

	if (conversation->phase == PHASE_ANSWERING || conversation->timed_out_at)
		end_request(ev->model, transfer->file);
	if (conversation->phase == PHASE_IDLE && transfer->is_send) {
		begin_request(conversation, ev->thread, transfer->from);
	} else if (conversation->phase == PHASE_IDLE) {
		begin_request(conversation, ev->thread, ev->ts);
		find_arrival(transfer, ends);
		conversation_ends(ev->model, transfer->file, thread_id(ev->thread));
	}
	if (!transfer->is_send)
		serving_begin(ev->thread, conversation, files_in_use(ev->thread)->fd,
			      conversation->asked_at);
}

static void answer(const struct transfer *transfer, struct ends ends)
{
	struct conversation *conversation = transfer->conversation;

	if (conversation->phase == PHASE_IDLE)
		return;
	if (conversation->phase == PHASE_ASKING && transfer->is_send) {
		if (conversation->request.queued == NONE || !conversation->request.peer)
			find_arrival(transfer, ends);
		serving_answer(transfer->ev->thread, conversation);
		conversation->answer_began = transfer->from;
		if (conversation->guessed_answers < ANSWERS_TO_TRUST)
			conversation->guessed_answers++;
	} else if (conversation->phase == PHASE_ASKING) {
		learn_from_server(transfer, ends);
	}
	conversation->phase = PHASE_ANSWERING;
	conversation->answered_at = transfer->ev->ts;
	conversation->timed_out_at = 0;
}

/* With nothing else to go by, whoever speaks first is the client. */
static void guess_side(const struct transfer *transfer)
{
	struct asker *asker = asker_of(transfer->ev->thread);

	transfer->file->side =
		transfer->is_send && !asker->has_unseen_read ? SIDE_CLIENT : SIDE_SERVER;
	transfer->conversation->is_side_guessed = true;
}

static void correct_side(struct file *file, enum socket_side side)
{
	file->side = side;
	file->conversation->is_side_guessed = false;
	file->conversation->phase = PHASE_IDLE;
}

/*
 * The guess is wrong if the trace began in the middle of a request. That shows when the supposed
 * server chooses to sleep between a read and a write, as clients do between requests.
 */
static void doubt_server(struct model *model, struct thread *thread)
{
	struct file *file =
		descriptor_get(model, descriptors_of(model, thread), serving_fd(thread));
	const struct conversation *conversation = file ? file->conversation : NULL;

	if (!conversation || !conversation->is_side_guessed || file->side != SIDE_SERVER ||
	    conversation->guessed_answers >= ANSWERS_TO_TRUST)
		return;
	serving_end(thread, conversation);
	thread->row.flags &= ~THREAD_SERVER;
	correct_side(file, SIDE_CLIENT);
	stream_out_of(file)->is_from_client = true;
}

static void follow(const struct transfer *transfer)
{
	const struct current_event *ev = transfer->ev;
	struct request_record *request = &transfer->conversation->request;

	if (!transfer->file->side)
		guess_side(transfer);
	if (transfer->conversation->is_side_guessed && transfer->file->in &&
	    transfer->file->in->is_from_client)
		correct_side(transfer->file, SIDE_SERVER);

	struct ends ends = conversation_ends(ev->model, transfer->file, thread_id(ev->thread));
	int64_t *total = transfer->is_send ? &request->sent : &request->received;

	if (transfer->is_send == (transfer->file->side == SIDE_CLIENT))
		ask(transfer, ends);
	else
		answer(transfer, ends);
	if (transfer->is_send)
		note_held_write(transfer, ends);
	*total = wrapping_add(*total, transfer->bytes);
	asker_of(ev->thread)->has_unseen_read = false;
}

/* The kernel's own sockets answer at once, and are no service. */
static bool is_to_kernel(const struct file *file)
{
	return file->socket_kind && has_word("netlink packet", slice_of(file->socket_kind));
}

static void on_transfer(const struct current_event *ev)
{
	const struct syscall_record *call = syscall_just_ended(ev);
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	int kind = ev->handler->tag;

	if (is_task(ev->thread) && call->entry == NONE && kind == RECEIVES)
		asker_of(ev->thread)->has_unseen_read = call->ret > 0;
	if (!use)
		return;

	struct file *file =
		kind == COPIES ? descriptor_get(ev->model, descriptors_of(ev->model, ev->thread),
						use->other)
			       : use->file;
	struct conversation *conversation = conversation_of(file);

	if (!conversation || is_to_kernel(file))
		return;
	if (kind != RECEIVES)
		polls_note_send(ev->thread, use->fd, ev->ts);
	if (call->ret > 0)
		follow(&(struct transfer){ ev, file, conversation, call->head.ts,
					   kind == SENDS_MESSAGES ? 0 : call->ret,
					   kind != RECEIVES });
	else if (kind == RECEIVES)
		conversation->awaits_answer = true;
}

static void on_connect(const struct current_event *ev)
{
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	struct conversation *conversation = use ? conversation_of(use->file) : NULL;

	if (conversation && conversation->phase == PHASE_IDLE)
		begin_request(conversation, ev->thread, ev->ts);
}

static void note_awaited(struct model *model, const struct wait_end *end)
{
	struct file *file = polls_sole_file(model, end->thread);
	struct conversation *conversation = file ? file->conversation : NULL;

	if (call_kind(end->thread) == CALL_POLL && !end->is_open)
		asker_of(end->thread)->timer_at = end->ts;
	if (!conversation || conversation->phase != PHASE_ASKING || file->side != SIDE_CLIENT)
		return;
	conversation->awaits_answer = true;
	conversation->timed_out_at = end->is_open ? 0 : end->ts;
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	const struct file_use *use = end->by ? files_in_use(end->by) : NULL;

	if (use && use->file && use->file->conversation)
		use->file->conversation->woken = thread_id(end->thread);
	else if (end->is_open || end->waker.source == WAKE_TIMER)
		note_awaited(model, end);
	if (serving_fd(end->thread) != NONE && call_kind(end->thread) == CALL_SLEEP)
		doubt_server(model, end->thread);
}

/* An event loop waits for many sockets at once, so only its close shows which one timed out. */
static void on_close(struct model *model, struct file *file)
{
	struct conversation *conversation = file->conversation;
	const struct thread *thread =
		conversation ? thread_find(file->machine, conversation->tid) : NULL;

	if (!conversation)
		return;
	if (thread && file->side == SIDE_CLIENT && conversation->awaits_answer &&
	    !conversation->answered_at && !*is_ending(file->machine) &&
	    asker_of(thread)->timer_at > conversation->asked_at &&
	    model->now - asker_of(thread)->timer_at < GIVING_UP)
		conversation->timed_out_at = asker_of(thread)->timer_at;
	end_request(model, file);
	if (thread)
		serving_end(thread, conversation);
}

static void finish(struct model *model G_GNUC_UNUSED, struct machine *machine,
		   int64_t ts G_GNUC_UNUSED)
{
	*is_ending(machine) = true;
}

#define EXIT "syscalls:sys_exit"

static const struct handler handlers[] = {
	{ EXIT, NULL, on_transfer, "read readv recv recvfrom recvmsg", RECEIVES },
	{ EXIT, NULL, on_transfer, "write writev send sendto sendmsg", SENDS },
	{ EXIT, NULL, on_transfer, "sendmmsg", SENDS_MESSAGES },
	{ EXIT, NULL, on_transfer, "sendfile sendfile64 splice", COPIES },
	{ "syscalls:sys_enter", NULL, on_connect, "connect" },
	{ 0 },
};

struct tracker requests_tracker = {
	handlers,
	{ .machine = sizeof(bool), .thread = sizeof(struct asker) },
	.waits.states = 1U << STATE_SLEEPING,
	.wait_ends = on_wait_end,
	.file_closes = on_close,
	.finish = finish,
};
