/* The cgroup and the container of each thread, and who has changed a cgroup's settings. */
#pragma once

#include "model/cpus.h"

extern struct tracker cgroups_tracker;

enum cgroup_setting {
	CGROUP_FREEZE,
	CGROUP_CPUSET
};

struct cgroup_change {
	int64_t ts;
	enum cgroup_setting setting;
	uint32_t thread;    /* that made it */
	const char *cgroup; /* interned */
};

/* The latest in [from, to] among the last few, or NULL. */
const struct cgroup_change *cgroups_find_change(const struct machine *machine,
						enum cgroup_setting setting, int64_t from,
						int64_t to);

/* `cgroup` is a path from the root of the hierarchy. */
void cgroups_put(struct model *model, struct thread *thread, const char *cgroup);
