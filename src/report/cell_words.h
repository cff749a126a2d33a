/* The labels on the wide stretches of a lane. */
#pragma once

#include "analysis/cells.h"

/* Where the stretch that starts at cell `from` ends: one run on a CPU, one wait or one span. */
int cells_run_end(const struct cell *cells, int from, int count, enum lane_kind kind);

/*
 * Its label as safe text, or NULL. That of a wait says as much of its syscall, cause and waker as
 * fits in `room` columns. The caller frees it.
 */
char *cell_label(struct store *store, const struct cell *cell, enum lane_kind kind, int room);
