#include "event/event.h"

struct event_class *event_class_new(const char *name, struct field *layout, uint32_t contexts)
{
	struct event_class *class = g_new0(struct event_class, 1);

	class->name = g_strdup(name);
	class->layout = layout;
	class->contexts = contexts;
	return class;
}

void event_class_free(struct event_class *class)
{
	if (!class)
		return;
	field_free(class->layout);
	g_free(class->name);
	g_free(class);
}

static const struct field *find(const struct field *layout, guint from, guint to, const char *name)
{
	for (guint i = from; i < to; i++)
		if (g_str_equal(field_child(layout, i)->name, name))
			return field_child(layout, i);
	return NULL;
}

const struct field *event_class_field(const struct event_class *class, const char *name)
{
	return find(class->layout, class->contexts, class->layout->children->len, name);
}

const struct field *event_class_context(const struct event_class *class, const char *name)
{
	return find(class->layout, 0, class->contexts, name);
}

void event_class_encode(const struct event_class *class, struct bytes *out)
{
	bytes_counted(out, class->name, strlen(class->name));
	bytes_varint(out, class->contexts);
	field_encode(class->layout, out);
}

struct event_class *event_class_decode(const void *data, size_t len)
{
	struct scanner in = scanner_over(data, len);
	struct scanner text = scan_counted(&in);
	uint64_t contexts = scan_varint(&in);
	struct field *layout = field_decode(&in);

	if (!layout || layout->kind != FIELD_STRUCT || contexts > layout->children->len) {
		field_free(layout);
		return NULL;
	}
	g_autofree char *name = g_strndup((const char *)text.at, (size_t)(text.end - text.at));

	return event_class_new(name, layout, (uint32_t)contexts);
}

bool event_is_valid(const struct event *event)
{
	const uint8_t *end = event->data + event->size;

	return field_end(event->class->layout, event->data, end) == end;
}

const uint8_t *event_after(const struct event *event, const struct field *field)
{
	const struct field *layout = event->class->layout;
	const uint8_t *at = event->data;

	for (guint i = 0;; i++) {
		at = field_end(field_child(layout, i), at, event->data + event->size);
		if (field_child(layout, i) == field)
			return at;
	}
}

const uint8_t *event_payload(const struct event *event)
{
	const struct event_class *class = event->class;

	return class->contexts ? event_after(event, field_child(class->layout, class->contexts - 1))
			       : event->data;
}

int64_t event_element(const struct event *event, const struct field *field, int64_t index)
{
	if (!field)
		return NONE;
	const struct field *element = field_child(field, 0);
	const uint8_t *at = event_at(event, field);
	int64_t count = field_elements(field, &at);

	index += index < 0 ? count : 0;
	return index >= 0 && index < count ? field_int(element, at + index * element->size) : NONE;
}

static struct field_value search(const struct field *field, const uint8_t *at, const uint8_t *end,
				 const char *name)
{
	struct field_value found = { g_str_equal(field->name, name) ? field : NULL, at };

	if (!found.field && field->kind == FIELD_VARIANT)
		return search(field_child(field, load_le32(at)), at + sizeof(uint32_t), end, name);
	for (guint i = 0; !found.field && field->kind == FIELD_STRUCT && i < field->children->len;
	     i++) {
		found = search(field_child(field, i), at, end, name);
		at = field_end(field_child(field, i), at, end);
	}
	return found;
}

struct field_value event_search(const struct event *event, const char *name)
{
	return search(event->class->layout, event->data, event->data + event->size, name);
}
