#include "model/net/sockets.h"

#include "dialect/packets.h"
#include "model/counters.h"
#include "model/io/files.h"
#include "model/net/links.h"
#include "model/sched/syscall.h"

enum {
	FAMILY_UNIX = 1,
	FAMILY_INET = 2,
	FAMILY_INET6 = 10,
	FAMILY_NETLINK = 16,
	FAMILY_PACKET = 17
};
enum {
	TYPE_MASK = 0xf,
	TYPE_STREAM = 1,
	TYPE_DATAGRAM = 2
};
#define LONGEST_SYN 128

/* A connection that is being opened: a hash of the far end, and the near one as a string. */
struct opening_packet {
	uint64_t peer;
	uint32_t local;
};

struct sockets {
	struct counter *throughput[2];
	struct opening_packet openings[1024];
};

enum {
	FAMILY,
	PAIR,
	LENGTH = FAMILY,
	UNIX_PATH = FAMILY
};

enum {
	PID,
	FD,
	IS_ACCEPTED,
	KIND,
	LOCAL,
	PEER
};

static const struct field_spec exit_fields[] = {
	[FAMILY] = { "?family" }, [PAIR] = { "?socket", AS_INTS }, { 0 }
};
static const struct field_spec packet_fields[] = { [LENGTH] = { "?len" }, { 0 } };

static const struct field_spec connect_fields[] = { [UNIX_PATH] = { "?sun_path", AS_TEXT }, { 0 } };
static const struct field_spec dump_fields[] = { [PID] = { "pid" },
						 [FD] = { "fd" },
						 [IS_ACCEPTED] = { "is_accepted" },
						 [KIND] = { "kind", AS_TEXT },
						 [LOCAL] = { "local", AS_TEXT },
						 [PEER] = { "peer", AS_TEXT },
						 { 0 } };

static struct sockets *sockets_of(const struct machine *machine)
{
	return machine_state(machine, &sockets_tracker);
}

static const char *kind_name(int64_t family, int64_t type)
{
	if (family == FAMILY_INET || family == FAMILY_INET6)
		return type == TYPE_STREAM ? "tcp" : type == TYPE_DATAGRAM ? "udp" : "ip";
	if (family == FAMILY_UNIX || family == FAMILY_NETLINK)
		return family == FAMILY_UNIX ? "unix" : "netlink";
	return family == FAMILY_PACKET ? "packet" : "other";
}

static struct socket_record *record_of(const struct current_event *ev, struct file *file,
				       int64_t fd)
{
	if (!file->socket) {
		file->socket = g_new0(struct socket_record, 1);
		file->socket->head = (struct head){ ev->ts, 0, thread_id(ev->thread), 0 };
		file->socket->fd = fd;
		file->socket->kind = writer_string(ev->model->writer, file->socket_kind);
		file->socket->local = file->dumped_local;
		file->socket->peer = file->dumped_peer;
	}
	return file->socket;
}

static char *socket_name(const char *kind, const char *direction, const char *address)
{
	return g_strjoin(" ", kind ? kind : "ip", "socket", address ? direction : NULL, address,
			 NULL);
}

static void name_socket(const struct current_event *ev, struct file *file, const char *direction,
			const char *peer)
{
	file->socket->kind = writer_string(ev->model->writer, file->socket_kind);
	file->socket->peer = writer_string(ev->model->writer, peer);
	file_set_path(ev->model, file, socket_name(file->socket_kind, direction, peer));
}

static struct file *create(const struct current_event *ev, const char *kind, int64_t fd)
{
	struct file *file = file_new(ev->machine, FILE_SOCKET);

	file->socket_kind = kind;
	record_of(ev, file, fd);
	return file;
}

static struct file *open_socket(const struct current_event *ev, const struct file_use *use,
				int64_t fd)
{
	struct file *file = create(ev, kind_name(use->command, use->flags & TYPE_MASK), fd);

	name_socket(ev, file, NULL, NULL);
	return file;
}

static struct opening_packet *opening_for(const struct current_event *ev, uint64_t peer)
{
	return &sockets_of(ev->machine)
			->openings[peer % G_N_ELEMENTS(sockets_of(ev->machine)->openings)];
}

static struct file *accept_socket(const struct current_event *ev, const struct file_use *use,
				  int64_t fd)
{
	const char *kind = use->file ? use->file->socket_kind : NULL;
	struct file *file =
		create(ev, kind ? kind : kind_name(get_int(ev, FAMILY, 0), TYPE_STREAM), fd);
	g_autofree char *peer = syscall_peer(ev->event);
	uint64_t hash = peer ? hash_bytes(0, peer, strlen(peer)) : 0;

	file->side = SIDE_SERVER;
	name_socket(ev, file, "from", peer);
	if (peer)
		links_on_accept(ev, file, peer);
	if (peer && opening_for(ev, hash)->peer == hash)
		file->socket->local = opening_for(ev, hash)->local;
	if (use->file && use->file->socket && !use->file->socket->local)
		use->file->socket->local = file->socket->local;
	return file;
}

static void on_connect(const struct current_event *ev)
{
	struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	g_autofree char *peer = get_text(ev, UNIX_PATH).len ? slice_dup(get_text(ev, UNIX_PATH))
							    : syscall_peer(ev->event);

	if (use && use->file)
		use->file->side = SIDE_CLIENT;
	if (!peer || !use || !use->file || (use->file->path && use->file->type != FILE_SOCKET))
		return;
	use->file->type = FILE_SOCKET;
	record_of(ev, use->file, use->fd);
	name_socket(ev, use->file, "to", peer);
	use->name = use->file->name;
}

/* Only a socket takes these calls, which tells what a descriptor from before the trace is. */
static void on_socket_call(const struct current_event *ev)
{
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;

	if (use && use->file && !use->file->path)
		use->file->type = FILE_SOCKET;
}

/*
 * TCP names the socket as a thread reads from it, which is all that ftrace tells of an accepted
 * one.
 */
static void on_receive(const struct current_event *ev)
{
	const struct file_use *use = acting_thread(ev) ? files_in_use(ev->thread) : NULL;
	struct file *file = use ? use->file : NULL;

	on_socket_call(ev);
	if (!file || !file->socket || file->socket->local)
		return;

	g_autofree char *local = socket_endpoint(ev->event, false);
	g_autofree char *peer = socket_endpoint(ev->event, true);

	file->socket->local = writer_string(ev->model->writer, local);
	file->socket_kind = "tcp";
	if (peer && !file->socket->peer)
		name_socket(ev, file, file->side == SIDE_SERVER ? "from" : "with", peer);
}

static void describe_dumped(const struct current_event *ev, struct file *file)
{
	g_autofree char *local = get_text(ev, LOCAL).len ? slice_dup(get_text(ev, LOCAL)) : NULL;
	g_autofree char *peer = get_text(ev, PEER).len ? slice_dup(get_text(ev, PEER)) : NULL;
	bool is_accepted = get_int(ev, IS_ACCEPTED, 0);

	file->type = FILE_SOCKET;
	file->socket_kind = slice_intern(get_text(ev, KIND));
	file->dumped_local = writer_string(ev->model->writer, local);
	file->dumped_peer = writer_string(ev->model->writer, peer);
	if (is_accepted || peer)
		file->side = is_accepted ? SIDE_SERVER : SIDE_CLIENT;
	file_set_path(ev->model, file,
		      socket_name(file->socket_kind,
				  !peer         ? "at"
				  : is_accepted ? "from"
						: "to",
				  peer ? peer : local));
}

static void on_dump(const struct current_event *ev)
{
	struct descriptors *table =
		descriptors_of_process(ev->model, ev->machine, get_int(ev, PID, 0));

	for (struct file *file =
		     table ? descriptor_from_start(ev->model, table, get_int(ev, FD, -1)) : NULL;
	     file; file = file->same)
		if (!file->path)
			describe_dumped(ev, file);
}

static void count_bytes(const struct current_event *ev, bool is_sent, int64_t bytes)
{
	struct counter **counter = &sockets_of(ev->machine)->throughput[is_sent];

	if (!*counter)
		*counter = counter_new(ev->model, ev->machine, COUNTER_BYTES,
				       is_sent ? "net out" : "net in");
	counter_add(ev->model, *counter, ev->ts, bytes);
}

static void count_call(const struct current_event *ev, struct file *file,
		       const struct syscall_record *call)
{
	struct socket_record *socket = record_of(ev, file, call->fd);

	socket->blocked += MAX(call->blocked, 0);
	if (call->ret <= 0 || call->op == OP_OTHER)
		return;
	int64_t *total = call->op == OP_WRITE ? &socket->sent : &socket->received;

	*total = wrapping_add(*total, call->ret);
	if (socket->peer && !machine_declares(ev->machine, "net:net_dev_queue"))
		count_bytes(ev, call->op == OP_WRITE, call->ret);
}

static void count_transfer(const struct current_event *ev, struct file *file,
			   const struct syscall_record *call)
{
	if (!is_stream(file))
		return;
	if (file->type == FILE_SOCKET)
		count_call(ev, file, call);
	links_on_transfer(ev->model, ev->thread, file, call);
}

static void open_pair(const struct current_event *ev, struct file_use *use)
{
	int64_t first = files_pair_end(ev, use, PAIR, 0), second = files_pair_end(ev, use, PAIR, 1);

	if (second == NONE)
		return;

	struct file *ends[] = { open_socket(ev, use, first), open_socket(ev, use, second) };

	streams_join(ends[1], ends[0]);
	files_install(ev, use, second, ends[1]);
	files_install(ev, use, first, ends[0]);
}

static NEVER_INLINE void note_effect(const struct current_event *ev, struct file_use *use,
				     struct syscall_record call)
{
	if (use->effect == DOES_COPY)
		count_transfer(ev, files_other_side(ev, use, &call), &call);
	else if (use->effect == DOES_SOCKET && call.ret >= 0)
		files_install(ev, use, call.ret, open_socket(ev, use, call.ret));
	else if (use->effect == DOES_ACCEPT && call.ret >= 0)
		files_install(ev, use, call.ret, accept_socket(ev, use, call.ret));
	else if (use->effect == DOES_SOCKET_PAIR && call.ret >= 0)
		open_pair(ev, use);
}

static void on_call_end(const struct current_event *ev)
{
	struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;

	if (!use)
		return;
	if (is_stream(use->file)) {
		files_describe(use, syscall_just_ended(ev));
		count_transfer(ev, use->file, syscall_just_ended(ev));
	}
	if (use->effect == DOES_COPY || use->effect >= DOES_SOCKET)
		note_effect(ev, use, *syscall_just_ended(ev));
}

static void on_packet_in(const struct current_event *ev)
{
	int64_t len = get_int(ev, LENGTH, 0);

	if (len)
		count_bytes(ev, false, len);
	if (len > LONGEST_SYN || !packet_opens_connection(ev->event))
		return;
	g_autofree char *peer = packet_source(ev->event);
	g_autofree char *local = packet_destination(ev->event);

	if (peer && local) {
		uint64_t hash = hash_bytes(0, peer, strlen(peer));

		*opening_for(ev, hash) =
			(struct opening_packet){ hash, writer_string(ev->model->writer, local) };
	}
}

static void on_packet_out(const struct current_event *ev)
{
	const struct file_use *use = acting_thread(ev) ? files_in_use(ev->thread) : NULL;
	struct file *file = use ? use->file : NULL;

	if (get_int(ev, LENGTH, 0))
		count_bytes(ev, true, get_int(ev, LENGTH, 0));
	if (!file || !file->socket || file->socket->local)
		return;
	g_autofree char *local = packet_source(ev->event);
	g_autofree char *peer = packet_destination(ev->event);

	if (!local || !peer ||
	    (file->socket->peer && file->socket->peer != writer_string(ev->model->writer, peer)))
		return;
	file->socket->local = writer_string(ev->model->writer, local);
	if (use->effect == DOES_CONNECT)
		links_on_connect(ev, file, local);
	if (!file->socket->peer)
		name_socket(ev, file, "with", peer);
}

static const struct handler handlers[] = {
	{ "syscalls:sys_enter", connect_fields, on_connect, "connect" },
	{ "ttop:call_address", connect_fields, on_connect },
	{ "ttop:call_unix_address", connect_fields, on_connect },
	{ "state_dump:socket", dump_fields, on_dump },
	{ "syscalls:sys_enter", NULL, on_socket_call, "send sendto sendmsg recv recvfrom recvmsg" },
	{ "tcp:tcp_rcv_space_adjust", NULL, on_receive },
	{ "syscalls:sys_exit", exit_fields, on_call_end },
	{ "net:netif_receive_skb", packet_fields, on_packet_in },
	{ "net:net_dev_queue", packet_fields, on_packet_out },
	{ 0 },
};

struct tracker sockets_tracker = { handlers, { .machine = sizeof(struct sockets) } };
