/* Reads the rows of a store that an older ttop wrote, whose tables and columns may differ. */
#pragma once

#include "store/schema.h"

bool legacy_is_older(sqlite3 *db);

/* Whether the rows, as that version had them, match the seal. */
bool legacy_is_sealed(sqlite3 *db, uint64_t *digest);

/*
 * Gives rows in today's layout, going by the columns' names: one that is new is 0. Of chunks there
 * are only the blocks of events, whose formats all stay readable, and there are no summaries.
 */
int legacy_read_rows(sqlite3 *db, enum row_kind kind, row_taker take, void *data);
