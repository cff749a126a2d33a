/* The CPU time of other processes on each thread's critical path. */
#pragma once

#include "query/table.h"

/*
 * What path_delegated() gives for the scan's range, by thread id, for the caller to free. It is 0
 * for the kernel's threads, and for those of a process whose main thread the scan leaves out.
 */
int64_t *delegated_by_thread(struct store *store, const struct scan *scan);
