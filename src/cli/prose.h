/* Prints findings and explanations: as wrapped text for people, or as rows for scripts. */
#pragma once

#include "cli/cli.h"

/* `lines` is an array of struct explanation_line. */
void print_explanation(enum format format, struct store *store, const GArray *lines);

bool print_findings(const struct invocation *call, struct workspace *space, GError **error);

/* The overview, as `ttop SOURCE` prints it with no terminal. */
void print_overview(struct workspace *space);

/* For scripts: the rows of `findings`, and then those of `lines`, with the columns of both. */
bool export_findings_and_lines(enum format format, struct workspace *space, const GArray *lines,
			       GError **error);
