/* Prints findings and explanations: as wrapped text for people, or as rows for scripts. */
#pragma once

#include "cli/cli.h"

/* `lines` is an array of struct explanation_line. */
void print_explanation(enum format format, struct store *store, const GArray *lines);

bool print_findings(const struct invocation *call, struct workspace *space, GError **error);
