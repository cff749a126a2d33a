/*
 * A store of one stretch of another. It is a copy of the lanes and records, and not a new index of
 * the stretch's events, since names, files and causes may rest on events from long before it.
 */
#pragma once

#include "store/store.h"

/*
 * `clues` has the struct clue_record of the whole trace, with those that only a search finds.
 * `path` is an empty file. Times in the copy count from `from`.
 */
bool cut_store(struct store *store, const GArray *clues, int64_t from, int64_t to, const char *path,
	       GError **error);
