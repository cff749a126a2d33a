/* An event's fields as text. */
#pragma once

#include "event/event.h"

enum notation {
	NOTATION_JSON,  /* {"fd":3,"context":{"tid":7}} */
	NOTATION_PLAIN, /* fd=3 context={tid=7}, with addresses in hex and named values */
};

/* Every field, with the contexts in a member of their own. */
void render_event(GString *out, const struct event *event, enum notation notation);

/* The value of one member of its layout, in NOTATION_PLAIN. */
void render_field(GString *out, const struct event *event, const struct field *field);

/* A syscall's arguments: those of its entry, then the outputs of its exit. Either may be NULL. */
void render_arguments(GString *out, const struct event *entry, const struct event *exit,
		      enum notation notation);
