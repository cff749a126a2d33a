/*
 * Events of a program's own that begin or end something. They are known by their names, such as
 * "callback_start" and "callback_end", and only if the channel declares both.
 */
#pragma once

#include "dialect/names.h"

#define MAX_SPAN_IDS 3

/*
 * "user:span_begin" or "user:span_end", with the kind of span as the subject; "user:span_name" for
 * an event that registers a name for an id; or else `usual`.
 */
struct event_name span_event_name(const struct channel *channel, const struct event_class *class,
				  struct event_name usual);

/* What the events of one class say about their spans. Any field may be NULL. */
struct span_fields {
	uint64_t pair; /* the same for the two classes of a pair */
	const struct field *ids[MAX_SPAN_IDS];
	const struct field *text; /* which function, file or query it is about */
};

/* `kind` is the event's subject, and is empty for a "user:span_name". */
struct span_fields span_fields_bind(const struct event_class *class, const char *kind);

/* The part of such a text that people know it by. */
struct slice span_text_shorten(struct slice text);
