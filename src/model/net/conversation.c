#include "model/net/conversation.h"

#include "dialect/packets.h"
#include "model/sched/syscall.h"

/* Linux gives a socket that connects a port from here up, unless it is told otherwise. */
#define FIRST_EPHEMERAL_PORT 32768
/* A SYN is first sent again after a second. */
#define LEAST_SYN_TIMEOUT (SECOND * 9 / 10)

enum {
	SOCKET = AFTER_PORTS,
	STATE,
	OLD_STATE
};

static const struct field_spec port_fields[] = {
	[LOCAL_PORT] = { "sport" }, [PEER_PORT] = { "dport" }, { 0 }
};
static const struct field_spec state_fields[] = { [LOCAL_PORT] = { "sport" },
						  [PEER_PORT] = { "dport" },
						  [SOCKET] = { "?skaddr" },
						  [STATE] = { "newstate state", AS_TCP_STATE },
						  [OLD_STATE] = { "?oldstate", AS_TCP_STATE },
						  { 0 } };

/* The sockets that are connecting, oldest first. */
static GQueue *pending_of(const struct machine *machine)
{
	return machine_state(machine, &conversations_tracker);
}

struct conversation *conversation_of(struct file *file)
{
	if (!file || file->type != FILE_SOCKET)
		return NULL;
	if (!file->conversation)
		file->conversation = g_new0(struct conversation, 1);
	return file->conversation;
}

int64_t conversation_service(struct model *model, struct file *file)
{
	struct conversation *conversation = file->conversation;
	uint16_t port =
		file->side == SIDE_SERVER ? conversation->ports.local : conversation->ports.peer;

	if (file->side == SIDE_CLIENT && file->socket && file->socket->peer)
		return file->socket->peer;
	if (!conversation->service && port)
		conversation->service = writer_printf(model->writer, "port %u", port);
	return conversation->service ? conversation->service
				     : writer_string(model->writer, file->socket_kind);
}

struct ends conversation_ends(struct model *model, struct file *file, uint32_t thread)
{
	const struct conversation *conversation = file->conversation;

	if (!conversation->ports.local)
		return (struct ends){ 0 };

	struct ends ends = connections_ends(file->machine, conversation->ports);

	ends.own->thread = thread;
	ends.own->side = file->side;
	ends.own->name = file->name;
	ends.own->service = (uint32_t)conversation_service(model, file);
	if (file->side == SIDE_SERVER && conversation->phase == PHASE_ASKING)
		ends.own->read_at = conversation->asked_at;
	return ends;
}

/* The ports say which end is the client's, of a connection that was made before the trace. */
static void set_ports(struct file *file, struct ports ports)
{
	struct conversation *conversation = file->conversation;
	bool is_ephemeral = ports.local >= FIRST_EPHEMERAL_PORT;
	enum socket_side side = is_ephemeral ? SIDE_CLIENT : SIDE_SERVER;

	conversation->ports = ports;
	if (conversation->accepted_at)
		listeners_take(file->machine, ports, conversation->acceptor,
			       conversation->accepted_at);
	if ((file->side && !conversation->is_side_guessed) ||
	    is_ephemeral == (ports.peer >= FIRST_EPHEMERAL_PORT))
		return;
	if (file->side != side)
		conversation->phase = PHASE_IDLE;
	file->side = side;
	conversation->is_side_guessed = false;
}

/* The socket of the call that causes the event in hand, or NULL. */
static struct file *socket_in_use(const struct current_event *ev)
{
	const struct file_use *use = acting_thread(ev) ? files_in_use(ev->thread) : NULL;

	return use && conversation_of(use->file) ? use->file : NULL;
}

/* Without softirq events, the peer's reply over loopback seems to be of the same call. */
static void on_packet_out(const struct current_event *ev)
{
	struct file *file = socket_in_use(ev);

	if (!file || file->conversation->packet_call == ev->thread->call.entry)
		return;
	file->conversation->packet_call = ev->thread->call.entry;
	if (!file->conversation->ports.local && connections_sending(ev).local)
		set_ports(file, connections_sending(ev));
	conversation_ends(ev->model, file, thread_id(ev->thread));
}

static void on_receive(const struct current_event *ev)
{
	struct file *file = socket_in_use(ev);

	if (file && !file->conversation->ports.local)
		set_ports(file, ports_in(ev));
}

static void stop_pending(struct file *file)
{
	if (file->conversation->pending)
		g_queue_delete_link(pending_of(file->machine),
				    g_steal_pointer(&file->conversation->pending));
}

/*
 * The text form of these events lacks the socket's address. Then only their times tell which it is.
 */
static struct file *find_pending(const struct current_event *ev, bool is_resent)
{
	const GQueue *pending = pending_of(ev->machine);

	for (const GList *link = is_resent ? pending->head : pending->tail; link;
	     link = is_resent ? link->next : link->prev) {
		struct file *file = link->data;
		const struct conversation *conversation = file->conversation;

		if (conversation->socket_address == get_int(ev, SOCKET, 0) &&
		    conversation->ports.peer == ports_in(ev).peer &&
		    (!is_resent || ev->ts - conversation->tried_at >= LEAST_SYN_TIMEOUT))
			return file;
	}
	return NULL;
}

static void begin_pending(const struct current_event *ev, struct file *file)
{
	struct conversation *conversation = file->conversation;

	stop_pending(file);
	g_queue_push_tail(pending_of(ev->machine), file);
	conversation->pending = pending_of(ev->machine)->tail;
	conversation->ports.peer = ports_in(ev).peer;
	conversation->socket_address = get_int(ev, SOCKET, 0);
	conversation->tried_at = ev->ts;
}

static void on_state(const struct current_event *ev)
{
	enum tcp_state state = read_tcp_state(ev->event, get_field(ev, STATE));

	if (state == TCP_STATE_SYN_SENT && socket_in_use(ev))
		begin_pending(ev, socket_in_use(ev));
	if (read_tcp_state(ev->event, get_field(ev, OLD_STATE)) != TCP_STATE_SYN_SENT)
		return;

	struct file *file = find_pending(ev, false);

	if (!file)
		return;
	stop_pending(file);
	set_ports(file, ports_in(ev));
	conversation_ends(ev->model, file, (uint32_t)file->conversation->request.head.thread);
}

static void on_resend(const struct current_event *ev)
{
	struct file *file = read_tcp_state(ev->event, get_field(ev, STATE)) == TCP_STATE_SYN_SENT
				    ? find_pending(ev, true)
				    : NULL;

	if (!file)
		return;
	connections_resend_syn(ev,
			       (struct connection_end){
				       ports_in(ev).local, .sent_at = file->conversation->tried_at,
				       .thread = (uint32_t)file->conversation->request.head.thread,
				       .service = (uint32_t)conversation_service(ev->model, file),
				       .side = SIDE_CLIENT },
			       ports_in(ev));
	file->conversation->tried_at = ev->ts;
}

/* LTTng gives the client's address if the server asks for it, and the SYN has told the rest. */
static void on_accept(const struct current_event *ev)
{
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	struct file *file =
		use && syscall_just_ended(ev)->ret >= 0
			? descriptor_get(ev->model, descriptors_of(ev->model, ev->thread), use->fd)
			: NULL;
	struct conversation *conversation = conversation_of(file);

	if (!conversation)
		return;
	conversation->accepted_at = ev->ts;
	conversation->acceptor = thread_id(ev->thread);

	struct ports ports = { listeners_port_for(ev->machine, syscall_peer_port(ev->event)),
			       syscall_peer_port(ev->event) };

	if (ports.local) {
		set_ports(file, ports);
		conversation_ends(ev->model, file, thread_id(ev->thread));
	}
}

static void on_close(struct model *model G_GNUC_UNUSED, struct file *file)
{
	if (file->conversation)
		stop_pending(file);
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_queue_clear(pending_of(machine));
}

static const struct handler handlers[] = {
	{ "net:net_dev_queue", NULL, on_packet_out },
	{ "tcp:tcp_rcv_space_adjust", port_fields, on_receive },
	{ "sock:inet_sock_set_state", state_fields, on_state },
	{ "tcp:tcp_retransmit_skb", state_fields, on_resend },
	{ "syscalls:sys_exit", NULL, on_accept, "accept accept4" },
	{ 0 },
};

struct tracker conversations_tracker = {
	handlers, { .machine = sizeof(GQueue) }, .file_closes = on_close, .clear_machine = clear
};
