/* Turns libbabeltrace2's classes and fields into ttop's. */
#pragma once

#include "event/event.h"

#include <babeltrace2/babeltrace.h>

/* NULL, with *error set, if the class is past a limit. */
struct event_class *pack_class(const bt_event_class *class, GError **error);

/* Appends the event's contexts and payload, as the layout from pack_class() has them. */
void pack_event(const bt_event *event, struct bytes *out);

typedef void (*any_function)(void);

/* A function that only libbabeltrace2 2.1 has, or NULL. ttop runs with either version. */
any_function newer_function(const char *name);
