#include "dialect/packets.h"

#include <arpa/inet.h>

/* A segment that is merged with later ones keeps these flags, and takes the rest from the last. */
#define KEPT_FLAGS 0x07

#define HEADER_WORD 4

enum header_field {
	HEADER_WORDS,
	TOTAL_LENGTH,
	PAYLOAD_LENGTH,
	SOURCE,
	DESTINATION,
	SOURCE_PORT,
	DESTINATION_PORT,
	SEQUENCE,
	TCP_WORDS,
	FLAGS,
	HEADER_FIELDS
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

static void read_header_field(const struct field *field, const uint8_t *at, const uint8_t *end,
			      uint64_t values[HEADER_FIELDS])
{
	static const char *const names[HEADER_FIELDS] = { "ihl",       "tot_len", "payload_len",
							  "saddr",     "daddr",   "source_port",
							  "dest_port", "seq",     "data_offset",
							  "flags" };

	for (size_t i = 0; i < HEADER_FIELDS; i++)
		if (field->name[0] == names[i][0] && g_str_equal(field->name, names[i])) {
			values[i] = field_is_int(field) ? (uint64_t)field_int(field, at)
							: hash_bytes(0, at, (size_t)(end - at));
			return;
		}
}

/* One walk for all fields, since this is done for every packet. Returns the field's end. */
static const uint8_t *read_headers(const struct field *field, const uint8_t *at, const uint8_t *end,
				   uint64_t values[HEADER_FIELDS])
{
	if (field->kind == FIELD_VARIANT)
		return read_headers(field_child(field, load_le32(at)), at + sizeof(uint32_t), end,
				    values);
	if (field->kind == FIELD_STRUCT) {
		for (guint i = 0; i < field->children->len; i++)
			at = read_headers(field_child(field, i), at, end, values);
		return at;
	}
	end = field->variable ? field_end(field, at, end) : at + field->size;
	read_header_field(field, at, end, values);
	return end;
}

/* A packet that is too large for its header's length has 0 there. */
bool packet_segment(const struct event *event, struct segment *segment)
{
	uint64_t values[HEADER_FIELDS] = { 0 };

	read_headers(event->class->layout, event->data, event->data + event->size, values);

	uint64_t length = values[TOTAL_LENGTH] + values[PAYLOAD_LENGTH],
		 headers = (values[HEADER_WORDS] + values[TCP_WORDS]) * HEADER_WORD;

	*segment = (struct segment){ (uint16_t)values[SOURCE_PORT],
				     (uint16_t)values[DESTINATION_PORT],
				     values[SOURCE] + values[DESTINATION],
				     (uint32_t)values[SEQUENCE],
				     length >= headers ? (uint32_t)(length - headers) : UINT16_MAX,
				     (unsigned)values[FLAGS] };
	return values[TCP_WORDS] && values[SOURCE];
}

bool packet_opens_connection(const struct event *event)
{
	return (nested_int(event, "flags") & (TCP_SYN | TCP_ACK)) == TCP_SYN;
}

char *format_endpoint(const uint8_t *address, size_t len, int64_t port)
{
	char text[INET6_ADDRSTRLEN];

	inet_ntop(len == sizeof(struct in_addr) ? AF_INET : AF_INET6, address, text, sizeof text);
	return g_strdup_printf(len == sizeof(struct in_addr) ? "%s:%" PRId64 : "[%s]:%" PRId64,
			       text, port);
}

static char *endpoint(struct field_value address, int64_t port)
{
	uint8_t bytes[16];

	if (!address.field || !field_is_int_array(address.field))
		return NULL;
	const struct field *element = field_child(address.field, 0);
	size_t len = (size_t)field_elements(address.field, &address.at) * element->size;

	if ((len != 4 && len != sizeof bytes) || element->size > 2)
		return NULL;
	for (size_t i = 0; i < len; i++)
		bytes[i] = address.at[element->size == 2 ? i ^ 1 : i];
	return format_endpoint(bytes, len, port);
}

char *packet_source(const struct event *event)
{
	return endpoint(event_search(event, "saddr"), nested_int(event, "source_port"));
}

char *packet_destination(const struct event *event)
{
	return endpoint(event_search(event, "daddr"), nested_int(event, "dest_port"));
}

uint16_t syscall_peer_port(const struct event *event)
{
	return (uint16_t)nested_int(event, event_search(event, "dport").field ? "dport" : "sport");
}

/* The bytes of a struct sockaddr_in or sockaddr_in6, as ttop's recorder saves them. */
static char *sockaddr_text(const struct event *event, struct field_value bytes)
{
	enum {
		PORT_AT = 2,
		INET_AT = 4,
		INET6_AT = 8,
		LINUX_AF_INET = 2
	};
	bool is_inet = nested_int(event, "family") == LINUX_AF_INET;

	if (!field_is_int_array(bytes.field) ||
	    field_elements(bytes.field, &bytes.at) < INET6_AT + sizeof(struct in6_addr))
		return NULL;
	return format_endpoint(bytes.at + (is_inet ? INET_AT : INET6_AT),
			       is_inet ? sizeof(struct in_addr) : sizeof(struct in6_addr),
			       bytes.at[PORT_AT] << CHAR_BIT | bytes.at[PORT_AT + 1]);
}

char *socket_endpoint(const struct event *event, bool is_peer)
{
	int64_t port = nested_int(event, is_peer ? "dport" : "sport");

	/* For IPv6 the kernel leaves the IPv4 address empty, or puts a marker in it. */
	if (nested_int(event, "family") == AF_INET6)
		return endpoint(event_search(event, is_peer ? "daddr_v6" : "saddr_v6"), port);
	return endpoint(event_search(event, is_peer ? "daddr" : "saddr"), port);
}

char *syscall_peer(const struct event *event)
{
	const struct field *text = event_class_field(event->class, "peer");

	if (text && field_is_text(text))
		return slice_dup(event_text(event, text));
	if (event_search(event, "sockaddr").field)
		return sockaddr_text(event, event_search(event, "sockaddr"));

	uint16_t port = syscall_peer_port(event);
	char *peer = endpoint(event_search(event, "v4addr"), port);

	return peer ? peer : endpoint(event_search(event, "v6addr"), port);
}
