/* The one event type. The model and the store see no other form of any input. */
#pragma once

#include "event/field.h"

#define NO_CPU (-1)
#define MAX_CPUS 8192

struct event_class {
	uint32_t id; /* from 0, in order of first use */
	uint32_t channel;
	char *name;
	struct field *layout; /* a structure: the contexts, then the payload's fields */
	uint32_t contexts;    /* how many members are contexts */
};

/* `data` is known to fit the class's layout, so fields are read without further checks. */
struct event {
	const struct event_class *class;
	int64_t ts;
	int64_t skew; /* its recorded time less `ts`: 0 unless it had to be moved to keep order */
	int32_t cpu;  /* or NO_CPU */
	uint32_t size;
	const uint8_t *data;
};

/* Takes `layout`. */
struct event_class *event_class_new(const char *name, struct field *layout, uint32_t contexts);
void event_class_free(struct event_class *class);

/* A payload field or a context by name, or NULL. Look fields up once per class, not per event. */
const struct field *event_class_field(const struct event_class *class, const char *name);
const struct field *event_class_context(const struct event_class *class, const char *name);

/* The class as bytes for a store, without its ids, and back: NULL if malformed. */
void event_class_encode(const struct event_class *class, struct bytes *out);
struct event_class *event_class_decode(const void *data, size_t len);

/* Whether the bytes fit the layout exactly. Events from a store are checked with this. */
bool event_is_valid(const struct event *event);

const uint8_t *event_after(const struct event *event, const struct field *field);

/* Where a member of the event's layout starts. */
static inline const uint8_t *event_at(const struct event *event, const struct field *field)
{
	return (G_UNLIKELY(field->after) ? event_after(event, field->after) : event->data) +
	       field->offset;
}

/* An integer member, or `absent` if `field` is NULL. */
static inline int64_t event_int(const struct event *event, const struct field *field,
				int64_t absent)
{
	return field ? field_int(field, event_at(event, field)) : absent;
}

/* A text member, or an empty slice if `field` is NULL. */
static inline struct slice event_text(const struct event *event, const struct field *field)
{
	return field ? field_text(field, event_at(event, field)) : (struct slice){ "", 0 };
}

/* Where the payload starts: the same event in two channels differs only before it. */
const uint8_t *event_payload(const struct event *event);

/*
 * An element of an array of integers, from the end if `index` is negative. NONE if there is none.
 */
int64_t event_element(const struct event *event, const struct field *field, int64_t index);

struct field_value {
	const struct field *field;
	const uint8_t *at;
};

/* The first field of this name, at any depth of structures and variants. Slow. */
struct field_value event_search(const struct event *event, const char *name);
