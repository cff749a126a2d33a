/* The options of every command. */
#pragma once

#include "cli/cli.h"

struct option {
	const char *name, *value, *help;
	void *target;
	unsigned group; /* 0 if every command takes it */
	bool may_repeat;
};

/* It ends with one that has no name. */
extern const struct option options[];

/* What they say. */
extern struct invocation call;
extern gboolean wants_help, wants_version;

/* Takes the options out of the arguments. */
bool options_parse(int *argc, char ***argv, GError **error);

/* Fails if one does not apply to the command or makes no sense. It also reads the configuration. */
bool options_check(const struct command *command, GError **error);

/* See `arguments` and `sources` in struct invocation. The caller frees it. */
char *options_quote(bool only_sources);
