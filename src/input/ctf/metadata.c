#include "input/ctf/metadata.h"

#include "base/error.h"

#include <sys/stat.h>

#define PACKET_MAGIC 0x75d11d57U

/* Offsets in the header of a metadata packet. */
enum {
	CONTENT_BITS_AT = 24,
	PACKET_BITS_AT = 28,
	SCHEMES_AT = 32,
	MAJOR_AT = 35
};
enum {
	HEADER_SIZE_1 = 37,
	HEADER_SIZE_2 = 44
};

struct metadata *metadata_new(int version)
{
	struct metadata *metadata = g_new0(struct metadata, 1);

	metadata->version = version;
	metadata->environment = g_hash_table_new(g_str_hash, g_str_equal);
	metadata->strings = g_string_chunk_new(512);
	metadata->types = g_ptr_array_new_with_free_func(g_free);
	metadata->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	metadata->member_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	metadata->paths = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	metadata->clocks = metadata_array(metadata, sizeof(struct ctf_clock));
	metadata->streams = g_array_new(FALSE, FALSE, sizeof(struct ctf_stream));
	metadata->events = g_array_new(FALSE, FALSE, sizeof(struct ctf_event));
	return metadata;
}

void metadata_drop_declarations(struct metadata *metadata)
{
	g_clear_pointer(&metadata->member_lists, g_ptr_array_unref);
	g_clear_pointer(&metadata->streams, g_array_unref);
	g_clear_pointer(&metadata->events, g_array_unref);
	g_clear_pointer(&metadata->paths, g_ptr_array_unref);
}

void metadata_free(struct metadata *metadata)
{
	if (!metadata)
		return;
	metadata_drop_declarations(metadata);
	g_hash_table_unref(metadata->environment);
	g_string_chunk_free(metadata->strings);
	g_ptr_array_unref(metadata->types);
	g_ptr_array_unref(metadata->arrays);
	g_free(metadata);
}

struct ctf_type *metadata_type(struct metadata *metadata, enum ctf_kind kind)
{
	struct ctf_type *type = g_new0(struct ctf_type, 1);

	type->kind = kind;
	type->align = kind == CTF_STRING ? 8 : 1;
	if (kind == CTF_STRUCT || kind == CTF_VARIANT) {
		type->members = g_array_new(FALSE, FALSE, sizeof(struct ctf_member));
		g_ptr_array_add(metadata->member_lists, type->members);
	}
	g_ptr_array_add(metadata->types, type);
	return type;
}

GArray *metadata_array(struct metadata *metadata, size_t element_size)
{
	GArray *array = g_array_new(FALSE, FALSE, (guint)element_size);

	g_ptr_array_add(metadata->arrays, array);
	return array;
}

char *metadata_string(struct metadata *metadata, const char *text)
{
	return text ? g_string_chunk_insert(metadata->strings, text) : NULL;
}

char **metadata_take_path(struct metadata *metadata, char **path)
{
	g_ptr_array_add(metadata->paths, path);
	return path;
}

struct ctf_type *metadata_bytes(struct metadata *metadata, enum ctf_kind kind, bool is_text)
{
	struct ctf_type *byte = metadata_type(metadata, CTF_INT);
	struct ctf_type *bytes = metadata_type(metadata, kind);

	byte->bits = byte->align = 8;
	byte->order = ORDER_LITTLE;
	byte->is_char = is_text;
	byte->hex = true;
	bytes->element = byte;
	return bytes;
}

char *uuid_text(const uint8_t *bytes)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < 16; i++)
		g_string_append_printf(text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
				       bytes[i]);
	return g_string_free(text, FALSE);
}

bool fail_too_deep(GError **error)
{
	return fail(error, ERROR_LIMIT, "fields are nested past the limit of %d levels",
		    FIELD_MAX_DEPTH);
}

static uint32_t load_word(const uint8_t *at, bool swapped)
{
	return swapped ? GUINT32_SWAP_LE_BE(load_le32(at)) : load_le32(at);
}

static bool starts_packet(const uint8_t *data, size_t len, bool swapped)
{
	return len >= sizeof(uint32_t) && load_word(data, swapped) == PACKET_MAGIC;
}

/* Appends the text of every good packet. False if something else follows them. */
static bool unpack(const uint8_t *data, size_t len, bool swapped, GString *text)
{
	while (len) {
		if (len < HEADER_SIZE_1 || !starts_packet(data, len, swapped))
			return false;
		size_t header = data[MAJOR_AT] == 2 ? HEADER_SIZE_2 : HEADER_SIZE_1;
		size_t content = load_word(data + CONTENT_BITS_AT, swapped) / 8;
		size_t size = load_word(data + PACKET_BITS_AT, swapped) / 8;

		if (MIN(content, len) < header || size < content || data[SCHEMES_AT] ||
		    data[SCHEMES_AT + 1])
			return false;
		g_string_append_len(text, (const char *)data + header,
				    (gssize)(MIN(content, len) - header));
		if (content > len)
			return false;
		data += MIN(size, len);
		len -= MIN(size, len);
	}
	return true;
}

static GString *extract_text(const uint8_t *data, size_t len, bool *cut)
{
	GString *text = g_string_sized_new(len);

	*cut = false;
	if (starts_packet(data, len, false) || starts_packet(data, len, true))
		*cut = !unpack(data, len, starts_packet(data, len, true), text);
	else
		g_string_append_len(text, (const char *)data, (gssize)len);
	/* After a crash, a file's last blocks may read as zeros. */
	*cut |= strlen(text->str) + 1 < text->len;
	return g_string_truncate(text, strlen(text->str));
}

GString *metadata_read(const char *path, bool *cut, GError **error)
{
	g_autofree char *data = NULL;
	struct stat status;
	size_t len;

	if (stat(path, &status) == 0 && (uint64_t)status.st_size > METADATA_MAX_SIZE) {
		fail(error, ERROR_LIMIT, "%s: the metadata is past the size limit of %zu MiB", path,
		     METADATA_MAX_SIZE >> 20);
		return NULL;
	}
	if (!g_file_get_contents(path, &data, &len, NULL)) {
		fail_errno(error, path);
		return NULL;
	}
	GString *text = extract_text((const uint8_t *)data, len, cut);

	if (text->len)
		return text;
	g_string_free(text, TRUE);
	fail(error, ERROR_FAILED, "%s: the metadata is %s, so no event can be read", path,
	     len ? "destroyed" : "empty");
	return NULL;
}

struct metadata *metadata_parse(const GString *text, GError **error)
{
	struct metadata *metadata = metadata_new(metadata_is_ctf2(text) ? 2 : 1);

	if (!(metadata->version == 2 ? fragments_parse : tsdl_parse)(metadata, text->str, text->len,
								     error))
		g_clear_pointer(&metadata, metadata_free);
	return metadata;
}
