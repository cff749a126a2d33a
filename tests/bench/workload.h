/* What the simulated threads do: compute, make syscalls, and fork children that soon exit. */
#pragma once

#include "tests/bench/kernel.h"

/* Starts that many long-lived threads, and runs until at least that many events are written. */
void workload_run(struct kernel *kernel, int threads, int64_t events);
