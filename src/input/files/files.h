/* Reads every file that is not CTF, and gives each a host and a place on the time axis. */
#pragma once

#include "input/options.h"

/* A file that cannot be read becomes a warning. The first such cause also goes in `failure`. */
void files_open(const struct discovery *discovery, const struct input_options *options,
		struct intake *intake, GError **failure);
