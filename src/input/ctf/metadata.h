/* What a CTF trace's metadata says, in one form for CTF 1.8 (tsdl.c) and CTF 2 (fragments.c). */
#pragma once

#include "event/field.h"

#define METADATA_MAX_SIZE ((size_t)64 << 20)

enum ctf_kind {
	CTF_INT,
	CTF_FLOAT,
	CTF_STRING,
	CTF_STRUCT,
	CTF_ARRAY,
	CTF_SEQUENCE,
	CTF_VARIANT,
	CTF_OPTIONAL /* it has an `element` if its `reference` is true, or within its `labels` */
};

enum ctf_order {
	ORDER_OF_TRACE,
	ORDER_LITTLE,
	ORDER_BIG
};

/* In the order in which they are decoded. */
enum ctf_scope {
	SCOPE_PACKET_HEADER,
	SCOPE_PACKET_CONTEXT,
	SCOPE_EVENT_HEADER,
	SCOPE_COMMON_CONTEXT,
	SCOPE_EVENT_CONTEXT,
	SCOPE_PAYLOAD,
	SCOPE_COUNT,
	SCOPE_RELATIVE = SCOPE_COUNT,
};

/* What an integer in a header means. */
enum ctf_role {
	ROLE_NONE,
	ROLE_MAGIC,
	ROLE_STREAM_CLASS,
	ROLE_STREAM_INSTANCE,
	ROLE_PACKET_SIZE,
	ROLE_CONTENT_SIZE,
	ROLE_CLOCK,
	ROLE_END_CLOCK,
	ROLE_DISCARDED,
	ROLE_SEQUENCE,
	ROLE_CPU,
	ROLE_EVENT_CLASS,
	ROLE_COUNT,
};

/* Names the field that holds a sequence's length or a variant's choice. */
struct ctf_reference {
	enum ctf_scope scope;
	char **path;
	unsigned outward; /* how many structures to leave before a relative path starts */
};

struct ctf_member {
	const char *name;
	const struct ctf_type *type;
	GArray *ranges; /* of struct field_label: the values that choose it; NULL to match by name
			 */
};

/* Types are shared between the places that use them, and belong to the metadata. */
struct ctf_type {
	enum ctf_kind kind;
	uint32_t bits, align;
	enum ctf_order order;
	enum ctf_role role;
	bool is_signed, is_char, hex;
	bool is_boolean, is_varint;
	const char *clock;
	GArray *labels;  /* of struct field_label, or NULL */
	GArray *members; /* of struct ctf_member */
	const struct ctf_type *element;
	uint64_t length;
	struct ctf_reference reference;
};

struct ctf_clock {
	const char *name, *uuid;
	uint64_t frequency;
	int64_t offset_seconds, offset_cycles;
};

struct ctf_event {
	uint64_t id, stream;
	bool names_stream;
	const char *name;
	const struct ctf_type *context, *payload;
};

struct ctf_stream {
	uint64_t id;
	const char *clock;
	const struct ctf_type *packet_context, *event_header, *event_context;
};

struct metadata {
	int version; /* 1 or 2. Version 1 gives roles by name, and escapes names with "_". */
	const char *uuid;
	enum ctf_order order;
	const struct ctf_type *packet_header;
	GHashTable *environment;
	GArray *clocks, *streams, *events;
	bool cut_short;   /* it ended inside a declaration, which was left out */
	size_t whole_len; /* if so, how much text comes before that declaration */

	GStringChunk *strings;
	GPtrArray *types, *arrays, *paths;
	GPtrArray *member_lists; /* a copy of a type shares its list */
};

struct metadata *metadata_new(int version);
void metadata_free(struct metadata *metadata);

/* Frees what only compiling a plan needs: streams, events, and types' members and references. */
void metadata_drop_declarations(struct metadata *metadata);

/* For the parsers: things that live as long as the metadata. */
struct ctf_type *metadata_type(struct metadata *metadata, enum ctf_kind kind);
GArray *metadata_array(struct metadata *metadata, size_t element_size);
char *metadata_string(struct metadata *metadata, const char *text);
char **metadata_take_path(struct metadata *metadata, char **path);

/* An array or sequence of bytes, as CTF 2 has for blobs and for strings with a length. */
struct ctf_type *metadata_bytes(struct metadata *metadata, enum ctf_kind kind, bool is_text);

static inline bool is_alignment(uint64_t bits)
{
	return bits && bits <= 1 << 16 && !(bits & (bits - 1));
}

/* The text of a metadata file, out of its packets if it has any. Sets *cut if they end early. */
GString *metadata_read(const char *path, bool *cut, GError **error);

static inline bool metadata_is_ctf2(const GString *text)
{
	return text->str[0] == '\x1e';
}

/* Fails with ERROR_LIMIT past a limit, and with ERROR_UNSUPPORTED for anything not understood. */
struct metadata *metadata_parse(const GString *text, GError **error);
bool tsdl_parse(struct metadata *metadata, const char *text, size_t len, GError **error);
bool fragments_parse(struct metadata *metadata, const char *text, size_t len, GError **error);

/* 16 bytes in the usual form, for the caller to free. */
char *uuid_text(const uint8_t *bytes);

bool fail_too_deep(GError **error);
