/* Lets a second core help with a long query. */
#pragma once

#include "store/store.h"

typedef void (*parallel_task)(struct store *store, int64_t index, void *data);

/*
 * Calls `task` for each index below `count`, in order but two at a time, and each time with a store
 * of that thread's own. A task runs even after damage was met, and what either thread meets shows
 * in `store`.
 */
void parallel_for(struct store *store, int64_t count, parallel_task task, void *data);
