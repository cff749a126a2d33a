/* Prints findings and explanations: as wrapped text for people, or as rows for scripts. */
#pragma once

#include "cli/cli.h"

/* `remarks` is an array of struct remark. */
void print_remarks(enum format format, struct store *store, const GArray *remarks);

bool print_findings(const struct invocation *call, struct workspace *space, GError **error);
