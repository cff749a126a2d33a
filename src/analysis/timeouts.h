/* A thread that waits again and again with a short time-out is in one long wait. */
#pragma once

#include "store/lane.h"
#include "store/store.h"

/* Whether a timer ended the wait, and its call is one that can wait for something else too. */
bool is_timeout(struct store *store, const struct interval *wait);

/*
 * The last wait of the loop that such a wait is part of. It is still a time-out if the thread left
 * the loop by itself.
 */
struct interval timeout_loop_end(struct store *store, int64_t thread, const struct interval *wait);
