/* Runs LTTng's programs, without a shell, or prints what would run. */
#pragma once

#include "base/base.h"

/* Prints a command on one line, quoted for a shell. */
void tool_print(const char *const *argv);

/*
 * Runs a program to its end, out of reach of the terminal's Ctrl-C. A failure quotes its standard
 * error. `environment` may be NULL for ttop's own. *output, if asked for, is the caller's to free.
 */
bool tool_run(const char *const *argv, char **environment, char **output, GError **error);
