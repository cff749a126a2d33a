/* CTF 2 metadata: JSON fragments, each after a record separator. */
#include "base/error.h"
#include "input/ctf/metadata.h"

#ifdef HAVE_JSON_C

#include "base/json.h"
#include "base/words.h"

#define SEPARATOR '\x1e'

/* Each level of fields nests three levels of JSON: the member list, the member and its class. */
#define MAX_JSON_DEPTH (3 * FIELD_MAX_DEPTH + 8)

struct reader {
	struct metadata *metadata;
	GHashTable *aliases;
	GError **error;
};

static const struct ctf_type *read_type(struct reader *reader, json_object *class);

static const char *as_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static const char *kept_text(struct reader *reader, json_object *object, const char *name)
{
	return metadata_string(reader->metadata, as_text(json_member(object, name)));
}

/* The 64 bits of a JSON integer, whether it is signed or unsigned. */
static int64_t as_number(json_object *value)
{
	int64_t number = json_object_get_int64(value);

	return number == INT64_MAX ? (int64_t)json_object_get_uint64(value) : number;
}

static uint64_t number(json_object *object, const char *name, uint64_t absent)
{
	json_object *value = json_member(object, name);

	return value ? (uint64_t)as_number(value) : absent;
}

static size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static void *unsupported(struct reader *reader, const char *what, const char *which)
{
	fail(reader->error, ERROR_UNSUPPORTED, "unsupported %s '%.60s'", what, which ? which : "");
	return NULL;
}

static bool read_alignment(struct reader *reader, json_object *class, const char *name,
			   struct ctf_type *type)
{
	uint64_t bits = number(class, name, 1);

	type->align = (uint32_t)bits;
	return is_alignment(bits) || unsupported(reader, "value of", name);
}

static void read_ranges(json_object *ranges, char *name, GArray *labels)
{
	for (size_t i = 0; i < length_of(ranges); i++) {
		json_object *range = json_object_array_get_idx(ranges, i);

		if (length_of(range) != 2)
			continue;
		struct field_label label = { .low = as_number(json_object_array_get_idx(range, 0)),
					     .high = as_number(
						     json_object_array_get_idx(range, 1)) };

		label.name = name;
		g_array_append_val(labels, label);
	}
}

static GArray *read_mappings(struct reader *reader, json_object *mappings)
{
	if (!json_object_is_type(mappings, json_type_object))
		return NULL;
	GArray *labels = metadata_array(reader->metadata, sizeof(struct field_label));
	struct json_object_iter entry;

	json_object_object_foreachC(mappings, entry)
		read_ranges(entry.val, metadata_string(reader->metadata, entry.key), labels);
	return labels;
}

static enum ctf_role read_role(json_object *roles)
{
	static const char *const names[ROLE_COUNT] = {
		[ROLE_MAGIC] = "packet-magic-number",
		[ROLE_STREAM_CLASS] = "data-stream-class-id",
		[ROLE_STREAM_INSTANCE] = "data-stream-id",
		[ROLE_PACKET_SIZE] = "packet-total-length",
		[ROLE_CONTENT_SIZE] = "packet-content-length",
		[ROLE_CLOCK] = "default-clock-timestamp",
		[ROLE_END_CLOCK] = "packet-end-default-clock-timestamp",
		[ROLE_DISCARDED] = "discarded-event-record-counter-snapshot",
		[ROLE_SEQUENCE] = "packet-sequence-number",
		[ROLE_EVENT_CLASS] = "event-record-class-id",
	};
	const char *name = length_of(roles) ? as_text(json_object_array_get_idx(roles, 0)) : NULL;

	for (enum ctf_role role = 0; name && role < ROLE_COUNT; role++)
		if (g_strcmp0(names[role], name) == 0)
			return role;
	return ROLE_NONE;
}

static struct ctf_type *read_scalar(struct reader *reader, json_object *class, enum ctf_kind kind,
				    bool is_signed)
{
	struct ctf_type *type = metadata_type(reader->metadata, kind);
	bool is_big = g_strcmp0(as_text(json_member(class, "byte-order")), "big-endian") == 0;
	const char *bit_order = as_text(json_member(class, "bit-order"));

	if (bit_order && !g_str_equal(bit_order, is_big ? "last-to-first" : "first-to-last"))
		return unsupported(reader, "bit order", bit_order);
	if (length_of(json_member(class, "roles")) > 1)
		return unsupported(reader, "number of", "roles");
	type->bits = (uint32_t)MIN(number(class, "length", 0), 1024);
	type->order = is_big ? ORDER_BIG : ORDER_LITTLE;
	type->is_signed = is_signed;
	type->hex = number(class, "preferred-display-base", 10) == 16;
	type->labels = read_mappings(reader, json_member(class, "mappings"));
	type->role = read_role(json_member(class, "roles"));
	return read_alignment(reader, class, "alignment", type) ? type : NULL;
}

static bool read_location(struct reader *reader, json_object *location, struct ctf_reference *out)
{
	static const char *const origins[SCOPE_COUNT] = {
		"packet-header",
		"packet-context",
		"event-record-header",
		"event-record-common-context",
		"event-record-specific-context",
		"event-record-payload",
	};
	const char *origin = as_text(json_member(location, "origin"));
	json_object *path = json_member(location, "path");
	size_t len = length_of(path), kept = 0;

	for (out->scope = 0; out->scope < SCOPE_COUNT; out->scope++)
		if (g_strcmp0(origin, origins[out->scope]) == 0)
			break;
	out->path = metadata_take_path(reader->metadata, g_new0(char *, len + 1));
	for (size_t i = 0; i < len; i++) {
		const char *name = as_text(json_object_array_get_idx(path, i));

		/* In a field's location, a null element means the parent structure. */
		if (!name && kept)
			return unsupported(reader, "field location after", out->path[kept - 1]);
		out->outward += !name;
		if (name)
			out->path[kept++] = g_strdup(name);
	}
	return kept || unsupported(reader, "field location", origin);
}

static bool read_members(struct reader *reader, json_object *list, struct ctf_type *type)
{
	for (size_t i = 0; i < length_of(list); i++) {
		json_object *item = json_object_array_get_idx(list, i);
		const char *name = kept_text(reader, item, "name");
		struct ctf_member added = { name ? name : "",
					    read_type(reader, json_member(item, "field-class")),
					    NULL };

		if (!added.type)
			return false;
		if (type->kind == CTF_VARIANT) {
			added.ranges = metadata_array(reader->metadata, sizeof(struct field_label));
			read_ranges(json_member(item, "selector-field-ranges"), NULL, added.ranges);
		}
		g_array_append_val(type->members, added);
	}
	return true;
}

static struct ctf_type *read_compound(struct reader *reader, json_object *class, enum ctf_kind kind)
{
	struct ctf_type *type = metadata_type(reader->metadata, kind);
	bool good = kind == CTF_STRUCT
			    ? read_alignment(reader, class, "minimum-alignment", type)
			    : read_location(reader, json_member(class, "selector-field-location"),
					    &type->reference);
	json_object *list = json_member(class, kind == CTF_STRUCT ? "member-classes" : "options");

	return good && read_members(reader, list, type) ? type : NULL;
}

/* Arrays, and strings and blobs with a length. */
static struct ctf_type *read_repeated(struct reader *reader, json_object *class, const char *name)
{
	enum ctf_kind kind = g_str_has_prefix(name, "static-") ? CTF_ARRAY : CTF_SEQUENCE;
	struct ctf_type *type =
		metadata_bytes(reader->metadata, kind, g_str_has_suffix(name, "-string"));

	type->length = number(class, "length", 0);
	if (g_str_has_suffix(name, "-array"))
		type->element = read_type(reader, json_member(class, "element-field-class"));
	if (!type->element || !read_alignment(reader, class, "minimum-alignment", type))
		return NULL;
	if (kind == CTF_SEQUENCE &&
	    !read_location(reader, json_member(class, "length-field-location"), &type->reference))
		return NULL;
	return type;
}

static struct ctf_type *read_boolean(struct reader *reader, json_object *class)
{
	struct ctf_type *type = read_scalar(reader, class, CTF_INT, false);

	if (type)
		type->is_boolean = true;
	return type;
}

static struct ctf_type *read_varint(struct reader *reader, json_object *class, bool is_signed)
{
	struct ctf_type *type = read_scalar(reader, class, CTF_INT, is_signed);

	if (type) {
		type->is_varint = true;
		type->bits = 64;
		type->align = 8;
	}
	return type;
}

static struct ctf_type *read_optional(struct reader *reader, json_object *class)
{
	struct ctf_type *type = metadata_type(reader->metadata, CTF_OPTIONAL);
	json_object *ranges = json_member(class, "selector-field-ranges");

	type->align = 1;
	if (ranges) {
		type->labels = metadata_array(reader->metadata, sizeof(struct field_label));
		read_ranges(ranges, NULL, type->labels);
	}
	type->element = read_type(reader, json_member(class, "field-class"));
	return type->element && read_location(reader, json_member(class, "selector-field-location"),
					      &type->reference)
		       ? type
		       : NULL;
}

static const struct ctf_type *read_type(struct reader *reader, json_object *class)
{
	const char *alias = as_text(class);
	const char *name = as_text(json_member(class, "type"));
	const char *encoding = as_text(json_member(class, "encoding"));

	if (alias && g_hash_table_contains(reader->aliases, alias))
		return g_hash_table_lookup(reader->aliases, alias);
	if (!name)
		return unsupported(reader, "field class", alias);
	if (encoding && !g_str_equal(encoding, "utf-8"))
		return unsupported(reader, "encoding", encoding);
	if (g_str_equal(name, "fixed-length-boolean"))
		return read_boolean(reader, class);
	if (has_word("variable-length-unsigned-integer variable-length-signed-integer",
		     slice_of(name)))
		return read_varint(reader, class, !strstr(name, "unsigned"));
	if (g_str_equal(name, "optional"))
		return read_optional(reader, class);
	if (has_word("fixed-length-unsigned-integer fixed-length-bit-array fixed-length-bit-map",
		     slice_of(name)))
		return read_scalar(reader, class, CTF_INT, false);
	if (g_str_equal(name, "fixed-length-signed-integer"))
		return read_scalar(reader, class, CTF_INT, true);
	if (g_str_equal(name, "fixed-length-floating-point-number"))
		return read_scalar(reader, class, CTF_FLOAT, false);
	if (g_str_equal(name, "null-terminated-string"))
		return metadata_type(reader->metadata, CTF_STRING);
	if (g_str_equal(name, "structure"))
		return read_compound(reader, class, CTF_STRUCT);
	if (g_str_equal(name, "variant"))
		return read_compound(reader, class, CTF_VARIANT);
	if (g_str_has_prefix(name, "static-length-") || g_str_has_prefix(name, "dynamic-length-"))
		return read_repeated(reader, class, name);
	return unsupported(reader, "field class", name);
}

static const struct ctf_type *read_scope(struct reader *reader, json_object *fragment,
					 const char *name)
{
	json_object *class = json_member(fragment, name);

	return class ? read_type(reader, class) : NULL;
}

static void add_preamble(struct reader *reader, json_object *fragment)
{
	json_object *bytes = json_member(fragment, "uuid");
	uint8_t uuid[16];

	if (json_member(fragment, "extensions"))
		unsupported(reader, "member", "extensions");
	if (length_of(bytes) != 16)
		return;
	for (size_t i = 0; i < sizeof uuid; i++)
		uuid[i] = (uint8_t)as_number(json_object_array_get_idx(bytes, i));
	g_autofree char *text = uuid_text(uuid);

	reader->metadata->uuid = metadata_string(reader->metadata, text);
}

static void add_alias(struct reader *reader, json_object *fragment)
{
	const char *name = kept_text(reader, fragment, "name");
	const struct ctf_type *type = read_scope(reader, fragment, "field-class");

	if (name && type)
		g_hash_table_insert(reader->aliases, (char *)name, (void *)type);
}

static void add_trace(struct reader *reader, json_object *fragment)
{
	struct metadata *metadata = reader->metadata;
	json_object *environment = json_member(fragment, "environment");
	struct json_object_iter entry;

	metadata->packet_header = read_scope(reader, fragment, "packet-header-field-class");
	if (!json_object_is_type(environment, json_type_object))
		return;
	json_object_object_foreachC(environment, entry)
		g_hash_table_insert(metadata->environment, metadata_string(metadata, entry.key),
				    metadata_string(metadata, json_object_get_string(entry.val)));
}

static void add_clock(struct reader *reader, json_object *fragment)
{
	json_object *offset = json_member(fragment, "offset-from-origin");
	struct ctf_clock clock = {
		.name = kept_text(reader, fragment, "id"),
		.uuid = kept_text(reader, fragment, "uid"),
		.frequency = number(fragment, "frequency", 0),
		.offset_seconds = (int64_t)number(offset, "seconds", 0),
		.offset_cycles = (int64_t)number(offset, "cycles", 0),
	};

	if (!clock.name || json_member(fragment, "offset"))
		unsupported(reader, "form of", "clock-class");
	g_array_append_val(reader->metadata->clocks, clock);
}

static void add_stream(struct reader *reader, json_object *fragment)
{
	struct ctf_stream stream = {
		.id = number(fragment, "id", 0),
		.clock = kept_text(reader, fragment, "default-clock-class-id"),
		.packet_context = read_scope(reader, fragment, "packet-context-field-class"),
		.event_header = read_scope(reader, fragment, "event-record-header-field-class"),
		.event_context =
			read_scope(reader, fragment, "event-record-common-context-field-class"),
	};

	g_array_append_val(reader->metadata->streams, stream);
}

static void add_event(struct reader *reader, json_object *fragment)
{
	struct ctf_event event = {
		.id = number(fragment, "id", 0),
		.stream = number(fragment, "data-stream-class-id", 0),
		.names_stream = true,
		.name = kept_text(reader, fragment, "name"),
		.context = read_scope(reader, fragment, "specific-context-field-class"),
		.payload = read_scope(reader, fragment, "payload-field-class"),
	};

	g_array_append_val(reader->metadata->events, event);
}

static void add_fragment(struct reader *reader, json_object *fragment)
{
	static const struct {
		const char *type;
		void (*add)(struct reader *reader, json_object *fragment);
	} kinds[] = {
		{ "event-record-class", add_event }, { "preamble", add_preamble },
		{ "field-class-alias", add_alias },  { "trace-class", add_trace },
		{ "clock-class", add_clock },        { "data-stream-class", add_stream },
	};
	const char *type = as_text(json_member(fragment, "type"));

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_strcmp0(type, kinds[i].type) == 0) {
			kinds[i].add(reader, fragment);
			return;
		}
	unsupported(reader, "fragment", type);
}

static void read_fragment(struct reader *reader, json_tokener *tokener, const char *text,
			  size_t len, bool is_last)
{
	json_tokener_reset(tokener);
	json_object *fragment = json_tokener_parse_ex(tokener, text, (int)len);
	enum json_tokener_error status = json_tokener_get_error(tokener);

	if (fragment)
		add_fragment(reader, fragment);
	else if (status == json_tokener_error_depth)
		fail_too_deep(reader->error);
	else if (status == json_tokener_continue && is_last && reader->metadata->events->len)
		reader->metadata->cut_short = true;
	else
		fail(reader->error, ERROR_UNSUPPORTED, "a fragment is not valid JSON: %s",
		     json_tokener_error_desc(status));
	json_object_put(fragment);
}

bool fragments_parse(struct metadata *metadata, const char *text, size_t len, GError **error)
{
	g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
	GError *cause = NULL;
	struct reader reader = { metadata, aliases, &cause };
	json_tokener *tokener = json_tokener_new_ex(MAX_JSON_DEPTH);

	for (const char *at = text, *end = text + len; at < end && !cause;) {
		const char *next = memchr(at, SEPARATOR, (size_t)(end - at));
		size_t size = (size_t)((next ? next : end) - at);

		metadata->whole_len = at > text ? (size_t)(at - text) - 1 : 0;
		if (size)
			read_fragment(&reader, tokener, at, size, !next);
		at = next ? next + 1 : end;
	}
	json_tokener_free(tokener);
	if (!cause)
		return true;
	g_propagate_error(error, cause);
	return false;
}

#else

bool fragments_parse(struct metadata *metadata G_GNUC_UNUSED, const char *text G_GNUC_UNUSED,
		     size_t len G_GNUC_UNUSED, GError **error)
{
	return fail(error, ERROR_UNSUPPORTED,
		    "this ttop was built without json-c, which CTF 2 needs");
}

#endif
