#include "model/user/span_names.h"

#include "model/threads.h"

/* A text such as a URL may differ each time. Past this many, a kind's new texts are left out. */
#define MAX_NAMES_OF_KIND 1000
#define MAX_REGISTERED 100000
#define MAX_NAME_BYTES 120

struct span_names {
	GArray *fields; /* of struct span_fields, by class; `pair` is 0 until it is bound */
	struct intmap registered; /* by process and id: a GQuark */
	struct intmap names;      /* by kind and text: a string */
	struct intmap counts;     /* of each kind's names */
};

static struct span_names *names_of(const struct model *model)
{
	return model_state(model, &span_names_tracker);
}

const struct span_fields *span_fields_of(const struct current_event *ev)
{
	GArray *all = names_of(ev->model)->fields;
	const struct event_class *class = ev->event->class;

	g_array_set_size(all, MAX(all->len, class->id + 1));

	struct span_fields *fields = &g_array_index(all, struct span_fields, class->id);

	if (!fields->pair)
		*fields = span_fields_bind(class, ev->binding->subject_text);
	return fields;
}

struct span_id span_id_of(const struct current_event *ev, const struct field *field)
{
	if (!field)
		return (struct span_id){ 0 };

	struct span_id id = { hash_bytes(0, field->name, strlen(field->name)) | 1 };

	if (field_is_int(field))
		id.value = (uint64_t)event_int(ev->event, field, 0);
	else
		id.value = hash_bytes(0, event_text(ev->event, field).text,
				      event_text(ev->event, field).len);
	return id;
}

static uint64_t key_of(const struct current_event *ev, const struct field *field)
{
	struct span_id id = span_id_of(ev, field);

	return hash_step(hash_step(hash_step(id.field, id.value), ev->machine->host->id),
			 GPOINTER_TO_UINT(process_key(ev)));
}

static struct slice own_text(const struct current_event *ev)
{
	struct slice text = span_text_shorten(event_text(ev->event, span_fields_of(ev)->text));

	return (struct slice){ text.text, MIN(text.len, MAX_NAME_BYTES) };
}

static void on_register(const struct current_event *ev)
{
	struct intmap *registered = &names_of(ev->model)->registered;

	if (own_text(ev).len && span_fields_of(ev)->ids[0] && registered->count < MAX_REGISTERED) {
		g_autofree char *text = slice_dup(own_text(ev));

		intmap_set(registered, key_of(ev, span_fields_of(ev)->ids[0]),
			   g_quark_from_string(text));
	}
}

static struct slice text_of(const struct current_event *ev)
{
	const struct span_fields *fields = span_fields_of(ev);

	for (size_t i = 0; i < MAX_SPAN_IDS && fields->ids[i]; i++) {
		uint64_t text =
			intmap_get(&names_of(ev->model)->registered, key_of(ev, fields->ids[i]));

		if (text)
			return slice_of(g_quark_to_string((GQuark)text));
	}
	return own_text(ev);
}

uint32_t span_name_of(const struct current_event *ev)
{
	struct span_names *names = names_of(ev->model);
	struct slice text = text_of(ev);
	uint32_t kind = ev->binding->subject;
	uint64_t key = hash_bytes(kind, text.text, text.len),
		 count = intmap_get(&names->counts, kind);

	if (text.len && !intmap_get(&names->names, key) && count < MAX_NAMES_OF_KIND) {
		intmap_set(&names->counts, kind, count + 1);
		intmap_set(&names->names, key,
			   writer_printf(ev->model->writer, "%s %.*s", ev->binding->subject_text,
					 (int)text.len, text.text));
	}
	return intmap_get(&names->names, key) ? (uint32_t)intmap_get(&names->names, key) : kind;
}

static void start(struct model *model)
{
	names_of(model)->fields = g_array_new(FALSE, TRUE, sizeof(struct span_fields));
}

static void clear(struct model *model)
{
	struct span_names *names = names_of(model);

	g_array_unref(names->fields);
	intmap_clear(&names->registered);
	intmap_clear(&names->names);
	intmap_clear(&names->counts);
}

static const struct handler handlers[] = { { "user:span_name", NULL, on_register }, { 0 } };

struct tracker span_names_tracker = {
	handlers, { .model = sizeof(struct span_names) }, .start = start, .clear = clear
};
