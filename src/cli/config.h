/* The user's configuration file, which sets the thresholds and the terminal's appearance. */
#pragma once

#include "base/error.h"

/* With no `path`, reads config.ini in the configuration folder, if it is there. */
bool config_load(const char *path, GError **error);

/*
 * Finds `text` among `names`, which end with NULL. A NULL text chooses the first name. On failure,
 * the error lists the values that the option `what` takes.
 */
bool choose(const char *what, const char *text, const char *const *names, unsigned *index,
	    GError **error);

/* Does what "KEY = VALUE" does under [thresholds]. */
bool config_set_threshold(const char *key, const char *value, GError **error);
