/* What spans are called: their kind, and the function, file or query that they are about. */
#pragma once

#include "dialect/spans.h"
#include "model/binding.h"

/* It learns from events that register a name for an id. */
extern struct tracker span_names_tracker;

/* One of an event's id fields. Both are hashes, but for a value that is a number. */
struct span_id {
	uint64_t field, value;
};

/* Those of the event in hand. They are valid until another class is asked about. */
const struct span_fields *span_fields_of(const struct current_event *ev);

/* All zeros if `field` is NULL. */
struct span_id span_id_of(const struct current_event *ev, const struct field *field);

/* The name of the span that the event in hand begins, as a string. */
uint32_t span_name_of(const struct current_event *ev);
