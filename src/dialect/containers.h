/* How container runtimes name their cgroups. */
#pragma once

/* The container that a cgroup belongs to, as its runtime lists it, or NULL. The caller frees it. */
char *container_of_cgroup(const char *cgroup);
