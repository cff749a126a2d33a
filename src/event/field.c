#include "event/field.h"

#define PREFIX_SIZE 4

struct field *field_new(const char *name, enum field_kind kind, uint32_t size)
{
	struct field *field = g_new0(struct field, 1);

	field->name = g_strdup(name);
	field->kind = kind;
	field->variable = kind == FIELD_STRING || kind == FIELD_LIST || kind == FIELD_VARIANT;
	if (kind >= FIELD_STRUCT)
		field->children = g_ptr_array_new_with_free_func((GDestroyNotify)field_free);
	if (kind == FIELD_ARRAY)
		field->count = size;
	else if (kind < FIELD_STRUCT && !field->variable)
		field->size = size;
	return field;
}

void field_free(struct field *field)
{
	if (!field)
		return;
	for (guint i = 0; field->labels && i < field->labels->len; i++)
		g_free(g_array_index(field->labels, struct field_label, i).name);
	g_clear_pointer(&field->labels, g_array_unref);
	g_clear_pointer(&field->children, g_ptr_array_unref);
	g_free(field->name);
	g_free(field);
}

bool field_add(struct field *parent, struct field *child)
{
	uint64_t size = parent->size;

	if (parent->kind == FIELD_STRUCT && parent->children->len) {
		const struct field *last = field_child(parent, parent->children->len - 1);

		child->after = last->variable ? last : last->after;
		child->offset = last->variable ? 0 : last->offset + last->size;
	}
	g_ptr_array_add(parent->children, child);
	parent->variable |= child->variable;
	if (parent->kind == FIELD_STRUCT)
		size += child->size;
	else if (parent->kind == FIELD_ARRAY)
		size = (uint64_t)parent->count * child->size;
	parent->size = (uint32_t)size;
	return size <= EVENT_MAX_SIZE;
}

void field_add_label(struct field *field, const char *name, int64_t low, int64_t high)
{
	struct field_label label = { g_strdup(name), low, high };

	if (!field->labels)
		field->labels = g_array_new(FALSE, FALSE, sizeof label);
	g_array_append_val(field->labels, label);
}

uint32_t field_size_for_bits(uint64_t bits)
{
	uint32_t size = 1;

	while (size < 8 && bits > (uint64_t)size * 8)
		size *= 2;
	return size;
}

uint32_t field_elements(const struct field *field, const uint8_t **at)
{
	if (field->kind == FIELD_ARRAY)
		return field->count;
	*at += PREFIX_SIZE;
	return load_le32(*at - PREFIX_SIZE);
}

static const uint8_t *elements_end(const struct field *field, const uint8_t *at, const uint8_t *end)
{
	const struct field *element = field_child(field, 0);
	uint64_t count = field_elements(field, &at);

	if (!element->variable)
		return count * element->size <= (uint64_t)(end - at) ? at + count * element->size
								     : NULL;
	for (; at && count; count--) {
		const uint8_t *start = at;

		at = field_end(element, at, end);
		if (at == start)
			break;
	}
	return at;
}

const uint8_t *field_end(const struct field *field, const uint8_t *at, const uint8_t *end)
{
	size_t left = (size_t)(end - at);

	if (!field->variable)
		return field->size <= left ? at + field->size : NULL;
	switch (field->kind) {
	case FIELD_STRING:
		at = memchr(at, 0, left);
		return at ? at + 1 : NULL;
	case FIELD_STRUCT:
		for (guint i = 0; at && i < field->children->len; i++)
			at = field_end(field_child(field, i), at, end);
		return at;
	case FIELD_VARIANT:
		if (left < PREFIX_SIZE || load_le32(at) >= field->children->len)
			return NULL;
		return field_end(field_child(field, load_le32(at)), at + PREFIX_SIZE, end);
	default:
		if (field->kind == FIELD_LIST && left < PREFIX_SIZE)
			return NULL;
		return elements_end(field, at, end);
	}
}

void field_encode(const struct field *field, struct bytes *out)
{
	bytes_counted(out, field->name, strlen(field->name));
	bytes_varint(out, field->kind);
	bytes_varint(out, field->kind >= FIELD_STRUCT ? field->count : field->size);
	bytes_varint(out, field->hex);
	bytes_varint(out, field->labels ? field->labels->len : 0);
	for (guint i = 0; field->labels && i < field->labels->len; i++) {
		const struct field_label *label =
			&g_array_index(field->labels, struct field_label, i);

		bytes_counted(out, label->name, strlen(label->name));
		bytes_varint(out, zigzag(label->low));
		bytes_varint(out, zigzag(label->high));
	}
	bytes_varint(out, field->children ? field->children->len : 0);
	for (guint i = 0; field->children && i < field->children->len; i++)
		field_encode(field_child(field, i), out);
}

static char *decode_name(struct scanner *in)
{
	struct scanner name = scan_counted(in);

	return g_strndup((const char *)name.at, (size_t)(name.end - name.at));
}

static void decode_labels(struct field *field, struct scanner *in)
{
	for (uint64_t count = scan_varint(in); count && !in->bad; count--) {
		g_autofree char *name = decode_name(in);
		int64_t low = unzigzag(scan_varint(in));

		field_add_label(field, name, low, unzigzag(scan_varint(in)));
	}
}

static bool is_well_formed(const struct field *field, uint64_t children)
{
	switch (field->kind) {
	case FIELD_UNSIGNED:
	case FIELD_SIGNED:
		return !children && field->size == field_size_for_bits((uint64_t)field->size * 8);
	case FIELD_REAL:
		return !children && (field->size == 4 || field->size == 8);
	case FIELD_ARRAY:
	case FIELD_LIST:
		return children == 1;
	default:
		return !children || field->children;
	}
}

static struct field *decode_at(struct scanner *in, int depth)
{
	g_autofree char *name = decode_name(in);
	uint64_t kind = scan_varint(in);
	uint64_t size = scan_varint(in);

	/* The two extra levels are the event's own structure and its payload's. */
	if (in->bad || kind >= FIELD_KINDS || size > EVENT_MAX_SIZE || depth > FIELD_MAX_DEPTH + 2)
		return NULL;
	struct field *field = field_new(name, (enum field_kind)kind, (uint32_t)size);

	field->hex = scan_varint(in);
	decode_labels(field, in);
	uint64_t children = scan_varint(in);
	bool good = !in->bad && is_well_formed(field, children);

	for (; good && children; children--) {
		struct field *child = decode_at(in, depth + 1);

		good = child && field_add(field, child);
	}
	if (!good)
		g_clear_pointer(&field, field_free);
	return field;
}

struct field *field_decode(struct scanner *in)
{
	return decode_at(in, 0);
}
