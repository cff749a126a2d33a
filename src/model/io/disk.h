/* Block requests, from whoever submitted them to their completion. */
#pragma once

#include "model/cpus.h"

/* A request that is done. */
struct completion {
	int64_t ts, sector, bytes;
	enum disk_op op;
	const char *disk; /* interned; NULL if there has been none */
};

extern struct tracker disk_tracker;

static inline const struct completion *disk_last_completion(const struct cpu *cpu)
{
	return cpu_state(cpu, &disk_tracker);
}
