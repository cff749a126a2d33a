/* What --help and `ttop help` print. */
#pragma once

#include "cli/cli.h"

/* With NULL, it lists every command and option. */
void print_help(const struct command *command);

/* NULL if there is none of that name. */
const struct command *command_named(const char *name);

/* See spelling_hint(). The caller frees it. */
char *command_hint(const char *typed);
