/* Sources that can be read only once: standard input, as "-", pipes and FIFOs. */
#pragma once

#include "index/draft.h"

struct pipes {
	struct draft *draft; /* holds the copies; NULL if there are none */
	GPtrArray *paths;
	GPtrArray *aliases; /* of the copies, for aliases_apply() */
};

/*
 * Copies each such operand to a temporary file of at most `limit` bytes, and puts that in its
 * place.
 */
bool pipes_copy(struct pipes *pipes, char **operands, int64_t limit, GError **error);

/* Removes the copies. */
void pipes_clear(struct pipes *pipes);
