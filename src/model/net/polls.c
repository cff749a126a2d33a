#include "model/net/polls.h"

#include "dialect/polls.h"
#include "model/net/connections.h"

/* Where a trace lacks the descriptors, a poll of one this soon after a send is for its answer. */
#define SEND_TAIL (10 * MILLISECOND)

struct polling {
	int64_t entry; /* of the call that `polled` is of */
	struct polled polled;
	int64_t sent_at, sent_fd;
};

enum {
	LIST,
	READ_SET,
	WRITE_SET,
	COUNT
};

static const struct field_spec fields[] = { [LIST] = { "?fds", AS_LIST },
					    [READ_SET] = { "?readfds", AS_INTS },
					    [WRITE_SET] = { "?writefds", AS_INTS },
					    [COUNT] = { "?nfds" },
					    { 0 } };

static struct polling *polling_of(const struct thread *thread)
{
	return thread_state(thread, &polls_tracker);
}

void polls_note_send(const struct thread *thread, int64_t fd, int64_t ts)
{
	polling_of(thread)->sent_at = ts;
	polling_of(thread)->sent_fd = fd;
}

static void on_poll(const struct current_event *ev)
{
	if (!is_task(ev->thread))
		return;

	struct polling *polling = polling_of(ev->thread);

	polling->entry = ev->thread->call.entry;
	polled_read(&polling->polled, ev->event,
		    (struct poll_fields){ get_field(ev, LIST), get_field(ev, READ_SET),
					  get_field(ev, WRITE_SET) });
	if (!get_field(ev, LIST) && get_int(ev, COUNT, 0) == 1 && polling->sent_at &&
	    ev->ts - polling->sent_at < SEND_TAIL)
		polling->polled = (struct polled){ 1, { (int32_t)polling->sent_fd } };
}

static const struct field_spec sole_fields[] = { { "fd" }, { 0 } };

/* ttop's recorder gives the descriptor of a poll that has only one. */
static void on_sole_descriptor(const struct current_event *ev)
{
	if (is_task(ev->thread))
		polling_of(ev->thread)->polled =
			(struct polled){ 1, { (int32_t)get_int(ev, 0, -1) } };
}

/* Of the descriptors that it polls, the only one, or the only socket that has an address. */
static struct file *find_sole(struct model *model, struct thread *thread, bool wants_socket)
{
	const struct polling *polling = polling_of(thread);
	int count = polling->entry == thread->call.entry ? polling->polled.count : 0;
	struct file *found = NULL;

	if (count > (wants_socket ? MOST_POLLED : 1))
		return NULL;
	for (int i = 0; i < count; i++) {
		struct file *file = descriptor_get(model, descriptors_of(model, thread),
						   polling->polled.fds[i]);

		if (count > 1 && !(file && file->socket && file->socket->peer))
			continue;
		if (found)
			return NULL;
		found = file;
	}
	return found;
}

struct file *polls_sole_file(struct model *model, struct thread *thread)
{
	const struct file_use *use = files_in_use(thread);

	if (use)
		return use->effect == DOES_READ || use->effect == DOES_CONNECT ? use->file : NULL;
	return call_kind(thread) == CALL_POLL ? find_sole(model, thread, false) : NULL;
}

static bool is_sending(const struct thread *thread)
{
	const struct file_use *use = thread ? files_in_use(thread) : NULL;

	return use && use->file && use->file->type == FILE_SOCKET;
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	struct thread *thread = end->thread;
	bool is_network = end->waker.source == WAKE_NETWORK;
	const struct connection_end *receiver =
		is_network || (end->by && end->ev->cpu && end->ev->cpu->depth &&
			       is_sending(end->by))
			? connections_receiver(end->ev)
			: NULL;

	if (receiver && receiver->name) {
		thread->now.object = (uint32_t)receiver->name;
	} else if (is_network || end->is_open || is_sending(end->by)) {
		struct file *file = find_sole(model, thread, is_network);

		if (file && file_name(model, file))
			thread->now.object = (uint32_t)file->name;
	}
}

#define POLLS "poll ppoll select pselect6"

static const struct handler handlers[] = { { "syscalls:sys_enter", fields, on_poll, POLLS },
					   { "ttop:call_poll", sole_fields, on_sole_descriptor },
					   { 0 } };

struct tracker polls_tracker = {
	handlers,
	{ .thread = sizeof(struct polling) },
	.waits.calls = POLLS " epoll_wait epoll_pwait epoll_pwait2",
	.wait_ends = on_wait_end,
};
