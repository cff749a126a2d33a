#include "model/net/sockets.h"

#include "model/counters.h"

#include "model/net/links.h"
#include <arpa/inet.h>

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
enum {
	TCP_SYN = 0x02,
	TCP_ACK = 0x10,
	LONGEST_SYN = 128
};

static const char *kind_name(int64_t family, int64_t type)
{
	if (family == FAMILY_INET || family == FAMILY_INET6)
		return type == TYPE_STREAM ? "tcp" : type == TYPE_DATAGRAM ? "udp" : "ip";
	if (family == FAMILY_UNIX || family == FAMILY_NETLINK)
		return family == FAMILY_UNIX ? "unix" : "netlink";
	return family == FAMILY_PACKET ? "packet" : "other";
}

/* "10.0.0.1:80" or "[::1]:80", for the caller to free. NULL if there is no address. */
static char *endpoint(struct field_value address, int64_t port)
{
	uint8_t bytes[16];
	char text[INET6_ADDRSTRLEN];

	if (!address.field || !field_is_int_array(address.field))
		return NULL;
	const struct field *element = field_child(address.field, 0);
	size_t len = (size_t)field_elements(address.field, &address.at) * element->size;

	if ((len != 4 && len != sizeof bytes) || element->size > 2)
		return NULL;
	for (size_t i = 0; i < len; i++)
		bytes[i] = address.at[element->size == 2 ? i ^ 1 : i];
	inet_ntop(len == 4 ? AF_INET : AF_INET6, bytes, text, sizeof text);
	return g_strdup_printf(len == 4 ? "%s:%" PRId64 : "[%s]:%" PRId64, text, port);
}

static char *peer_of(const struct event *event, const struct file_call *how)
{
	char *peer = NULL;

	for (size_t i = 0; how && i < G_N_ELEMENTS(how->address) && !peer; i++)
		if (how->address[i])
			peer = endpoint((struct field_value){ how->address[i],
							      event_at(event, how->address[i]) },
					event_int(event, how->port, 0));
	return peer;
}

static struct socket_record *record_of(const struct current_event *ev, struct file *file,
				       int64_t fd)
{
	if (!file->socket) {
		file->socket = g_new0(struct socket_record, 1);
		file->socket->head = (struct head){ ev->ts, 0, thread_id(ev->thread), 0 };
		file->socket->fd = fd;
	}
	return file->socket;
}

static void name_socket(const struct current_event *ev, struct file *file, const char *direction,
			const char *peer)
{
	const char *kind = file->socket_kind;

	file->socket->kind = writer_string(ev->model->writer, kind);
	file->socket->peer = writer_string(ev->model->writer, peer);
	file_set_path(
		ev->model, file,
		g_strjoin(" ", kind ? kind : "ip", "socket", peer ? direction : NULL, peer, NULL));
}

static struct file *create(const struct current_event *ev, const char *kind, int64_t fd)
{
	struct file *file = file_new(ev->machine, FILE_SOCKET);

	file->socket_kind = kind;
	record_of(ev, file, fd);
	return file;
}

struct file *sockets_new(const struct current_event *ev, const struct file_use *use, int64_t fd)
{
	struct file *file = create(ev, kind_name(use->command, use->flags & TYPE_MASK), fd);

	name_socket(ev, file, NULL, NULL);
	return file;
}

static struct opening_packet *opening_for(const struct current_event *ev, uint64_t peer)
{
	return &ev->machine->openings[peer % G_N_ELEMENTS(ev->machine->openings)];
}

struct file *sockets_accept(const struct current_event *ev, const struct file_use *use, int64_t fd)
{
	const struct file_call *how = ev->binding->file_call;
	const char *kind = use->file ? use->file->socket_kind : NULL;
	struct file *file = create(
		ev,
		kind ? kind
		     : kind_name(event_int(ev->event, how ? how->family : NULL, 0), TYPE_STREAM),
		fd);
	g_autofree char *peer = peer_of(ev->event, how);
	uint64_t hash = peer ? hash_bytes(0, peer, strlen(peer)) : 0;

	name_socket(ev, file, "from", peer);
	if (peer)
		links_on_accept(ev, file, peer);
	if (peer && opening_for(ev, hash)->peer == hash)
		file->socket->local = opening_for(ev, hash)->local;
	if (use->file && use->file->socket && !use->file->socket->local)
		use->file->socket->local = file->socket->local;
	return file;
}

void sockets_connect(const struct current_event *ev, const struct file_call *how,
		     struct file_use *use)
{
	g_autofree char *peer = peer_of(ev->event, how);

	if (!peer || !use->file || (use->file->path && use->file->type != FILE_SOCKET))
		return;
	use->file->type = FILE_SOCKET;
	record_of(ev, use->file, use->fd);
	name_socket(ev, use->file, "to", peer);
	use->name = use->file->name;
}

static void count_bytes(const struct current_event *ev, bool is_sent, int64_t bytes)
{
	struct counter **counter = &ev->machine->throughput[is_sent];

	if (!*counter)
		*counter = counter_new(ev->model, ev->machine, COUNTER_BYTES,
				       is_sent ? "net out" : "net in");
	counter_add(ev->model, *counter, ev->ts, bytes);
}

void sockets_count(const struct current_event *ev, struct file *file,
		   const struct syscall_record *call)
{
	struct socket_record *socket = record_of(ev, file, call->fd);

	socket->blocked += MAX(call->blocked, 0);
	if (call->ret <= 0 || call->op == OP_OTHER)
		return;
	int64_t *total = call->op == OP_WRITE ? &socket->sent : &socket->received;

	*total = wrapping_add(*total, call->ret);
	if (socket->peer && !ev->machine->declares[EVENT_PACKET_OUT])
		count_bytes(ev, call->op == OP_WRITE, call->ret);
}

static int64_t nested_int(const struct event *event, const char *name)
{
	struct field_value value = event_search(event, name);

	return value.field && field_is_int(value.field) ? field_int(value.field, value.at) : 0;
}

static char *packet_end(const struct event *event, const char *address, const char *port)
{
	return endpoint(event_search(event, address), nested_int(event, port));
}

void sockets_on_packet_in(const struct current_event *ev)
{
	int64_t len = get_int(ev, F_SIZE, 0);

	if (len)
		count_bytes(ev, false, len);
	if (len > LONGEST_SYN || (nested_int(ev->event, "flags") & (TCP_SYN | TCP_ACK)) != TCP_SYN)
		return;
	g_autofree char *peer = packet_end(ev->event, "saddr", "source_port");
	g_autofree char *local = packet_end(ev->event, "daddr", "dest_port");

	if (peer && local) {
		uint64_t hash = hash_bytes(0, peer, strlen(peer));

		*opening_for(ev, hash) =
			(struct opening_packet){ hash, writer_string(ev->model->writer, local) };
	}
}

void sockets_on_packet_out(const struct current_event *ev)
{
	struct file *file =
		is_task(ev->thread) && ev->thread->in_call && !(ev->cpu && ev->cpu->depth)
			? ev->thread->call.use.file
			: NULL;

	if (get_int(ev, F_SIZE, 0))
		count_bytes(ev, true, get_int(ev, F_SIZE, 0));
	if (!file || !file->socket || file->socket->local)
		return;
	g_autofree char *local = packet_end(ev->event, "saddr", "source_port");
	g_autofree char *peer = packet_end(ev->event, "daddr", "dest_port");

	if (!local || !peer ||
	    (file->socket->peer && file->socket->peer != writer_string(ev->model->writer, peer)))
		return;
	file->socket->local = writer_string(ev->model->writer, local);
	if (ev->thread->call.use.how->effect == DOES_CONNECT)
		links_on_connect(ev, file, local);
	if (!file->socket->peer)
		name_socket(ev, file, "with", peer);
}
