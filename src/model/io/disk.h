/* Block requests, from whoever submitted them to their completion. */
#pragma once

#include "model/cpus.h"
#include "model/io/traffic.h"

/* A request that is done. */
struct completion {
	int64_t ts, sector, bytes;
	enum disk_op op;
	const char *disk;              /* interned; NULL if there has been none */
	const struct traffic *traffic; /* of that disk */
	int64_t issued;                /* or NONE */
	uint32_t thread, path;
	bool is_readahead;
};

extern struct tracker disk_tracker;

static inline const struct completion *disk_last_completion(const struct cpu *cpu)
{
	return cpu_state(cpu, &disk_tracker);
}

/* The request whose completion ends the wait, or NULL. */
const struct completion *disk_ending(const struct wait_end *end);

/*
 * The same, or else the request that a kernel thread waited for before it ended this wait, as a
 * journal's thread does. For a wait that is still open, the thread's own request in flight.
 */
const struct completion *disk_behind(const struct wait_end *end);

/* The name of the disk with a number such as "8:0", as a string. */
uint32_t disk_name(const struct current_event *ev, struct slice number);

/* `number` is the kernel's, as events have it. */
void disk_set_name(struct model *model, struct machine *machine, int64_t number, struct slice name);
