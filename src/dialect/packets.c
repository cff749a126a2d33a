#include "dialect/packets.h"

#include <arpa/inet.h>

/* A segment that is merged with later ones keeps these flags, and takes the rest from the last. */
#define KEPT_FLAGS 0x07

enum {
	TCP_SYN = 0x02,
	TCP_ACK = 0x10
};

static int64_t nested_int(const struct event *event, const char *name)
{
	struct field_value value = event_search(event, name);

	return value.field && field_is_int(value.field) ? field_int(value.field, value.at) : 0;
}

static uint64_t hash_field(uint64_t hash, const struct event *event, const char *name)
{
	struct field_value value = event_search(event, name);
	const uint8_t *end =
		value.field ? field_end(value.field, value.at, event->data + event->size) : NULL;

	if (end && field_is_int(value.field))
		return hash_step(hash, (uint64_t)field_int(value.field, value.at));
	return end ? hash_bytes(hash, value.at, (size_t)(end - value.at)) : hash;
}

struct packet_keys packet_keys(const struct event *event)
{
	static const char *const ends[] = { "saddr", "daddr", "source_port", "dest_port" };
	uint64_t flow = 0;

	if (!event_search(event, "ack_seq").field)
		return (struct packet_keys){ 0 };
	for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
		flow = hash_field(flow, event, ends[i]);

	/* The old inet_sock events have no addresses, and their flags have their bytes swapped. */
	int64_t flags = nested_int(event, "flags");
	uint64_t segment = hash_step(flow, (uint64_t)(flow ? flags & KEPT_FLAGS : flags));

	segment = hash_field(hash_field(segment, event, "seq"), event, "ack_seq");
	return (struct packet_keys){ segment | 1, flow };
}

bool packet_opens_connection(const struct event *event)
{
	return (nested_int(event, "flags") & (TCP_SYN | TCP_ACK)) == TCP_SYN;
}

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

char *packet_source(const struct event *event)
{
	return endpoint(event_search(event, "saddr"), nested_int(event, "source_port"));
}

char *packet_destination(const struct event *event)
{
	return endpoint(event_search(event, "daddr"), nested_int(event, "dest_port"));
}

char *syscall_peer(const struct event *event)
{
	int64_t port = nested_int(event, event_search(event, "dport").field ? "dport" : "sport");
	char *peer = endpoint(event_search(event, "v4addr"), port);

	return peer ? peer : endpoint(event_search(event, "v6addr"), port);
}
