/* Which program a trace is most likely about. */
#pragma once

#include "store/store.h"

/* Its main thread, or 0 if the trace has only the tracer's and the kernel's. It reads no lane. */
int64_t workload_of(struct store *store);

/* False for the tracer, the kernel, and a sleep command, which only says how long to record. */
bool may_be_workload(struct store *store, const struct thread_entry *thread);
