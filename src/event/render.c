#include "event/render.h"

#include "base/text.h"

struct renderer {
	GString *out;
	bool json;
	const uint8_t *end;
};

static const uint8_t *render_value(const struct renderer *r, const struct field *field,
				   const uint8_t *at);

static const char *label_of(const struct field *field, int64_t value)
{
	for (guint i = 0; field->labels && i < field->labels->len; i++) {
		const struct field_label *label =
			&g_array_index(field->labels, struct field_label, i);

		if (value >= label->low && value <= label->high)
			return label->name + (label->name[0] == '_');
	}
	return NULL;
}

/* LTTng declares many pointers as plain integers. None of them is a plausible count. */
static bool looks_like_address(const struct field *field, int64_t value)
{
	return field->kind == FIELD_UNSIGNED && (uint64_t)value >> 46 != 0 &&
	       (value < 0 || value >> 48 == 0);
}

static void render_int(const struct renderer *r, const struct field *field, int64_t value)
{
	const char *label = r->json ? NULL : label_of(field, value);
	bool is_negative = field->kind == FIELD_SIGNED && value < 0;

	if (!r->json && !is_negative && (field->hex || looks_like_address(field, value)))
		g_string_append_printf(r->out, "0x%" PRIx64, (uint64_t)value);
	else if (value < 0 && !is_negative)
		g_string_append_printf(r->out, "%" PRIu64, (uint64_t)value);
	else
		text_append_int(r->out, value);
	if (label)
		g_string_append_printf(r->out, "(%s)", label);
}

static void render_real(const struct renderer *r, const struct field *field, const uint8_t *at)
{
	union {
		uint32_t bits;
		float value;
	} narrow;
	union {
		uint64_t bits;
		double value;
	} wide;

	if (field->size == 4) {
		narrow.bits = load_le32(at);
		text_append_real(r->out, narrow.value);
	} else {
		wide.bits = load_le64(at);
		text_append_real(r->out, wide.value);
	}
}

static void render_text(const struct renderer *r, struct slice text)
{
	if (r->json) {
		text_append_json(r->out, text.text, text.len);
		return;
	}
	g_string_append_c(r->out, '"');
	g_string_append_len(r->out, text.text, (gssize)text.len);
	g_string_append_c(r->out, '"');
}

static void render_key(const struct renderer *r, const char *name, bool *first)
{
	if (!*first)
		g_string_append_c(r->out, r->json ? ',' : ' ');
	*first = false;
	if (r->json)
		text_append_json(r->out, name, strlen(name));
	else
		g_string_append(r->out, name);
	g_string_append_c(r->out, r->json ? ':' : '=');
}

static const uint8_t *render_members(const struct renderer *r, const struct field *field,
				     guint count, const uint8_t *at)
{
	bool first = true;

	g_string_append_c(r->out, '{');
	for (guint i = 0; i < count; i++) {
		render_key(r, field_child(field, i)->name, &first);
		at = render_value(r, field_child(field, i), at);
	}
	g_string_append_c(r->out, '}');
	return at;
}

static const uint8_t *render_elements(const struct renderer *r, const struct field *field,
				      const uint8_t *at)
{
	const struct field *element = field_child(field, 0);
	uint32_t count = field_elements(field, &at);

	g_string_append_c(r->out, '[');
	/* Elements without bytes say nothing, and nothing bounds their number. */
	for (uint32_t i = 0; i < count && field_end(element, at, r->end) != at; i++) {
		if (i)
			g_string_append_c(r->out, r->json ? ',' : ' ');
		at = render_value(r, element, at);
	}
	g_string_append_c(r->out, ']');
	return at;
}

static const uint8_t *render_value(const struct renderer *r, const struct field *field,
				   const uint8_t *at)
{
	switch (field->kind) {
	case FIELD_STRUCT:
		return render_members(r, field, field->children->len, at);
	case FIELD_ARRAY:
	case FIELD_LIST:
		return render_elements(r, field, at);
	case FIELD_VARIANT:
		return render_value(r, field_child(field, load_le32(at)), at + sizeof(uint32_t));
	case FIELD_REAL:
		render_real(r, field, at);
		break;
	case FIELD_STRING:
	case FIELD_CHARS:
		render_text(r, field_text(field, at));
		break;
	default:
		render_int(r, field, field_int(field, at));
	}
	return field_end(field, at, r->end);
}

static bool is_result_or_repeat(const struct field *field, const struct event *entry)
{
	return g_str_equal(field->name, "ret") ||
	       (entry && event_class_field(entry->class, field->name));
}

/* With `outputs_only`, leaves out the result and whatever `entry` has too. */
static void render_payload(struct renderer *r, const struct event *event, bool outputs_only,
			   const struct event *entry, bool *first)
{
	const struct field *layout = event->class->layout;
	const uint8_t *at = event_payload(event);

	r->end = event->data + event->size;
	for (guint i = event->class->contexts; i < layout->children->len; i++) {
		const struct field *field = field_child(layout, i);

		if (outputs_only && is_result_or_repeat(field, entry)) {
			at = field_end(field, at, r->end);
			continue;
		}
		render_key(r, field->name, first);
		at = render_value(r, field, at);
	}
}

void render_event(GString *out, const struct event *event, enum notation notation)
{
	struct renderer r = { out, notation == NOTATION_JSON, NULL };
	const struct event_class *class = event->class;
	bool first = true;

	g_string_append(out, r.json ? "{" : "");
	render_payload(&r, event, false, NULL, &first);
	if (class->contexts) {
		render_key(&r, event_class_field(class, "context") ? "_context" : "context",
			   &first);
		render_members(&r, class->layout, class->contexts, event->data);
	}
	g_string_append(out, r.json ? "}" : "");
}

void render_field(GString *out, const struct event *event, const struct field *field)
{
	render_value(&(struct renderer){ out, false, event->data + event->size }, field,
		     event_at(event, field));
}

void render_arguments(GString *out, const struct event *entry, const struct event *exit,
		      enum notation notation)
{
	struct renderer r = { out, notation == NOTATION_JSON, NULL };
	bool first = true;

	g_string_append(out, r.json ? "{" : "");
	if (entry)
		render_payload(&r, entry, false, NULL, &first);
	if (exit)
		render_payload(&r, exit, true, entry, &first);
	g_string_append(out, r.json ? "}" : "");
}
