/* The events whose text is not all key=value, or may hold what looks like that. */
#pragma once

#include "input/files/recording.h"

/* The templates that an event of this name, without its system, may fit. NULL if it has none. */
const char *const *templates_for(struct slice event);

/* Adds the fields of the first that fits to the unfinished event. False if none does. */
bool templates_apply(struct recording *recording, const char *const *templates, const char *text);
